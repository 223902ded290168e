"""Array types, checks on inputs, and resampling."""
