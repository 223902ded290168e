"""The methods that can be asked for by name. Nothing here loads NumPy, so a command's help can list them."""

from typing import Literal

AuditTest = Literal["mcnemar-mid-p", "t", "ppi-t", "jackknife-t", "bounds", "bradley-terry"]
# That of a judge's scores or votes, corrected by human labels.
CORRECTED_TEST: AuditTest = "ppi-t"
ClusterSize = Literal["weighted", "mean"]
Correction = Literal["holm", "bonferroni", "bh"]
ScoreType = Literal["binary", "likert", "continuous", "unbounded"]
IntervalMethod = Literal["wilson", "logit-t", "nig", "t"]
PairTest = Literal["mcnemar", "t", "wilcoxon", "mann-whitney"]
PairCorrection = Literal["sidak", "bonferroni", "holm", "shaffer", "romano-wolf", "bh"]
Selection = Literal["random", "stratified", "manual", "unknown"]
