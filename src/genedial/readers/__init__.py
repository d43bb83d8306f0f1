"""A module per format: files in, tidy tables out."""
