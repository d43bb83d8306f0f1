# Needs: clusters, contrasts and gene sets. Makes: enrichment/terms.tsv.

ENRICHMENT = ["score", "correction", "level", "listed_p", "min_size", "max_size"]


rule enrich:
    input:
        shared_process,
        tests=study.each("series", "tests.parquet"),
        genes=study.each("series", "clusters.parquet"),
        clusters=study.each("series", "clusters.json"),
        symbols=symbols,
        sets=lambda wildcards: study.plan.collections[wildcards.collection]["sets"],
        links=lambda wildcards: study.plan.collections[wildcards.collection]["links"],
        contrasts=if_planned("contrasts", study.result("twocolor/genes.parquet")),
    output:
        study.work("collections/{collection}/terms.parquet"),
    log:
        study.log("enrich/{collection}"),
    group:
        "enrichment"
    threads: 1
    resources:
        mem_mb=study.memory(4),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "enrichment.enrich",
            "enrichment",
            *ENRICHMENT,
            collection=study.plan.collections[wildcards.collection]["name"],
            series=series_labels(),
        ),
    run:
        run_stage(input, output, params, log)


rule enrichment_table:
    input:
        shared_process,
        study.each("collections", "terms.parquet"),
    output:
        terms=study.result("enrichment/terms.tsv"),
        terms_parquet=study.result("enrichment/terms.parquet"),
    log:
        study.log("enrichment_table"),
    group:
        "enrichment"
    threads: 1
    resources:
        mem_mb=study.memory(20),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job("enrichment.enrichment_table"),
    run:
        run_stage(input, output, params, log)
