# Needs: each slide's spots. Makes: twocolor/*.tsv, and the log ratios that a time course can use.

NORMALIZATION = [
    "drop_flagged",
    "background",
    "offset",
    "normalization",
    "refit",
    "invariant_set",
    "invariant_p",
]


rule normalize_slide:
    input:
        shared_process,
        lambda wildcards: study.plan.slides[wildcards.slide]["spots"],
    output:
        spots=study.work("slides/{slide}/spots.parquet"),
        genes=study.work("slides/{slide}/genes.parquet"),
    log:
        study.log("normalize_slide/{slide}"),
    cache: CACHE
    group:
        "slides"
    threads: 1
    resources:
        mem_mb=study.memory(20),
        runtime=study.minutes(0.2, base=2),
    params:
        job=lambda wildcards: study.job(
            "slides.normalize_slide", "twocolor", *NORMALIZATION, rule=study.config.twocolor.cv_filter
        ),
    run:
        run_stage(input, output, params, log)


rule combine_slides:
    input:
        spots=study.each("slides", "spots.parquet"),
        genes=study.each("slides", "genes.parquet"),
    output:
        matrix=study.work("slides/matrix.parquet"),
        described=study.work("slides/described.json"),
        slides=study.result("twocolor/slides.tsv"),
        dropped=study.result("twocolor/dropped_spots.tsv"),
        log_ratios=study.result("twocolor/log_ratios.tsv"),
    log:
        study.log("combine_slides"),
    threads: 1
    resources:
        mem_mb=study.memory(2),
        runtime=study.minutes(0.01),
    params:
        job=lambda wildcards: study.job(
            "slides.combine_slides", "twocolor", "scale_slides", sheet=study.sheet()
        ),
    run:
        run_stage(input, output, params, log)


rule fit_priors:
    input:
        study.work("slides/matrix.parquet"),
    output:
        scales=study.work("contrasts/{contrast}/scales.parquet"),
        summary=study.work("contrasts/{contrast}/priors.json"),
    log:
        study.log("fit_priors/{contrast}"),
    cache: CACHE
    threads: 1
    resources:
        mem_mb=study.memory(12),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "contrasts.fit_priors",
            "twocolor",
            "priors",
            "dye_bias",
            "tau_multiplier",
            reads=study.plan.slides,
            sheet=study.sheet(),
            contrast=contrast_of(wildcards),
            seed=SEED,
        ),
    run:
        run_stage(input, output, params, log)


rule chains:
    input:
        shared_process,
        matrix=study.work("slides/matrix.parquet"),
        scales=study.work("contrasts/{contrast}/scales.parquet"),
        summary=study.work("contrasts/{contrast}/priors.json"),
    output:
        study.work("contrasts/{contrast}/block{block}.parquet"),
    log:
        study.log("chains/{contrast}.{block}"),
    cache: CACHE
    group:
        "chains"
    threads: 1
    resources:
        mem_mb=study.memory(4),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "contrasts.chains",
            "twocolor",
            "block_size",
            "engine",
            "sweeps",
            sheet=study.sheet(),
            contrast=contrast_of(wildcards),
            block=int(wildcards.block),
            seed=SEED,
        ),
    run:
        run_stage(input, output, params, log)


rule contrast_tables:
    input:
        blocks=all_blocks,
        summaries=study.each("contrasts", "priors.json"),
        symbols=symbols,
    output:
        genes=study.result("twocolor/genes.tsv"),
        genes_parquet=study.result("twocolor/genes.parquet"),
        contrasts=study.result("twocolor/contrasts.tsv"),
        left_out=study.result("twocolor/left_out.tsv"),
        described=study.work("contrasts/described.json"),
    log:
        study.log("contrast_tables"),
    threads: 1
    resources:
        mem_mb=study.memory(20),
        runtime=study.minutes(0.05),
    params:
        job=lambda wildcards: study.job(
            "contrasts.contrast_tables", "twocolor", "fdr", contrasts=list(study.plan.contrasts.values())
        ),
    run:
        run_stage(input, output, params, log)
