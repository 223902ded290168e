"""Small and judged evaluations: comparisons, a judge's alignment, and sheets for human labels."""
