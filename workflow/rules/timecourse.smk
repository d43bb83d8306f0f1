# Needs: each subject's values, from the matrix or from normalized slides. Makes: timecourse/*.tsv.
# A series is a subject, a group's common curve or a comparison of groups; all go through the same stages.


rule test_subject:
    input:
        shared_process,
        study.series_inputs,
    output:
        **test_outputs(),
    log:
        study.log("test_subject/{series}"),
    wildcard_constraints:
        series="subject-[^/]+",
    cache: CACHE
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(10, base_mb=1000),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: test_job("test_subject", "test", "permutations")(wildcards),
    run:
        run_stage(input, output, params, log)


rule test_group:
    input:
        shared_process,
        study.series_inputs,
    output:
        **test_outputs(),
    log:
        study.log("test_group/{series}"),
    wildcard_constraints:
        series="group-[^/]+",
    cache: CACHE
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(10, base_mb=1000),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: test_job("test_group")(wildcards),
    run:
        run_stage(input, output, params, log)


rule compare_groups:
    input:
        shared_process,
        study.series_inputs,
    output:
        **test_outputs(),
    log:
        study.log("compare_groups/{series}"),
    wildcard_constraints:
        series="comparison-[^/]+",
    cache: CACHE
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(10, base_mb=1000),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: test_job("compare_groups")(wildcards),
    run:
        run_stage(input, output, params, log)


rule fpca:
    input:
        shared_process,
        **test_outputs(),
    output:
        scores=study.work("series/{series}/scores.parquet"),
        components=study.work("series/{series}/components.json"),
    log:
        study.log("fpca/{series}"),
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(10, base_mb=1000),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "components.fpca", "timecourse", "centre", "components", "min_genes", "pad_to"
        ),
    run:
        run_stage(input, output, params, log)


rule cluster:
    input:
        shared_process,
        study.work("series/{series}/scores.parquet"),
    output:
        study.work("series/{series}/k{k}.json"),
    log:
        study.log("cluster/{series}.k{k}"),
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(2),
        runtime=study.minutes(0.02, base=1),
    params:
        job=lambda wildcards: study.job(
            "clustering.cluster", "timecourse", "components", "gap_samples", k=int(wildcards.k), seed=SEED
        ),
    run:
        run_stage(input, output, params, log)


rule choose_k:
    input:
        shared_process,
        scores=study.work("series/{series}/scores.parquet"),
        components=study.work("series/{series}/components.json"),
        partitions=[
            study.work(f"series/{{series}}/k{k}.json") for k in range(1, study.config.timecourse.max_k + 1)
        ],
    output:
        genes=study.work("series/{series}/clusters.parquet"),
        clusters=study.work("series/{series}/clusters.json"),
    log:
        study.log("choose_k/{series}"),
    group:
        "series"
    threads: 1
    resources:
        mem_mb=study.memory(5),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "clustering.choose_k",
            "timecourse",
            "components",
            "criterion",
            "kappa",
            time_unit=study.plan.time_unit,
        ),
    run:
        run_stage(input, output, params, log)


rule timecourse_tables:
    input:
        tests=study.each("series", "tests.parquet"),
        genes=study.each("series", "clusters.parquet"),
        clusters=study.each("series", "clusters.json"),
        symbols=symbols,
        summaries=study.each("series", "summary.json"),
        components=study.each("series", "components.json"),
    output:
        **{name: study.result(f"timecourse/{name}.tsv") for name in SERIES_TABLES + SMALL_SERIES_TABLES},
        **{
            f"{name}_parquet": study.result(f"timecourse/{name}.parquet")
            for name in [*SERIES_TABLES, "cohort"]
        },
        described=study.work("series/described.json"),
    log:
        study.log("timecourse_tables"),
    threads: 1
    resources:
        mem_mb=study.memory(8),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "series_tables.timecourse_tables", series=series_labels(), skipped=study.plan.skipped
        ),
    run:
        run_stage(input, output, params, log)
