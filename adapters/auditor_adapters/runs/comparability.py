"""Making the items of one benchmark's entrants fit together, so that equal ids are equal questions."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from auditor_adapters.core.source import Request
from auditor_adapters.runs import clusters, questions, scales
from auditor_adapters.runs.entrants import (
    Entrant,
    by_row,
    in_benchmark,
    one_question_each,
    repeated_ids,
    repeats_as_runs,
)
from auditor_adapters.runs.faults import Faults
from auditor_adapters.runs.run import Measure
from auditor_adapters.support.names import count

# A file that shares fewer of its questions with the others is of another data set.
LEAST_PAIRED = 0.9


def paired(entrants: Sequence[Entrant], measure: Measure, request: Request, faults: Faults) -> list[Entrant]:
    """The entrants that fit, each with its `items`."""
    entrants = [entrant for entrant in entrants if _take_items(entrant, measure, request, faults)]
    entrants = scales.with_usual_direction(entrants, measure, faults)
    weighted = any(measured.weighted for entrant in entrants for _, measured in entrant.parts(measure))
    if not (weighted or request.explains_numbers or any(entrant.own for entrant in entrants)):
        entrants = scales.with_usual_scale(entrants, faults)
    clustered = request.columns.get("cluster", "").lower() != "none"
    if request.match == "question":
        entrants = [entrant for entrant in entrants if _has_questions(entrant, faults)]
        faults.found.notices += clusters.fill_clusters(entrants, questions.question_of) if clustered else ()
        for entrant in entrants:
            entrant.items = questions.by_question(entrant.items)
        return entrants
    if request.match is None and entrants:
        entrants = _on_the_same_items(_with_usual_ids(entrants, faults), faults)
    if clustered:
        entrants = clusters.with_usual_clusters(entrants, faults)
        faults.found.notices += clusters.fill_clusters(entrants, lambda item: item.id)
    if entrants:
        faults.found.notices += questions.changes(entrants[0].benchmark, _board(entrants), request.match)
    return entrants


def _take_items(entrant: Entrant, measure: Measure, request: Request, faults: Faults) -> bool:
    for run, measured in entrant.parts(measure):
        items = by_row(measured.items) if request.match == "row" else measured.items
        if repeated := repeated_ids(items):
            alike = one_question_each(items)
            if not (request.repeats if alike else request.match == "question"):
                cause = f"{run.file.name} repeats {count(len(repeated), 'item id')}, such as {repeated[0]!r}"
                if alike:
                    option = "If the repeats are runs, add --repeats runs."
                else:
                    cause, option = f"{cause}, for different questions", "Pair by question with --match question."
                faults.leave_out(entrant, f"{cause}.", option=option)
                return False
            items = repeats_as_runs(items) if alike else items
        entrant.items += in_benchmark(run, items)
    return True


def _has_questions(entrant: Entrant, faults: Faults) -> bool:
    if all(item.digest for item in entrant.items):
        return True
    cause = f"--match question: the files of {entrant.name} on {entrant.benchmark} do not identify the questions."
    faults.leave_out(entrant, cause, option="To pair by id, leave out --match.")
    return False


def _with_usual_ids(entrants: Sequence[Entrant], faults: Faults) -> list[Entrant]:
    """Where ids stand for other questions, a stranger's file is paired by question if that is safe."""
    clashes = questions.clashes(_board(entrants))
    if not clashes:
        return list(entrants)
    sound = [entrant for entrant in entrants if entrant.name not in clashes] or entrants[:1]
    kept = []
    for entrant in entrants:
        if entrant not in sound:
            clash, renumbered = clashes[entrant.name], questions.renumbered(entrant.items, _board(sound))
            shared = len(renumbered) / len(entrant.items)
            if entrant.own or shared < LEAST_PAIRED:
                option = "If only the wording differs, pair them by id with --match id."
                if clash.moved:
                    option = "Pair items by their questions with --match question, or by their ids with --match id."
                faults.leave_out(entrant, f"{entrant.benchmark}: {clash.cause}", option=option)
                continue
            message = (
                f"{entrant.name} has other item ids on {entrant.benchmark} than the rest, and is paired by question."
            )
            if lost := len(entrant.items) - len(renumbered):
                message += f" {count(lost, 'item has', 'items have')} no match, and so no part in its score."
                faults.found.unread.append(entrant.model)
            faults.found.warn("paired_by_question", message)
            entrant.items = renumbered
        kept.append(entrant)
    return kept


def _on_the_same_items(entrants: Sequence[Entrant], faults: Faults) -> list[Entrant]:
    """A stranger's run on other items, or on a small part of a fixed set, would be ranked on another test."""
    ids = {entrant: {item.id for item in entrant.items} for entrant in entrants}
    holders = Counter(item for own in ids.values() for item in own)
    usual = median(map(len, ids.values())) if ids else 0
    kept = []
    for entrant, own in ids.items():
        shared = sum(holders[item] > 1 for item in own)
        if entrant.own:
            kept.append(entrant)
        elif not shared and max(holders.values()) > 1:
            faults.leave_out(entrant, f"{entrant.files} shares no item with the other models.")
        elif entrant.runs[0].fixed_items and 2 * len(own) < usual:
            faults.leave_out(entrant, f"{entrant.files} has only {len(own):,} of the {usual:,.0f} items.")
        else:
            kept.append(entrant)
    return kept


def _board(entrants: Sequence[Entrant]) -> questions.Board:
    return {entrant.name: entrant.items for entrant in entrants}
