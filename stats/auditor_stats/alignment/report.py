"""Everything about one judge: agreement, bias, the worth of the labels, and whether they look random."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.alignment.agreement import agreements, measure_names, measures
from auditor_stats.alignment.bias import bias_varies, biases
from auditor_stats.alignment.budget import effective_labels
from auditor_stats.alignment.randomness import randomness_checks
from auditor_stats.base import inputs
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.choices import ScoreType, Selection
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.problems import Caution
from auditor_stats.base.records import Agreement, RandomnessCheck, finite
from auditor_stats.base.resamples import canonical_order
from auditor_stats.base.rounding import centred
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi.cautions import judge_cautions, within_model_correlation
from auditor_stats.ppi.weight import useful_rho2
from auditor_stats.small_samples.scales import UNIT, detect_scale, distinct
from auditor_stats.small_samples.summaries import correlation, pair_differences


@dataclass(frozen=True)
class ModelColumns:
    """A row for each model. `agreement` is the report's first measure, and `bias` the mean of judge − human."""

    n: Floats
    n_labels: Floats
    agreement: Floats
    bias: Floats
    bias_low: Floats
    bias_high: Floats
    rho2: Floats
    effective_labels: Floats


@dataclass(frozen=True)
class PairColumns:
    """The judge's help with each paired gap a − b. NaN with under 15 shared labels."""

    a: Ints
    b: Ints
    n: Floats
    n_labels: Floats
    rho2: Floats
    effective_labels: Floats


@dataclass(frozen=True)
class AlignmentColumns:
    """`agreement` pools all labelled cells. `rho2` is within models, and `effective_labels` the models' total.

    `bias_varies_p_value` is None for one model. `looks_random` is False when any of `randomness` is flagged.
    """

    score_type: ScoreType
    n: int
    n_labels: int
    agreement: tuple[Agreement, ...]
    rho2: float
    effective_labels: float
    models: ModelColumns
    pairs: PairColumns
    bias_varies_p_value: float | None
    randomness: tuple[RandomnessCheck, ...]
    looks_random: bool
    warnings: tuple[Caution, ...]


def judge_alignment(
    judge: ArrayLike,
    human: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    score_range: Bounds | None = None,
    score_type: ScoreType | None = None,
    columns: Mapping[str, ArrayLike] | None = None,
    selection: Selection | None = None,
    alpha: float = 0.05,
    seed: int = 0,
) -> AlignmentColumns:
    """Report on models x items tables, with NaN for what is missing.

    Only the runs test reads the order of the items. `columns` are other facts, for each item or each cell, on
    which labelled and unlabelled items should be alike. `selection` is how the labelled items were chosen.
    """
    inputs.check_alpha_and_seed(alpha, seed)
    inputs.check_choice(selection, get_args(Selection), "selection")
    scores = inputs.as_scores(judge, "judge's scores", [2])
    labels, names = inputs.as_labels(human, scores), inputs.names_for(names, len(scores))
    inputs.check_labels_are_judged(scores, labels, names)
    fewest_labels = min(inputs.label_counts(labels, names))
    scale = detect_scale(scores, labels, score_range, score_type)
    checks = randomness_checks(scores, labels, columns or {})
    order = canonical_order(scores, labels)
    scores, labels = scores[:, order], labels[:, order]
    chosen = measure_names(scale, bool(np.isin(distinct(scores), UNIT).all()))
    n, n_labels, rho2, effective = _worth(scores, labels)
    bias, (low, high) = biases(scores, labels, scale, alpha)
    model_agreement = np.array([_measure(f, y, chosen[0]) for f, y in zip(scores, labels, strict=True)])
    varies = bias_varies(scores, labels).p_value if len(scores) > 1 else np.nan
    pooled_rho2 = float(useful_rho2(within_model_correlation(scores, labels)))
    warnings = judge_cautions(scores, labels, fewest_labels)
    if varies <= alpha and all(warning.code != "other_scale" for warning in warnings):
        message = (
            f"The judge treats the models differently: its score less the human one runs from {bias.min():+.3g} for "
            f"{names[bias.argmin()]} to {bias.max():+.3g} for {names[bias.argmax()]}. Its raw gaps will mislead."
        )
        warnings.append(Caution("bias_varies", message))
    return AlignmentColumns(
        score_type=scale.kind,
        n=int(n.sum()),
        n_labels=int(n_labels.sum()),
        agreement=agreements(scores, labels, chosen, alpha, seed),
        rho2=pooled_rho2,
        effective_labels=float(effective_labels(n_labels, pooled_rho2, n).sum()),
        models=ModelColumns(n, n_labels, model_agreement, bias, low, high, rho2, effective),
        pairs=_pairs(scores, labels),
        bias_varies_p_value=finite(varies),
        randomness=checks,
        looks_random=not any(check.flagged for check in checks),
        warnings=(*warnings, *_not_random(checks, selection)),
    )


def _measure(judge: Floats, human: Floats, name: str) -> float:
    labelled = ~np.isnan(human)
    return float(measures(human[labelled], judge[labelled], np.ones((1, labelled.sum())))[name][0])


def _worth(judge: Floats, human: Floats) -> Floats:
    """Four rows: the items, labels, ρ² and effective labels of each row of the tables."""
    n = (~np.isnan(judge)).sum(axis=1).astype(float)
    n_labels, _, y = centred(human)
    rho = correlation(y, centred(np.where(np.isnan(human), np.nan, judge)).deviations)
    rho2 = np.where(n_labels < MIN_LABELS, np.nan, useful_rho2(rho))
    return np.array([n, n_labels, rho2, effective_labels(n_labels, rho2, n)])


def _pairs(judge: Floats, human: Floats) -> PairColumns:
    a, b = np.triu_indices(len(judge), 1)
    blocks = [_worth(*gaps) for gaps in pair_differences(a, b, judge, human)]
    return PairColumns(a, b, *np.hstack([np.empty((4, 0)), *blocks]))


def _not_random(checks: Sequence[RandomnessCheck], selection: Selection | None) -> Iterator[Caution]:
    advice = "The correction holds only for items that were chosen at random, each with the same chance."
    where = {"judge_scores": "their judge scores", "item_order": "their places in the table"}
    if flagged := [where.get(check.name, f"their {check.column}") for check in checks if check.flagged]:
        yield Caution("labels_not_random", f"The labelled items stand out by {' and '.join(flagged)}. {advice}")
    if selection not in (None, "random"):
        yield Caution("label_selection", f"The choice of labelled items is recorded as {selection}. {advice}")
