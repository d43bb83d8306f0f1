"""Two-colour slides: the methods of Tseng et al. (2001)."""
