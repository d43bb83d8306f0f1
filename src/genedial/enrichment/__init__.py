"""Gene-set enrichment."""

from genedial.enrichment.over_representation import GeneSets, Terms, over_representation
from genedial.enrichment.phase import phase_concentration

__all__ = ["GeneSets", "Terms", "over_representation", "phase_concentration"]
