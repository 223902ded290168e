"""One trial of each kind of calibration cell. A trial returns figures, which the sweep averages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from populations import Judge, Shape, hide_labels, judge_scores, latent_quality, true_means
from scipy.optimize import brentq
from scipy.special import softmax

from auditor_stats.alignment import judge_alignment
from auditor_stats.base.arrays import Floats
from auditor_stats.comparison import ComparisonColumns, compare, compare_factors, pareto_front
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi.board import judged_board
from auditor_stats.small_samples.intervals import limit_beyond_wilson

ALPHA = 0.05
Figures = dict[str, float]
Random = np.random.Generator


@dataclass(frozen=True)
class Design:
    """Models with these latent `leads`. Unpaired, the first has `items` items and each other twice as many."""

    shape: Shape
    leads: tuple[float, ...]
    items: int
    paired: bool = True
    judge: Judge | None = None
    labels: tuple[int, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def truth(self) -> Floats:
        return true_means(self.shape, self.leads)

    def draw(self, random: Random) -> tuple[Floats, Floats | None]:
        """Scores, and with a judge its labels."""
        leads, uneven = np.array(self.leads), not self.paired and self.judge is None
        latent = latent_quality(random, len(leads), self.items * (2 if uneven else 1), self.paired)
        scores = self.shape.scores(latent, leads)
        if self.judge is None:
            scores[0, self.items :] = np.nan
            return scores, None
        judged = judge_scores(random, self.judge, self.shape, latent, leads)
        return judged, hide_labels(random, scores, self.labels, self.paired)

    def compare(self, scores: Floats, human: Floats | None = None) -> ComparisonColumns:
        return compare(scores, human, paired=self.paired, score_range=self.shape.declared, **self.options)


def rejects(p_value: float | None) -> bool:
    return p_value is not None and p_value <= ALPHA


def covers(low: Any, high: Any, truth: Any) -> Any:
    return (low <= truth + 1e-9) & (truth - 1e-9 <= high)


def score(result: ComparisonColumns, truth: Floats) -> Figures:
    """A false positive is any finding among the tied pairs, and gaps are covered when all of them are."""
    pairs, gaps = result.pairs, truth[result.pairs.a] - truth[result.pairs.b]
    figures = {
        "means": covers(result.models.ci_low, result.models.ci_high, truth).mean(),
        "gaps": covers(pairs.ci_low, pairs.ci_high, gaps).all(),
    }
    if (gaps == 0).any():
        figures["pairs"] = (pairs.p_adjusted[gaps == 0] <= ALPHA).any()
    if result.omnibus and not gaps.any():
        figures["omnibus"] = rejects(result.omnibus.p_value)
    return figures


def comparison(design: Design, random: Random) -> Figures:
    return score(design.compare(*design.draw(random)), design.truth)


def warned_comparison(design: Design, random: Random) -> Figures:
    """For 0/1 scores. `as warned` is the coverage of means once an interval reaches the limit that a warning gives.

    A warning excuses no miss: its limit must hold the truth.
    """
    result = design.compare(*design.draw(random))
    models, warned = result.models, any(caution.code == "wilson_short" for caution in result.warnings)
    limit = limit_beyond_wilson(models.mean, models.n, ALPHA) if warned else np.nan
    held = covers(np.fmin(models.ci_low, limit), np.fmax(models.ci_high, limit), design.truth)
    return score(result, design.truth) | {"as warned": held.mean(), "warned": warned}


def repeated_runs(design: Design, runs: int, noise: float, random: Random) -> Figures:
    """`noise` is the share of the latent variance that changes from run to run."""
    leads = np.array(design.leads)
    latent = np.sqrt(1 - noise) * latent_quality(random, len(leads), design.items, paired=True)
    scores = [design.shape.scores(latent + random.normal(0, np.sqrt(noise), latent.shape), leads) for _ in range(runs)]
    return score(design.compare(np.stack(scores, axis=2)), design.truth)


def public_test(test: Callable[..., Any], design: Design, random: Random) -> Figures:
    """All samples are tied, so every effect is zero."""
    scores, human = design.draw(random)
    result = test(*scores, human=human, score_range=design.shape.declared, **design.options)
    if len(scores) == 2:
        return {"pairs": result.pvalue <= ALPHA, "gaps": covers(*result.interval, 0)}
    return {"omnibus": result.pvalue <= ALPHA, "means": covers(*np.transpose(result.interval), 0).mean()}


def two_factors(design: Design, levels: int, random: Random) -> Figures:
    """The design's rows are models x levels. The models are tied at every level."""
    scores, human = (None if side is None else side.reshape(-1, levels, design.items) for side in design.draw(random))
    result = compare_factors(scores, human, score_range=design.shape.declared)
    return {
        "pairs": any(part.pairs.differs.any() for part in result.within),
        "omnibus": rejects(result.interaction.p_value),
        "gaps": score(result.models, design.truth.reshape(-1, levels).mean(axis=1))["gaps"],
    }


def pareto(design: Design, random: Random) -> Figures:
    """All models are tied on both metrics, so any standing but `undecided` is false."""
    return {"pairs": set(pareto_front(design.draw(random)[0], design.draw(random)[0]).standing) != {"undecided"}}


def board(design: Design, random: Random) -> Figures:
    found = judged_board(*design.draw(random), score_range=design.shape.declared)
    gap, truth = found.gaps(np.array([0]), np.array([1])), design.truth
    return {
        "pairs": gap.p_value[0] <= ALPHA,
        "means": covers(found.ci_low, found.ci_high, truth).mean(),
        "gaps": covers(gap.ci_low, gap.ci_high, truth[0] - truth[1])[0],
    }


def alignment(design: Design, random: Random) -> Figures:
    """The judge has no bias, and the labels are random."""
    found = judge_alignment(*design.draw(random), score_range=design.shape.declared)
    return {
        "pairs": not found.looks_random,
        "omnibus": rejects(found.bias_varies_p_value),
        "means": covers(found.models.bias_low, found.models.bias_high, 0).mean(),
    }


@cache
def judged_set(path: Path) -> tuple[Floats, Floats]:
    """A complete table of judge scores and human labels, as models x items."""
    query = "select model, score, human from read_parquet(?) order by model, item"
    rows = duckdb.execute(query, [str(path)]).fetchnumpy()
    shape = len(set(rows["model"])), -1
    return np.reshape(rows["score"], shape).astype(float), np.reshape(rows["human"], shape).astype(float)


def hidden_labels(path: Path, declared: Bounds | None, labels: int, random: Random) -> Figures:
    """Three random models. The truth is the mean of all of their labels."""
    judge, human = judged_set(path)
    rows = random.choice(len(judge), 3, replace=False)
    result = compare(judge[rows], hide_labels(random, human[rows], (labels,), paired=True), score_range=declared)
    figures = score(result, human[rows].mean(axis=1))
    return {name: figures[name] for name in ("means", "gaps")}


def tied_real_pair(path: Path, declared: Bounds | None, labels: int, random: Random) -> Figures:
    """Two random models, on items drawn with the exponential tilt under which people score them alike."""
    judge, human = judged_set(path)
    while True:
        rows = random.choice(len(judge), 2, replace=False)
        gaps = human[rows[0]] - human[rows[1]]
        if min((gaps > 0).sum(), (gaps < 0).sum()) >= 5:
            break
    tilt = brentq(lambda t: softmax(t * gaps) @ gaps, -50, 50)
    cells = np.ix_(rows, random.choice(len(gaps), len(gaps), p=softmax(tilt * gaps)))
    result = compare(judge[cells], hide_labels(random, human[cells], (labels,), paired=True), score_range=declared)
    return {"pairs": result.pairs.differs[0], "raw judge": compare(judge[cells], score_range=declared).pairs.differs[0]}


def raw_judge(design: Design, random: Random) -> Figures:
    return score(design.compare(design.draw(random)[0]), design.truth)


def percentile_bootstrap(design: Design, random: Random) -> Figures:
    scores = design.draw(random)[0][0]
    low, high = np.quantile(random.choice(scores, (1000, len(scores))).mean(axis=1), [ALPHA / 2, 1 - ALPHA / 2])
    return {"means": covers(low, high, design.truth[0])}


def chosen_labels(design: Design, by: str, random: Random) -> Figures:
    """Labels go where the first model leads most, by the judge's scores or by the human ones."""
    leads = np.array(design.leads)
    latent = latent_quality(random, len(leads), design.items, paired=True)
    truth, judged = design.shape.scores(latent, leads), judge_scores(random, design.judge, design.shape, latent, leads)
    seen = judged if by == "judge" else truth
    places = (seen[1] - seen[0] + random.normal(0, 2 * seen.std(), design.items)).argsort().argsort()
    return score(design.compare(judged, np.where(places < design.labels[0], truth, np.nan)), design.truth)


def widths(design: Design, random: Random) -> Figures:
    """The widths of corrected intervals and of those from the labelled items alone, and the judge's ρ²."""
    scores, human = design.draw(random)
    labelled = ~np.isnan(human[0])
    y, f = human[:, labelled], scores[:, labelled]
    figures = {
        "rho2 of means": np.corrcoef(y[0], f[0])[0, 1] ** 2,
        "rho2 of gaps": np.corrcoef(y[0] - y[1], f[0] - f[1])[0, 1] ** 2,
    }
    for name, result in (("corrected", design.compare(scores, human)), ("labels", design.compare(y))):
        figures[f"{name} mean"] = np.mean(result.models.ci_high - result.models.ci_low)
        figures[f"{name} gap"] = np.mean(result.pairs.ci_high - result.pairs.ci_low)
    return figures
