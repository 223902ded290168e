"""Choosing one metric and one filter for each benchmark: the one asked for, the board's own, or the harness's first."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from auditor_adapters.core.metrics import asked_for, passes
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.source import FOR_ALL, Request
from auditor_adapters.runs.entrants import Entrant, FaultPolicy
from auditor_adapters.runs.run import Measure
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import listing, matches, option, quoted, suggest

# A benchmark's measure, and the entrants that have it.
Choice = tuple[Measure, list[Entrant]]


class _UndecidedError(SourceError):
    pass


class _UnauditableError(SourceError):
    pass


def choose_measures(
    benchmarks: Mapping[str, list[Entrant]], request: Request, faults: FaultPolicy
) -> dict[str, Choice]:
    """Every benchmark that needs a choice is named at once, so that one more command is enough."""
    offered = [m for entrants in benchmarks.values() for one in entrants for measured in one.loaded for m in measured]
    metrics = {_name(measure, "metric") for measure in offered}
    # A pass@k that the harness did not compute is computed later, from the runs.
    request = replace(request, metrics=[own for own in request.metrics if own[1] in metrics or not passes(own[1])])
    if not request.beside_another_harness:
        _check_known("metric", request.metrics, metrics, benchmarks)
        _check_known("filter", request.filters, {_name(measure, "filter") for measure in offered}, benchmarks)
    chosen, open_questions, skipped = {}, [], []
    for benchmark, entrants in benchmarks.items():
        try:
            chosen[benchmark] = _choose(benchmark, entrants, request, faults)
        except _UndecidedError as question:
            open_questions.append(str(question))
        except _UnauditableError as reason:
            skipped.append(f"{benchmark}: {reason}")
            faults.found.warn("skipped_benchmark", f"{benchmark} is skipped: {reason}")
    if open_questions or not chosen:
        raise SourceError(" ".join(open_questions or skipped))
    faults.found.notices += _unchosen(chosen, request)
    return chosen


def _unchosen(chosen: Mapping[str, Choice], request: Request) -> Iterator[Notice]:
    """What was taken for being first, and what else there is."""
    for kind, choices in (("metric", request.metrics), ("filter", request.filters)):
        ways: dict[tuple[str, ...], list[str]] = {}
        for benchmark, (measure, entrants) in chosen.items():
            own = _name(measure, kind)
            if own not in asked_for(benchmark, choices) and own not in _named_by_board(entrants, kind):
                usable = _usable(entrants, set.intersection(*(entrant.measures for entrant in entrants)), request)
                names = [_name(m, kind) for m in usable if kind == "metric" or m.metric == measure.metric]
                if names[:1] == [own]:
                    ways.setdefault(tuple(dict.fromkeys(names)), []).append(benchmark)
        if not (ways := {names: benchmarks for names, benchmarks in ways.items() if names[1:]}):
            continue
        several = len(chosen) > 1
        taken = (
            f"{first!r}{f' on {listing(benchmarks, 3)}' * several}, and not {quoted(others, 12, last='or')}"
            for (first, *others), benchmarks in ways.items()
        )
        (_, other, *_), (benchmark, *_) = next(iter(ways.items()))
        flag = _option(kind, benchmark, other) if several else option(f"--{kind}", other)
        said = f"This takes the harness's first {kind}: {'; '.join(taken)}."
        yield Notice("first_metric", f"{said} You can choose another, such as {flag}.")


def _usable(entrants: Sequence[Entrant], measures: set[Measure], request: Request) -> list[Measure]:
    """In the harness's order."""
    in_order = (measure for measure in entrants[0].loaded[0] if measure in measures)
    usable = [measure for measure in in_order if not any(_fault(entrant, measure) for entrant in entrants)]
    means = [measure for measure in usable if not entrants[0].loaded[0][measure].metric]
    return means if means and request.needs_means else usable


def _named_by_board(entrants: Sequence[Entrant], kind: str) -> set[str]:
    return {getattr(entrant.runs[0], kind) for entrant in entrants} - {None}


def _check_known(kind: str, asked: Sequence[tuple[str, str]], known: set[str], benchmarks: Collection[str]) -> None:
    for benchmark, name in asked:
        if benchmark != FOR_ALL and not any(matches(other, benchmark) for other in benchmarks):
            raise SourceError(f"--{kind}: there is no benchmark {benchmark!r}. {suggest(benchmark, benchmarks)}")
        if name not in known:
            raise SourceError(f"--{kind}: no file has the {kind} {name!r}. {suggest(name, known)}")


def _choose(benchmark: str, entrants: list[Entrant], request: Request, faults: FaultPolicy) -> Choice:
    offered = {measure for entrant in entrants for measure in entrant.measures}
    if not offered:
        raise _UnauditableError("its subtasks have no metric in common.")
    wanted, asked = offered, False
    for kind, choices in (("metric", request.metrics), ("filter", request.filters)):
        if name := _asked(benchmark, kind, choices, {_name(measure, kind) for measure in wanted}):
            wanted, asked = {measure for measure in wanted if _name(measure, kind) == name}, True
    for entrant in (entrant for entrant in entrants if asked and not wanted & entrant.measures):
        message = f"{entrant.name} is left out of {benchmark}, since {entrant.files} lacks {_all_spelt(wanted)}."
        faults.found.warn("other_metric", message)
    entrants = [entrant for entrant in entrants if not asked or wanted & entrant.measures]
    wanted = _declared(wanted, entrants)
    if not entrants[0].is_local:
        entrants = _without_odd_ones(entrants, wanted, faults)
    common = wanted.intersection(*(entrant.measures for entrant in entrants))
    if not common:
        raise _UndecidedError(_nothing_in_common(benchmark, entrants, wanted))
    if not (usable := _usable(entrants, common, request)):
        raise _UnauditableError(_why_unusable(benchmark, entrants, common))
    earlier = {(o.metric, o.filter) for o in request.earlier if (o.task or "").partition("/")[0] == benchmark}
    measure = next((measure for measure in usable if measure in earlier), usable[0])
    if all(item.score is None for one in entrants for _, measured in one.parts(measure) for item in measured.items):
        raise _UnauditableError(f"every score is blank, as in {entrants[0].files}.")
    return measure, entrants


def _asked(benchmark: str, kind: str, asked: Sequence[tuple[str, str]], offered: set[str]) -> str | None:
    """A choice for this benchmark must be on offer. A choice for all holds where it is."""
    names = asked_for(benchmark, asked)
    if any(pattern != FOR_ALL and matches(benchmark, pattern) for pattern, _ in asked) and names[0] not in offered:
        raise SourceError(f"No run of {benchmark} has the {kind} {names[0]!r}. {suggest(names[0], offered)}")
    return next((name for name in names if name in offered), None)


def _declared(measures: set[Measure], entrants: Sequence[Entrant]) -> set[Measure]:
    """Narrowed to the metric and the filter that the board or the logs name, if they agree."""
    for kind in ("metric", "filter"):
        if len(named := _named_by_board(entrants, kind)) == 1:
            narrowed = {measure for measure in measures if getattr(measure, kind) in named}
            # One's own older runs may lack what the newer name, and still share another.
            if narrowed and all(narrowed & entrant.measures or not entrant.is_local for entrant in entrants):
                measures = narrowed
    return measures


def _without_odd_ones(entrants: list[Entrant], wanted: set[Measure], faults: FaultPolicy) -> list[Entrant]:
    """Strangers' files that lack what most of the others offer."""
    usable = {entrant: {m for m in wanted & entrant.measures if not _fault(entrant, m)} for entrant in entrants}
    holders = Counter(measure for measures in usable.values() for measure in measures)
    if not holders:
        return [entrant for entrant in entrants if wanted & entrant.measures]
    usual = max(sorted(holders, key=_spelt), key=holders.__getitem__)
    for entrant in (entrant for entrant in entrants if usual not in usable[entrant]):
        cause, fix = _fault(entrant, usual) or (f"{entrant.files} has {_all_spelt(entrant.measures)}", "")
        faults.leave_out(entrant, f"The others are scored by {_spelt(usual)}, but {cause}.", option=fix)
    return faults.kept(entrants)


def _fault(entrant: Entrant, measure: Measure) -> tuple[str, str] | None:
    """Why a measure that an entrant has is of no use, and an option that would mend it."""
    for run, measured in entrant.parts(measure) if measure in entrant.measures else ():
        if measured.unusable:
            return f"in {run.file.name}, {measured.unusable}", measured.fix
    return None


def _nothing_in_common(benchmark: str, entrants: Sequence[Entrant], wanted: set[Measure]) -> str:
    ways = {_all_spelt(entrant.measures): entrant.files for entrant in entrants}
    holders = Counter(m for entrant in entrants for m in wanted & entrant.measures if not _fault(entrant, m))
    usual = max(sorted(wanted, key=_spelt), key=holders.__getitem__)
    everywhere = all(usual.metric in {measure.metric for measure in entrant.measures} for entrant in entrants)
    kind = "filter" if everywhere else "metric"
    return (
        f"The runs of {benchmark} have no metric in common: "
        f"{listing((f'{files} has {way}' for way, files in ways.items()), 3)}. "
        f"Choose one, such as {_option(kind, benchmark, _name(usual, kind))}, and the runs that lack it are left out."
    )


def _why_unusable(benchmark: str, entrants: Sequence[Entrant], measures: set[Measure]) -> str:
    faults = [(m, *fault) for m in sorted(measures, key=_spelt) for one in entrants if (fault := _fault(one, m))]
    measure, cause, fix = max(faults, key=lambda fault: bool(fault[2]))
    common = set.intersection(*(entrant.measures for entrant in entrants))
    others = sorted({m.metric for m in common if not any(_fault(entrant, m) for entrant in entrants)})
    odd = {entrant.model for entrant in entrants if _fault(entrant, measure)}
    if not fix and others:
        fix = f"Choose {quoted(others, last='or')}, as in {_option('metric', benchmark, others[0])}."
    elif not fix and odd != {entrant.model for entrant in entrants}:
        fix = f"Audit the others with {' '.join(option('--exclude', model) for model in sorted(odd))}."
    return f"the metric {measure.metric!r} is no mean of item scores: {cause}. {fix}".rstrip()


def _option(kind: str, benchmark: str, name: str) -> str:
    return option(f"--{kind}", f"{benchmark}={name}")


def _name(measure: Measure, kind: str) -> str:
    return measure.metric if kind == "metric" else measure.filter or "none"


def _all_spelt(measures: Collection[Measure]) -> str:
    return listing(sorted(map(_spelt, measures))) or "none for all its subtasks"


def _spelt(measure: Measure) -> str:
    return measure.metric if measure.filter in (None, "none", "mean") else f"{measure.metric} ({measure.filter})"
