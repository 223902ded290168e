"""Prediction-powered inference (PPI++): a judge's scores on every item, corrected by human labels on a random few.

After Arawjo, arXiv 2609.35815. Throughout, y is the human labels, f the judge's scores on the labelled items, and
u its scores on the others. `docs/judged-methods.md` gives the formulas.
"""
