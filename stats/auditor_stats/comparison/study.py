"""A comparison's options and data, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base import inputs
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.choices import IntervalMethod, PairCorrection, PairTest, ScoreType
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.problems import AnalysisError
from auditor_stats.base.resamples import canonical_order
from auditor_stats.base.rounding import centred, single_precision, with_copies_restored
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi.means import Corrector
from auditor_stats.sequential.spending import Looks
from auditor_stats.small_samples.scales import Scale, detect_scale
from auditor_stats.small_samples.summaries import Summary, pair_differences, summarise


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the data. The error rate is split evenly over `families` comparisons like this one.

    `lower_is_better` turns only the ranks around: a gap is always a − b. With `looks`, the data are the
    latest of several looks, and intervals, adjusted p-values and verdicts allow for all of them. The intervals are
    also given at each of `other_alphas`.
    """

    paired: bool = True
    score_range: Bounds | None = None
    score_type: ScoreType | None = None
    interval: IntervalMethod | None = None
    test: PairTest | None = None
    correction: PairCorrection | None = None
    lower_is_better: bool = False
    alpha: float = 0.05
    guard: bool = True
    seed: int = 0
    families: int = 1
    looks: Looks | None = None
    other_alphas: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        inputs.check_alpha_and_seed(self.alpha, self.seed)
        inputs.check_choice(self.interval, get_args(IntervalMethod), "interval method")
        inputs.check_choice(self.test, get_args(PairTest), "test")
        inputs.check_choice(self.correction, get_args(PairCorrection), "correction")

    @property
    def level(self) -> float:
        """That of a single test."""
        return self.at_this_look(self.alpha)

    def at_this_look(self, alpha: float) -> float:
        return self.looks.level(alpha) if self.looks else alpha

    def over_looks(self, p: Floats) -> Floats:
        return self.looks.repeated_p(p) if self.looks else p

    @property
    def by_rank(self) -> bool:
        return self.test in ("wilcoxon", "mann-whitney")


@dataclass(frozen=True)
class Study:
    """Models x items scores, averaged over `runs`, with the items in a canonical order.

    `human` is None without a judge, and also where every item is labelled: the labels are then the scores.
    """

    scores: Floats
    human: Floats | None
    runs: Floats | None
    all_labelled: bool
    names: tuple[str, ...]
    scale: Scale
    options: Options

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        labels: ArrayLike | None,
        names: Sequence[str] | None,
        options: Options,
        scale: Scale | None = None,
    ) -> "Study":
        """Check the input. `scale` is given for a part of a larger table, whose scale is known."""
        given = inputs.as_scores(values, "scores", [2, 3])
        if len(given) < 2:
            raise AnalysisError("A comparison needs at least two models. Pass a row of scores for each.")
        names = inputs.names_for(names, len(given))
        runs = np.sort(given, axis=2) if given.ndim == 3 else None
        scores = with_copies_restored(given if runs is None else centred(runs).mean, single_precision(given))
        _check_scores(scores, names, options.paired)
        human = None if labels is None else with_copies_restored(inputs.as_labels(labels, scores))
        all_labelled = False
        if human is not None:
            inputs.check_labels_are_judged(scores, human, names)
            all_labelled = bool((np.isnan(human) == np.isnan(scores)).all())
            if all_labelled:
                given, scores, human, runs = human, human, None, None
            else:
                _check_labels(human, names, options.paired)
        scale = scale or detect_scale(given, human, options.score_range, options.score_type)
        rows, order = np.arange(len(scores))[:, None], _item_order(scores, human, options.paired)
        human, runs = (None if table is None else table[rows, order] for table in (human, runs))
        study = cls(scores[rows, order], human, runs, all_labelled, names, scale, options)
        _check_overrides(study)
        return study

    @property
    def corrector(self) -> Corrector:
        return Corrector(self.scale, self.options.guard, self.options.seed)

    @cached_property
    def zero_or_one(self) -> bool:
        """Whether each item counts as 0 or 1. The means of binary runs do not."""
        trusted = self.scores if self.human is None else self.human
        return self.scale.kind == "binary" and not ((trusted > 0) & (trusted < 1)).any()

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        a, b = np.triu_indices(len(self.scores), 1)
        return a, b

    @cached_property
    def means(self) -> Summary:
        return summarise(self.scores) if self.human is None else self.corrector.means(self.scores, self.human)

    @cached_property
    def paired_gaps(self) -> Summary:
        a, b = self.pairs
        if self.human is not None:
            return self.corrector.gaps(self.scores, self.human, a, b)
        return Summary.joined([summarise(gaps) for [gaps] in pair_differences(a, b, self.scores)])

    @cached_property
    def discordant_counts(self) -> tuple[Floats, Floats]:
        """On binary scores, each pair's items that only a and only b got right.

        With runs these are averaged over every way to match the runs, since their numbering means nothing.
        """
        a, b = self.pairs
        wins = self.scores @ (1 - self.scores).T
        return wins[a, b], wins[b, a]

    def pair_name(self, pair: int) -> str:
        return " and ".join(self.names[side[pair]] for side in self.pairs)


def _item_order(scores: Floats, human: Floats | None, paired: bool) -> Ints:
    """Each model's canonical order of the items. Paired models share one, without the items that none has."""
    tables = [scores] if human is None else [scores, human]
    if not paired:
        return np.lexsort(tables, axis=1)
    order = canonical_order(*tables)
    return np.tile(order[~np.isnan(scores[0, order])], (len(scores), 1))


def _check_scores(scores: Floats, names: Sequence[str], paired: bool) -> None:
    present = ~np.isnan(scores)
    if empty := [names[i] for i in np.flatnonzero(~present.any(axis=1)).tolist()]:
        raise AnalysisError(f"There are no scores for {inputs.listed(empty)}. Leave out the models that have none.")
    lacking = (present.any(axis=0) & ~present).sum(axis=1)
    if paired and lacking.any():
        short = inputs.listed([f"{names[i]} lacks {lacking[i]}" for i in np.flatnonzero(lacking).tolist()])
        raise AnalysisError(
            f"A paired comparison needs every model on every item, but {short}. Keep only the items that all "
            "models have, or ask for an unpaired comparison if the models were given different items."
        )


def _check_labels(human: Floats, names: Sequence[str], paired: bool) -> None:
    inputs.label_counts(human, names)
    labelled = (~np.isnan(human)).astype(float)
    shared = labelled @ labelled.T
    if paired and shared.min() < MIN_LABELS:
        a, b = np.unravel_index(shared.argmin(), shared.shape)
        count = f"Only {shared[a, b]:.0f} item(s) are" if shared[a, b] else "No item is"
        raise AnalysisError(
            f"{count} labelled for both {names[a]} and {names[b]}, and a paired comparison needs {MIN_LABELS}. "
            "Label the same randomly chosen items for every model."
        )


def _check_overrides(study: Study) -> None:
    options, judged = study.options, study.human is not None
    plain_pairs = options.paired and not judged
    bounded = study.scale.kind != "unbounded"
    needs = {
        "wilson": (study.zero_or_one, "one score of 0 or 1 for each item"),
        "logit-t": (bounded, "a declared range"),
        "nig": (bounded and plain_pairs, "paired scores with a range, and no judge to correct"),
        "mcnemar": (study.zero_or_one and plain_pairs, "paired scores of 0 or 1, and no judge to correct"),
        "wilcoxon": (options.paired, "a paired design (its unpaired counterpart is mann-whitney)"),
        "mann-whitney": (not options.paired, "an unpaired design (its paired counterpart is wilcoxon)"),
        "romano-wolf": (plain_pairs and options.test is None, "paired scores, no judge to correct and no other test"),
    }
    for choice in (options.interval, options.test, options.correction):
        if choice in needs and not needs[choice][0]:
            raise AnalysisError(f"{choice} needs {needs[choice][1]}. Choose another, or leave the choice to the data.")
