include: "workflow/Snakefile"


# Snakemake ignores the default target of an included file.
rule default:
    input:
        rules.all.input,
