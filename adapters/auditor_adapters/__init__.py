"""Sources of per-item results. Each gives item scores and their provenance, and computes no statistic."""
