# The example: simulated data, whose truth is in resources/example. config/README.md lists every setting.
title: Simulated example
output: results
seed: 1
preset: recommended # `paper` gives the published choices instead

timecourse:
  expression: resources/example/expression.tsv.gz # genes in rows; or a GEO file, or an accession
  samples: resources/example/samples.tsv # sample, time, and optionally subject, group, batch

twocolor:
  slides: resources/example/slides.tsv # file, cy3, cy5, and optionally experiment
  contrasts:
    - { name: mutant, test: mutant, reference: wild type } # ratios are test over reference

enrichment:
  gene_sets: [resources/example/pathways.gmt] # or GO:BP and Reactome, with `organism`, to download them
  id_map: resources/example/symbols.tsv # only where the sets use other ids than the data
