"""Metrics of counts that are summed over the items, and their errors by the jackknife."""
