"""Two runs in one harness's format as one board, each under the name of its side, whatever its model is called."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import UNKNOWN_MODEL, Entry, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.runs.assembly import RunsPlan, assemble, chosen_runs
from auditor_adapters.runs.entrants import FaultPolicy
from auditor_adapters.runs.run import FoundRuns, Run
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import option, quoted


def read_sides(plans: Mapping[str, RunsPlan], request: Request, where: str, scores: Scores) -> Provenance:
    """Each side chooses its runs by itself. The measure, the questions and the clusters are then settled for both."""
    parts, tasks, entries = list[FoundRuns](), list[list[Run]](), list[Entry]()
    for side, plan in plans.items():
        found = plan.find()
        own_tasks, own_entries = chosen_runs(found, request.of_side(side), plan.where)
        check_one_model(side, plan.where, sorted({entry.name for entry in own_entries}), joined=bool(request.repeats))
        known_as = {UNKNOWN_MODEL, *(name for entry in own_entries for name in (entry.name, entry.model))}
        parts.append(replace(found, unread=[side] if known_as.intersection(found.unread) else []))
        tasks += [[replace(run, model=side) for run in runs] for runs in own_tasks]
        entries += [replace(entry, name=side) for entry in own_entries]
    notices = dict.fromkeys(notice for plan in plans.values() for notice in (*plan.notices, *plan.about.notices))
    about = replace(next(iter(plans.values())).about, notices=tuple(notices))
    # With no models to choose among, no error advises leaving a side out.
    faults = FaultPolicy(FoundRuns.joined(parts), models=())
    return replace(assemble(tasks, entries, faults, request, about, where, scores), entries=tuple(entries))


def check_one_model(side: str, where: str, models: Sequence[str], *, joined: bool) -> None:
    """`joined` says that seeds were already taken as runs."""
    if len(models) > 1:
        seeds = "" if joined else "If these are seeds of one model, add --repeats runs. "
        raise SourceError(
            f"{side} must be one model's results, but {where} has {quoted(models, 3)}. If both sides have the model, "
            f"choose it, as with {option('--models', models[0])}. {seeds}"
            "For two models of one board, give their names, and the board with --in."
        )
