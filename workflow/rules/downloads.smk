# Needs: accessions and addresses in the config. Makes: local files, each with a record of its release.

import re


rule download:
    output:
        file=study.result("downloads/{name}"),
        record=study.result("downloads/{name}.json"),
    log:
        study.log("download/{name}"),
    wildcard_constraints:
        name="|".join(map(re.escape, study.pending)) or "none",
    cache: CACHE
    localrule: True
    params:
        job=lambda wildcards: study.job(
            "fetching.download",
            url=study.pending[wildcards.name],
            downloads=study.config.downloads.model_dump(),
        ),
    run:
        run_stage(input, output, params, log)


checkpoint check_downloads:
    input:
        [study.result(f"downloads/{name}") for name in study.pending],
    output:
        study.work("downloads_checked.json"),
    log:
        study.log("check_downloads"),
    localrule: True
    params:
        job=study.job("fetching.check_downloads", config=study.config.model_dump()),
    run:
        run_stage(input, output, params, log)
