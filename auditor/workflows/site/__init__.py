"""Several boards as a static site."""
