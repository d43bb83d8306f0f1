# The influenza challenge of Huang et al. 2011 (GSE30550), as Qiu, Wu and Wu 2015 analysed it.
#   genedial run config/huang2011/config.yaml --cores 2
title: Influenza challenge (GSE30550), as analysed by Qiu, Wu and Wu
preset: paper # `recommended` shows what the defaults make of the same data
published_results: published.tsv # Tables S1 and S2 of their supplement, shown beside ours

timecourse:
  expression: GSE30550
  samples: samples.tsv # without the baseline, and without subjects 8, 13 and 17, who each lack a time
  time_unit: h

enrichment:
  gene_sets: ["GO:BP"]
  organism: human
  id_pattern: '(\d+)_at' # the platform's ids are an Entrez id plus _at
