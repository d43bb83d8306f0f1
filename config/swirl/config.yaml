# The swirl zebrafish mutant against wild type (Wuennenberg-Stapleton and Ngai), from Bioconductor's marray.
#   genedial run config/swirl/config.yaml --cores 2
title: Swirl zebrafish mutant

twocolor:
  slides: slides.tsv # two dye-swap pairs, each hybridised on one day
  layout: https://raw.githubusercontent.com/bioc/marray/HEAD/inst/swirldata/fish.gal
  contrasts:
    - { name: swirl, test: swirl, reference: wild type }
