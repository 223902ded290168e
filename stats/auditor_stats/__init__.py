"""Statistics for paired comparisons of models: pure functions on arrays, with no I/O.

Functions work on many pairs at once. Infinity means that no finite value exists, and NaN that a figure
does not apply. `docs/methods.md` gives the formulas.
"""
