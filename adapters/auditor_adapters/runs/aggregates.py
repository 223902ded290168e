"""A harness's results files as a board of published scores, where none of its samples were kept."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from auditor_adapters.core.metrics import asked_for
from auditor_adapters.core.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.core.published import UNROUNDED, ItemScale, PublishedScore, add_published
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import FOR_ALL, Request
from auditor_adapters.runs.entries import unlike_shots
from auditor_adapters.runs.run import FoundRuns, Measure, Run
from auditor_adapters.runs.selection import passed_over, seeds_apart, select
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing, option, suggest

# GPQA's three sets overlap, so its 1,192 rows are 546 questions, of which some count three times.
GPQA_ROWS, GPQA_QUESTIONS = 1192, 546
GPQA_WEIGHT = 3 * GPQA_QUESTIONS / GPQA_ROWS
# A model's runs of the subtasks of one benchmark.
Parts = Mapping[str, Sequence[Run]]


def as_gpqa(row: PublishedScore) -> PublishedScore:
    return row._replace(n=GPQA_QUESTIONS, scale="in_range", weight=GPQA_WEIGHT, error=None)


def read_aggregates(found: FoundRuns, request: Request, about: Provenance, where: str, scores: Scores) -> Provenance:
    if request.repeats:
        raise SourceError(f"{where} has no samples, so its runs cannot be joined by item. Leave out --repeats.")
    tasks, entries = select(found.unlogged, request, where)
    notices = [notice for notice in found.notices if notice.code != "no_samples"]
    notices += [*unlike_shots(entries), *seeds_apart(entries), *passed_over([(own[:1], own[1:]) for own in tasks])]
    benchmarks = grouped((own[0] for own in tasks), lambda run: run.benchmark)
    _check_asked(request, [measure for own in tasks for measure in own[0].aggregates], list(benchmarks))
    rows, origins, scoring = list[PublishedScore](), list[Origin](), {}
    for benchmark, runs in sorted(benchmarks.items()):
        parts = _whole(benchmark, grouped(runs, lambda run: run.model), notices)
        if (measure := _measure(benchmark, parts, request, notices)) is None:
            continue
        macro = any(run.scoring.average == "macro" for run in runs)
        given = request.sizes.get(benchmark, request.sizes.get(FOR_ALL, 0))
        own = [_score(own, measure, given, macro=macro) for own in parts.values()]
        if not all(row.error is not None or (row.n and row.scale != "unknown") for row in own):
            why = f"nothing bounds the error of its {measure.metric}, which needs a size (--n) or a standard error"
            notices.append(Notice("skipped_benchmark", f"{benchmark} is skipped: {why}."))
            continue
        rows += own
        kept = [run for own_runs in parts.values() for run in own_runs]
        origins += (Origin(run.file.name, run.file.revision, {}, run.model, run.task, *measure) for run in kept)
        scoring[benchmark] = Scoring(
            average="macro" if macro else "micro",
            range=(0.0, 1.0) if kept[0].aggregates[measure].right_or_wrong else None,
            lower_is_better=kept[0].aggregates[measure].lower_is_better,
        )
    if not rows:
        reasons = " ".join(notice.message for notice in notices if notice.code == "skipped_benchmark")
        raise SourceError(f"{where} gives no item scores. {reasons} To log the items, run lm_eval with --log_samples.")
    notices.append(Notice("no_samples", "No samples were kept. To log them, run lm_eval with --log_samples."))
    add_published(scores, where, rows)
    return replace(
        about,
        origins=tuple(origins),
        scoring=scoring,
        notices=(*about.notices, *dict.fromkeys(notices)),
        entries=tuple({entry.identity: entry for entry in (*request.remembered, *entries)}.values()),
        published=True,
    )


def _check_asked(request: Request, offered: Sequence[Measure], benchmarks: Sequence[str]) -> None:
    for kind, asked in (("metric", request.metrics), ("filter", request.filters)):
        known = {getattr(measure, kind) for measure in offered}
        for _, name in asked:
            if name not in known:
                raise SourceError(f"--{kind}: no file has the {kind} {name!r}. {suggest(name, known)}")
    for name in filter(None, request.sizes):
        if name not in benchmarks:
            raise SourceError(f"--n: there is no benchmark {name!r}. {suggest(name, benchmarks)}")


def _whole(benchmark: str, parts: Parts, notices: list[Notice]) -> Parts:
    """A mean of other subtasks is another benchmark."""
    subtasks = {model: sorted(run.task for run in runs) for model, runs in parts.items()}
    fullest = max(subtasks.values(), key=len)
    if others := [model for model in parts if subtasks[model] != fullest]:
        said = f"Left out of {benchmark}, for lack of some subtasks: {listing(others, 3)}."
        notices.append(Notice("no_published_score", said))
    return {model: runs for model, runs in parts.items() if model not in others}


def _measure(benchmark: str, parts: Parts, request: Request, notices: list[Notice]) -> Measure | None:
    """The one that was asked for, else the board's own, else the harness's first."""
    runs = [run for own in parts.values() for run in own]
    offered = [measure for measure in runs[0].aggregates if all(measure in run.aggregates for run in runs)]
    for kind, asked in (("metric", request.metrics), ("filter", request.filters)):
        if names := asked_for(benchmark, asked):
            fitting = [measure for name in names for measure in offered if getattr(measure, kind) == name]
            # A choice for all benchmarks holds where it is on offer.
            on_offer = any(getattr(measure, kind) in names for run in runs for measure in run.aggregates)
            offered = fitting if on_offer or names != asked_for(FOR_ALL, asked) else offered
    offered = [measure for measure in offered if measure.metric == runs[0].metric] or offered
    if not offered:
        why = "its runs have no such score in common"
        if lacking := sorted({run.model for run in runs if not run.aggregates}):
            why = f"its scores are no shares of right answers, and have no standard error for {listing(lacking, 3)}"
        notices.append(Notice("skipped_benchmark", f"{benchmark} is skipped: {why}."))
        return None
    # What the board's last pull took stays, unless another is asked for.
    before = {(own.metric, own.filter) for own in request.earlier if (own.task or "").partition("/")[0] == benchmark}
    offered = [measure for measure in offered if measure in before] or offered
    notices += _other_measures(benchmark, offered)
    return offered[0]


def _other_measures(benchmark: str, offered: Sequence[Measure]) -> Iterator[Notice]:
    first, *others = (m.metric + f" ({m.filter})" * (m.filter != "none") for m in offered)
    if others:
        kind = "metric" if offered[0].metric != offered[1].metric else "filter"
        flag = option(f"--{kind}", getattr(offered[1], kind))
        said = f"{benchmark} is scored by {first}, the harness's first. It also has {listing(others, 4)}: add {flag}."
        yield Notice("first_metric", said)


def _score(runs: Sequence[Run], measure: Measure, given: int, *, macro: bool) -> PublishedScore:
    """One model's score on a benchmark, from those of its subtasks."""
    parts, sizes = [run.aggregates[measure] for run in runs], [run.size or 0 for run in runs]
    n = sum(sizes) if all(sizes) else given
    if given and given != n:
        raise SourceError(
            f"{runs[0].file.name} gives {runs[0].benchmark} {n:,} items, and --n {given:,}. Leave it out."
        )
    plain_mean = len(runs) == 1 or (all(sizes) and not macro)
    weights = [size / n for size in sizes] if plain_mean and len(runs) > 1 else [1 / len(runs)] * len(runs)
    scale: ItemScale = "right_or_wrong" if n and plain_mean and parts[0].right_or_wrong else "unknown"
    error = None
    # Without their sizes, the subtasks' weights are not known.
    if scale == "unknown" and all(part.error for part in parts) and (len(runs) == 1 or all(sizes)):
        error = math.hypot(*(weight * (part.error or 0) for weight, part in zip(weights, parts, strict=True)))
    score = fmean([part.score for part in parts], weights)
    row = PublishedScore(runs[0].benchmark, runs[0].model, score, UNROUNDED, n, scale, error)
    return as_gpqa(row) if "gpqa" in row.benchmark and n == GPQA_ROWS and plain_mean else row
