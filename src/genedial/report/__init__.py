"""Figures and the page. Computes no statistics."""
