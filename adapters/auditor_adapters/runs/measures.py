"""Choosing one metric and one filter for each benchmark, or refusing to guess."""

from collections.abc import Collection, Mapping, Sequence

from auditor_adapters.errors import SourceError
from auditor_adapters.names import listing, matches, quoted, suggest
from auditor_adapters.runs.run import Measure, Measured, Run
from auditor_adapters.source import Request

Loaded = tuple[Run, Mapping[Measure, Measured]]


class _UndecidedError(SourceError):
    pass


def choose_measures(benchmarks: Mapping[str, Sequence[Loaded]], request: Request) -> dict[str, Measure]:
    """Every benchmark that needs a choice is named at once, so that one more command is enough."""
    offered = [measure for runs in benchmarks.values() for _, measured in runs for measure in measured]
    _check_known("metric", request.metrics, {measure.metric for measure in offered}, benchmarks)
    _check_known("filter", request.filters, {measure.filter or "none" for measure in offered}, benchmarks)
    chosen, open_questions = {}, []
    for benchmark, runs in benchmarks.items():
        try:
            chosen[benchmark] = _choose(benchmark, runs, request)
        except _UndecidedError as question:
            open_questions.append(str(question))
    if open_questions:
        raise SourceError(" ".join(open_questions))
    return chosen


def _check_known(kind: str, asked: Sequence[tuple[str, str]], known: set[str], benchmarks: Collection[str]) -> None:
    for benchmark, name in asked:
        if benchmark and not any(matches(other, benchmark) for other in benchmarks):
            raise SourceError(f"--{kind}: there is no benchmark {benchmark!r}. {suggest(benchmark, benchmarks)}")
        if name not in known:
            raise SourceError(f"--{kind}: no file has the {kind} {name!r}. {suggest(name, known)}")


def _choose(benchmark: str, runs: Sequence[Loaded], request: Request) -> Measure:
    common = set.intersection(*(set(measured) for _, measured in runs))
    if not common:
        ways = {listing(sorted(map(_spelt, measured))): run.file.name for run, measured in runs}
        raise SourceError(
            f"The runs of {benchmark} have no metric in common: "
            f"{listing((f'{file} has {way}' for way, file in ways.items()), 3)}. Choose runs with --models."
        )
    faults = {m: f"in {run.file.name}, {found[m].unusable}" for run, found in runs for m in common if found[m].unusable}
    usable = common - faults.keys()
    asked = _asked(benchmark, "metric", request.metrics, {measure.metric for measure in common})
    metrics = sorted({measure.metric for measure in usable if asked in (None, measure.metric)})
    if not metrics:
        measure = min((m for m in faults if asked in (None, m.metric)), key=_spelt)
        other = f"Choose {quoted(sorted({m.metric for m in usable}), last='or')} with --metric."
        raise SourceError(
            f"{benchmark}: the metric {measure.metric!r} is no mean of item scores: {faults[measure]}. "
            + (other if usable else "Leave the benchmark out with --benchmark.")
        )
    own = runs[0][0].metric
    metrics = [own] if own in metrics else metrics
    by_filter = {measure.filter or "none": measure for measure in usable if measure.metric in metrics}
    asked = _asked(benchmark, "filter", request.filters, set(by_filter))
    filters = [asked] if asked else sorted(by_filter)
    questions = [
        f"{benchmark} has the {kind}s {quoted(names)}: choose one, such as --{kind} {benchmark}={names[0]}."
        for kind, names in (("metric", metrics), ("filter", filters))
        if len(names) > 1
    ]
    if questions:
        raise _UndecidedError(" ".join(questions))
    return by_filter[filters[0]]


def _asked(benchmark: str, kind: str, asked: Sequence[tuple[str, str]], offered: set[str]) -> str | None:
    """A choice for this benchmark must be on offer. A choice for all holds where it is."""
    for pattern, name in asked:
        if pattern and matches(benchmark, pattern):
            if name not in offered:
                raise SourceError(f"Not every run of {benchmark} has the {kind} {name!r}. {suggest(name, offered)}")
            return name
    return next((name for pattern, name in asked if not pattern and name in offered), None)


def _spelt(measure: Measure) -> str:
    return measure.metric if measure.filter in (None, "none", "mean") else f"{measure.metric} ({measure.filter})"
