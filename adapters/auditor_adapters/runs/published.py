"""Holding a score that is recomputed from the items against the one that was published."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from auditor_adapters.core.provenance import Check, Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import Request
from auditor_adapters.runs.entrants import Entrant, in_benchmark
from auditor_adapters.runs.run import Measure, Published
from auditor_adapters.support.groups import grouped


def recompute(items: Sequence[Item], scoring: Scoring, *, displayed: bool = False) -> float | None:
    """The benchmark's score as its board computes it; if `displayed`, after the correction for chance."""
    runs = grouped((item for item in items if item.score is not None), lambda item: (item.cluster, item.id))
    clusters = grouped(runs, lambda key: key[0])
    if not clusters:
        return None
    means = {c: fmean(fmean(item.score or 0 for item in runs[key]) for key in keys) for c, keys in clusters.items()}
    chance = scoring.chance if displayed else None
    if isinstance(chance, Mapping):
        means = {cluster: _above(mean, chance.get(cluster or "", 0)) for cluster, mean in means.items()}
    score = fmean(means.values(), None if scoring.average == "macro" else [len(keys) for keys in clusters.values()])
    return _above(score, chance) if isinstance(chance, float) else score


def in_unit(published: Published | None, items: Sequence[Item]) -> Published | None:
    """No mean of shares is above 1, so such a score is a percentage."""
    if published and 1 + published.tolerance < published.score <= 100 and all(0 <= (i.score or 0) <= 1 for i in items):
        return Published.of(published.score, 100)
    return published


def checks_of(entrant: Entrant, measure: Measure, scoring: Scoring, request: Request) -> Iterator[Check]:
    """An entrant's scores beside those that its files give for each task, and its board for the whole benchmark."""
    model, benchmark, parts = entrant.model, entrant.benchmark, entrant.parts(measure)
    if scoring.metric:
        for run, measured in parts:
            counts = [item.counts for item in measured.items if item.counts]
            score = request.corpus_score(scoring.metric, counts) if request.corpus_score else math.nan
            yield from _check(model, run.task, score if math.isfinite(score) else None, measured.published)
        return
    for run, measured in parts:
        if own := in_unit(measured.published, measured.items):
            yield from _check(model, run.task, recompute(measured.items, Scoring(measured.average)), own)
        for name, score, shown_there in measured.figures:
            yield from _check(model, f"{run.task}/{name}" if name else run.task, score, shown_there)
    run, wholes = parts[0][0], {measured.whole for _, measured in parts}
    if not (run.shown or run.displayed or any(wholes)):
        return
    items = [item for part, measured in parts for item in in_benchmark(part, measured.items)]
    # Subtasks from several runs have no published score together.
    whole = in_unit(wholes.pop(), items) if len(wholes) == 1 else None
    shown = list(_check(model, benchmark, recompute(items, scoring), run.shown or whole))
    yield from shown
    if all(check.agrees for check in shown):
        yield from _check(model, f"{benchmark}/displayed", recompute(items, scoring, displayed=True), run.displayed)


def _check(model: str, task: str, score: float | None, published: Published | None) -> Iterator[Check]:
    if published is not None and score is not None:
        yield Check(model, task, score, published.score, published.agrees(score))


def mismatches(checks: Sequence[Check]) -> Iterator[Notice]:
    """One warning for each model and benchmark, about its largest difference."""
    failed = (check for check in checks if not check.agrees)
    for same in grouped(failed, lambda check: (check.model, check.task.partition("/")[0])).values():
        worst = max(same, key=lambda check: abs(check.score - check.published))
        unit = 100 if max(abs(worst.score), abs(worst.published)) <= 1 else 1
        others = f", and {len(same) - 1:,} more of its scores differ" if len(same) > 1 else ""
        yield Notice(
            "score_mismatch",
            f"{worst.model} on {worst.task}: the items give {worst.score * unit:.6g}, but "
            f"{worst.published * unit:.6g} was published{others}. The items are what is audited.",
        )


def _above(score: float, chance: float) -> float:
    return max(0.0, (score - chance) / (1 - chance))
