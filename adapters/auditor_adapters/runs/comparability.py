"""Which entrants of a benchmark can be compared: those with its direction, scale, questions, items and clusters."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import Request
from auditor_adapters.runs import questions
from auditor_adapters.runs.entrants import Entrant, FaultPolicy, in_benchmark
from auditor_adapters.runs.run import Measure
from auditor_adapters.support.groups import commonest, grouped
from auditor_adapters.support.names import count, listing

# A file that shares fewer of its questions with the others is of another data set.
LEAST_PAIRED = 0.9
# Beside shares, a typical score of more than this is a percentage and no heavy tail.
FAR_ABOVE_SHARES = 10
# So many answers may differ when one model is run twice.
FEW_RESCORED = 3


def comparable(entrants: Sequence[Entrant], measure: Measure, request: Request, faults: FaultPolicy) -> list[Entrant]:
    """The entrants that fit, each with its `items`."""
    for entrant in entrants:
        _take_items(entrant, measure, request, faults)
    _check_direction(faults.kept(entrants), measure, faults)
    own_scale = any(one.weighted or one.metric for kept in faults.kept(entrants) for _, one in kept.parts(measure))
    if not (own_scale or request.explains_numbers or any(entrant.is_local for entrant in entrants)):
        _check_scale(faults.kept(entrants), faults)
    if request.match == "question":
        return _by_question(faults.kept(entrants), request, faults)
    if request.match is None and faults.kept(entrants):
        _check_ids(faults.kept(entrants), faults)
        _check_overlap(faults.kept(entrants), faults)
    if not ignores_clusters(request):
        _check_clusters(faults.kept(entrants), faults)
        faults.found.notices += _fill_clusters(faults.kept(entrants), lambda item: item.id)
    if kept := faults.kept(entrants):
        faults.found.notices += questions.changes(kept[0].benchmark, _items_by_model(kept), request.match)
    return kept


def _take_items(entrant: Entrant, measure: Measure, request: Request, faults: FaultPolicy) -> None:
    for run, measured in entrant.parts(measure):
        items = _by_row(measured.items) if request.match == "row" else measured.items
        if repeated := [item.id for item, n in _counted(items) if n == 2]:
            cause = f"{run.file.name} repeats {count(len(repeated), 'item id')}, such as {repeated[0]!r}"
            alike = len({(item.id, item.digest) for item in items}) == len({item.id for item in items})
            if alike and request.repeats:
                items = [item if n == 1 else item._replace(run=f"{item.run or 1}#{n}") for item, n in _counted(items)]
            elif alike:
                faults.leave_out(entrant, f"{cause}.", option="If the repeats are runs, add --repeats runs.")
                return
            elif request.match != "question":
                option = "Pair by question with --match question."
                faults.leave_out(entrant, f"{cause}, for different questions.", option=option)
                return
        entrant.items += in_benchmark(run, items)
    if entrant.runs[0].is_batch:
        entrant.items = _joined(entrant, measure, faults)


def _joined(entrant: Entrant, measure: Measure, faults: FaultPolicy) -> list[Item]:
    """An item of several batches keeps its first score, since a second try that counted would favour the model."""
    tries = grouped(entrant.items, lambda item: (item.id, item.run)).values()
    if differ := [own[0].id for own in tries if len({item.score for item in own} - {None}) > 1]:
        said = f"{count(len(differ), 'item')} ({listing(differ, 3)}) got another score in a later batch"
        faults.found.warn("rerun", f"{entrant.model} on {entrant.benchmark}: {said}. The first score counts.")
        # A batch for lm-evaluation-harness fills a task that needs no item with one, which is so run again and again.
        alone = (in_benchmark(run, own.items) for run, own in entrant.parts(measure) if len(own.items) == 1)
        entrant.rescored = len(set(differ) - {item.id for items in alone for item in items})
    return [min(own, key=lambda item: item.score is None) for own in tries]


def rescored(entrants: Sequence[Entrant]) -> Iterator[Notice]:
    for model, own in grouped(entrants, lambda entrant: entrant.model).items():
        if (items := sum(entrant.rescored for entrant in own)) > FEW_RESCORED:
            yield Notice(
                "rescored",
                f"{model} has {count(items, 'item')} that got another score in a later batch, so the first scores, "
                "which count, may be an earlier model's. Move that model's files away, or start again in an empty "
                "folder.",
            )


def _by_row(items: Sequence[Item]) -> list[Item]:
    """The items with their places in the file for ids. The runs of one id keep one place."""
    places: dict[tuple[str, int], int] = {}
    return [item._replace(id=str(places.setdefault((item.id, n), len(places) + 1))) for item, n in _counted(items)]


def _counted(items: Sequence[Item]) -> Iterator[tuple[Item, int]]:
    """Each item with how often its id and run have come so far."""
    seen: Counter[tuple[str, str | None]] = Counter()
    for item in items:
        seen[item.id, item.run] += 1
        yield item, seen[item.id, item.run]


def _check_direction(entrants: Sequence[Entrant], measure: Measure, faults: FaultPolicy) -> None:
    """A run whose results file is missing says nothing of the direction, and goes along."""
    says = {entrant: {one.lower_is_better for _, one in entrant.parts(measure)} - {None} for entrant in entrants}
    votes = Counter(way for ways in says.values() for way in ways)
    lower = votes[True] > votes[False]
    for entrant in (entrant for entrant in entrants if says[entrant] - {lower}):
        cause = f"The runs of {entrant.benchmark} disagree on whether lower is better: {entrant.files} says it is"
        faults.leave_out(entrant, f"{cause} not." if lower else f"{cause}.")


def _check_scale(entrants: Sequence[Entrant], faults: FaultPolicy) -> None:
    """Only strangers' files need this: the application refuses one's own, and names the option that mends them."""
    values = {entrant: [item.score for item in entrant.items if item.score is not None] for entrant in entrants}
    scored = [scores for scores in values.values() if scores]
    # The score of a right answer, where most files hold only that and 0.
    tops = (top for top in (1, 100) if 2 * sum(set(s) <= {0, top} and top in s for s in scored) >= max(len(scored), 1))
    top = next(tops, None)
    shares = 2 * sum(min(scores) >= 0 and max(scores) <= 1 for scores in scored) > len(scored)

    def is_odd(scores: Sequence[float]) -> bool:
        if top is None:
            return shares and median(scores) > FAR_ABOVE_SHARES
        on_other_scale = min(scores) < 0 or max(scores) > top or (top > 1 and 0 < max(scores) <= 1)
        return on_other_scale or {0, top}.isdisjoint(scores)

    for entrant in (entrant for entrant, scores in values.items() if scores and is_odd(scores)):
        own = f"{entrant.files} has scores from {min(values[entrant]):.12g} to {max(values[entrant]):.12g}"
        faults.leave_out(entrant, f"{own}, where the others have {f'0 or {top}' if top else '0 to 1'}.")


def _by_question(entrants: Sequence[Entrant], request: Request, faults: FaultPolicy) -> list[Entrant]:
    for entrant in (entrant for entrant in entrants if not all(item.digest for item in entrant.items)):
        cause = f"--match question: the files of {entrant.name} on {entrant.benchmark} do not identify the questions."
        faults.leave_out(entrant, cause, option="To pair by id, leave out --match.")
    kept = faults.kept(entrants)
    if not ignores_clusters(request):
        faults.found.notices += _fill_clusters(kept, questions.question_of)
    for entrant in kept:
        entrant.items = questions.by_question(entrant.items)
    return kept


def _check_ids(entrants: Sequence[Entrant], faults: FaultPolicy) -> None:
    """Where ids stand for other questions, a stranger's file is paired by question if that is safe."""
    clashes = questions.clashes(_items_by_model(entrants))
    sound = [entrant for entrant in entrants if entrant.name not in clashes] or entrants[:1]
    for entrant in (entrant for entrant in entrants if entrant not in sound):
        clash, renumbered = clashes[entrant.name], questions.renumbered(entrant.items, _items_by_model(sound))
        if entrant.is_local or len(renumbered) / len(entrant.items) < LEAST_PAIRED:
            option = "If only the wording differs, pair them by id with --match id."
            if clash.moved:
                option = "Pair items by their questions with --match question, or by their ids with --match id."
            faults.leave_out(entrant, f"{entrant.benchmark}: {clash.cause}", option=option)
            continue
        message = f"{entrant.name} has other item ids on {entrant.benchmark} than the rest, and is paired by question."
        if lost := len(entrant.items) - len(renumbered):
            message += f" {count(lost, 'item has', 'items have')} no match, and so no part in its score."
            faults.found.unread.append(entrant.model)
        faults.found.warn("paired_by_question", message)
        entrant.items = renumbered


def _check_overlap(entrants: Sequence[Entrant], faults: FaultPolicy) -> None:
    """A stranger's run on other items, or on a small part of a fixed set, would be ranked on another test."""
    ids = {entrant: {item.id for item in entrant.items} for entrant in entrants}
    holders = Counter(item for own in ids.values() for item in own)
    usual = median(map(len, ids.values()))
    for entrant in (entrant for entrant in entrants if not entrant.is_local):
        if all(holders[item] == 1 for item in ids[entrant]) and max(holders.values()) > 1:
            faults.leave_out(entrant, f"{entrant.files} shares no item with the other models.")
        elif entrant.runs[0].fixed_items and 2 * len(ids[entrant]) < usual:
            faults.leave_out(entrant, f"{entrant.files} has only {len(ids[entrant]):,} of the {usual:,.0f} items.")


def _items_by_model(entrants: Sequence[Entrant]) -> questions.ItemsByModel:
    return {entrant.name: entrant.items for entrant in entrants}


def _check_clusters(entrants: Sequence[Entrant], faults: FaultPolicy) -> None:
    """Leave out those that put an item into another cluster than most do."""
    usual = _usual_clusters(entrants, lambda item: item.id)
    for entrant in entrants:
        if odd := next((item for item in entrant.items if item.cluster not in (None, usual.get(item.id))), None):
            cause = f"Item {odd.id!r} is in two clusters: {odd.cluster!r} in {entrant.files}, and {usual[odd.id]!r}."
            faults.leave_out(entrant, cause, last_resort="To do without the clusters, add --cluster-column none.")


def _fill_clusters(entrants: Sequence[Entrant], key: Callable[[Item], str]) -> Iterator[Notice]:
    """An item without one takes it from another file, or stands alone. `key` says which items are one."""
    usual = _usual_clusters(entrants, key)
    lacking = [(entrant.name, key(item)) for entrant in entrants for item in entrant.items if item.cluster is None]
    if not usual or not lacking:
        return
    for entrant in entrants:
        entrant.items = [
            item if item.cluster is not None else item._replace(cluster=usual.get(key(item), f"item {key(item)}"))
            for item in entrant.items
        ]
    items = dict.fromkeys(item for _, item in lacking)
    alone = sum(item not in usual for item in items)
    outcomes = {
        count(len(items) - alone, "takes", "take") + " it from another file": len(items) - alone,
        count(alone, "is a cluster of its own", "are clusters of their own"): alone,
    }
    yield Notice(
        "missing_clusters",
        f"{entrants[0].benchmark}: {count(len(items), 'item lacks its', 'items lack their')} cluster "
        f"({listing(items, 3)}) in {listing(dict.fromkeys(name for name, _ in lacking), 3)}. "
        f"{listing(text for text, number in outcomes.items() if number)}.",
    )


def _usual_clusters(entrants: Sequence[Entrant], key: Callable[[Item], str]) -> dict[str, str]:
    return commonest((key(item), item.cluster) for one in entrants for item in one.items if item.cluster is not None)


def ignores_clusters(request: Request) -> bool:
    return request.columns.get("cluster", "").lower() == "none"
