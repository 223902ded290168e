"""The way from runs to a board: select, load, choose a measure, check, and add to `Scores`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from auditor_adapters.core.groupings import possible_clusters
from auditor_adapters.core.provenance import Check, Entry, Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, Plan, Request
from auditor_adapters.runs import published
from auditor_adapters.runs.aggregates import read_aggregates
from auditor_adapters.runs.comparability import comparable, ignores_clusters, rescored
from auditor_adapters.runs.entrants import Entrant, FaultPolicy
from auditor_adapters.runs.entries import unlike_shots
from auditor_adapters.runs.loader import load_entrants
from auditor_adapters.runs.measures import choose_measures
from auditor_adapters.runs.questions import ItemsByModel, fold_copies
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run
from auditor_adapters.runs.selection import counted, seeds_apart, select
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing


@dataclass(frozen=True)
class RunsPlan(Plan):
    """A plan that also gives its runs, so that they can be assembled with those of another."""

    find: Callable[[], FoundRuns] = field(kw_only=True)
    about: Provenance = field(kw_only=True)
    where: str = field(kw_only=True)


def plan_of(
    files: Sequence[File],
    find: Callable[[], FoundRuns],
    request: Request,
    about: Provenance,
    notices: Sequence[Notice] = (),
    where: str = "",
) -> Plan:
    """The plan of a source whose files hold runs. `about` has its name, title and credit."""
    where = where or about.title or about.source

    def read(scores: Scores) -> Provenance:
        found = find()
        # One run alone is more likely a mistake, which the advice to log samples mends.
        if not found.runs and not request.one_model and len({run.file for run in found.unlogged}) > 1:
            return read_aggregates(found, request, about, where, scores)
        if request.sizes and found.runs:
            raise SourceError(f"--n is for published scores, but {where} has its items. Leave out --n.")
        tasks, entries = chosen_runs(found, request, where)
        faults = FaultPolicy(found, {entry.name for entry in entries})
        return assemble(tasks, entries, faults, request, about, where, scores)

    return RunsPlan(files, read, notices, names_models=True, find=find, about=about, where=where)


def plan_known(found: FoundRuns, request: Request, about: Provenance) -> Plan:
    """The plan of a source that knows its runs before it has their files, and so fetches only the chosen ones."""
    tasks = select(found.runs, request, about.title or about.source)[0] if found.runs else []
    files = (file for runs in tasks for run in counted(runs, request) for file in (run.file, *run.also_needs))
    return plan_of(list(dict.fromkeys(files)), lambda: FoundRuns.joined([found]), request, about)


def chosen_runs(found: FoundRuns, request: Request, where: str) -> tuple[list[list[Run]], list[Entry]]:
    if not found.runs:
        raise _no_scores(found, request, where)
    tasks, entries = select(found.runs, request, where)
    if request.explains:
        versions = {
            (best.model, best.task): {
                name: str(version) for name, version in best.versions.items() if version is not None
            }
            for best, *_ in tasks
        }
        entries = [replace(entry, settings={**entry.settings, **versions[entry.name, entry.task]}) for entry in entries]
    return tasks, entries


def assemble(
    tasks: Sequence[Sequence[Run]],
    entries: Sequence[Entry],
    faults: FaultPolicy,
    request: Request,
    about: Provenance,
    where: str,
    scores: Scores,
) -> Provenance:
    found = faults.found
    if not (entrants := load_entrants(tasks, request, faults)):
        raise _no_scores(found, request, where)
    _check_cluster_field(entrants, request, where)
    by_benchmark = dict(sorted(grouped(entrants, lambda entrant: entrant.benchmark).items()))
    origins, checks, scoring = list[Origin](), list[Check](), {}
    for benchmark, (measure, chosen) in choose_measures(by_benchmark, request, faults).items():
        if kept := comparable(chosen, measure, request, faults):
            parts = [part for entrant in kept for part in entrant.parts(measure)]
            origins += (Origin(run.file.name, run.file.revision, {}, run.model, run.task, *measure) for run, _ in parts)
            own = _scoring(parts)
            if own.metric and len({run.subtask for run, _ in parts}) > 1:
                said = f"{benchmark}: {measure.metric} is taken over the items of all subtasks together"
                found.warn("pooled_subtasks", f"{said}, where the harness averages the subtasks' scores.")
            for entrant in kept:
                checks += published.checks_of(entrant, measure, own, request)
                _warn_of(entrant, measure, found)
            for remarks in dict.fromkeys(run.remarks for run, _ in parts if run.remarks):
                found.notices += remarks([(run.model, measured) for run, measured in parts if run.remarks == remarks])
            if (
                request.explains
                and "cluster" not in request.columns
                and not any(item.cluster for item in kept[0].items)
            ):
                found.notices += (possible_clusters(name) for _, measured in parts for name in measured.groupings)
            scoring[benchmark] = _add(kept, own, request, found, scores)
    if not origins:
        raise _no_scores(found, request, where)
    found.notices += rescored(entrants)
    stored = {(origin.model, origin.task) for origin in origins}
    ranked = [entry for entry in entries if (entry.name, entry.task) in stored]
    notices = (*unlike_shots(ranked), *seeds_apart(ranked), *found.notices, *published.mismatches(checks))
    return replace(
        about,
        origins=tuple(origins),
        scoring=scoring,
        notices=(*about.notices, *dict.fromkeys(notices)),
        partial=bool(found.unread),
        unread=tuple(sorted(set(found.unread))),
        checks=tuple(checks),
        entries=tuple({entry.identity: entry for entry in (*request.remembered, *entries)}.values()),
    )


def _no_scores(found: FoundRuns, request: Request, where: str) -> SourceError:
    notices = sorted(found.notices, key=lambda notice: notice.code != "unavailable")
    reasons = " ".join(notice.message for notice in notices[:5])
    options = "--exclude, --models and --benchmark" if request.exclude else "--models and --benchmark"
    return SourceError(f"{where} gives no item scores. {reasons or f'Check {options}.'}")


def _check_cluster_field(entrants: Sequence[Entrant], request: Request, where: str) -> None:
    """A mistyped field would leave the items without clusters, and their errors too small."""
    asked = request.columns.get("cluster")
    if not asked or ignores_clusters(request) or any(run.subtask for one in entrants for run in one.runs):
        return
    measured = (one for entrant in entrants for own in entrant.loaded for one in own.values())
    if all(item.cluster is None for one in measured for item in one.items):
        raise SourceError(
            f"--cluster-column: no item of {where} has the field {asked!r}. "
            "Name a field of the harness's documents or metadata, or leave the flag out."
        )


def _warn_of(entrant: Entrant, measure: Measure, found: FoundRuns) -> None:
    """Pass on what the reader noted of an entrant's files, and name those that are short."""
    short = []
    for run, measured in entrant.parts(measure):
        found.notices += measured.notices
        size = len({item.id for item in measured.items})
        if measured.short or not run.finished:
            short.append(measured.short or f"{run.file.name} is from a run that did not finish")
        elif size < (run.size or 0):
            short.append(f"{run.file.name} has {size:,} of {run.size:,} items")
    if short:
        others = f", and {count(len(short) - 1, 'more file is', 'more files are')} short" if short[1:] else ""
        message = f"{entrant.model} on {entrant.benchmark} is incomplete: {short[0]}{others}."
        found.lacks(entrant.model, "incomplete_run", message)


def _add(entrants: Sequence[Entrant], scoring: Scoring, request: Request, found: FoundRuns, scores: Scores) -> Scoring:
    """Add one benchmark's items. Its scoring changes where copies of a question become one item."""
    benchmark, by_model = entrants[0].benchmark, grouped(entrants, lambda entrant: entrant.model)
    board: ItemsByModel = {model: [item for one in own for item in one.as_runs()] for model, own in by_model.items()}
    # A batch must name its items as the harness does.
    if scoring.average == "micro" and request.batches is None and not scoring.metric:
        board, scoring = fold_copies(benchmark, board, scoring, found)
    for model, items in board.items():
        own = [item._replace(cluster=None) for item in items] if ignores_clusters(request) else items
        scores.add_items(
            listing((entrant.files for entrant in by_model[model]), 1), benchmark, model, own, request.texts
        )
    return scoring


def _scoring(parts: Sequence[tuple[Run, Measured]]) -> Scoring:
    if len(files := {measured.metric: run.file.name for run, measured in parts}) > 1:
        raise SourceError(f"{listing(files.values())} aggregate one metric in different ways. Choose another --metric.")
    if (first := parts[0][1]).metric:
        lower, noun = bool(first.lower_is_better), parts[0][0].scoring.cluster_noun
        return Scoring(lower_is_better=lower, cluster_noun=noun, metric=first.metric, detail=first.detail)
    ranges = [measured.range for _, measured in parts if measured.range]
    # A run with one subtask cannot show how they are averaged.
    scoring = max((run.scoring for run, _ in parts), key=lambda scoring: scoring.average == "macro")
    return replace(
        scoring,
        average="macro" if any(measured.average == "macro" for _, measured in parts) else scoring.average,
        range=(min(r[0] for r in ranges), max(r[1] for r in ranges)) if len(ranges) == len(parts) else None,
        lower_is_better=any(measured.lower_is_better for _, measured in parts),
        weighted=any(measured.weighted for _, measured in parts),
    )
