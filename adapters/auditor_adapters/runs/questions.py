"""Which items are one question: under one id in several models, or as copies in several subtasks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import Match
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.support.groups import commonest, grouped
from auditor_adapters.support.names import count, listing

# Fewer copies than this share are chance repeats in a data set, and too few to change an error.
LEAST_COPIED = 0.05
# Each model's items on one benchmark.
ItemsByModel = Mapping[str, Sequence[Item]]


class Clash(NamedTuple):
    """Why a model's items cannot be paired by id. `moved` says that others have its questions under other ids."""

    cause: str
    moved: bool


class _Difference(NamedTuple):
    """A model's ids whose digest is not the usual one: all, those that prove another question, and those that moved."""

    odd: list[str]
    differ: list[str]
    moved: list[str]
    shared: int


def clashes(board: ItemsByModel) -> dict[str, Clash]:
    """A few changed questions are paired by id, as boards do. Where ids have moved, or most differ, that is wrong."""
    digests = _digests(board)
    differences = _differences(digests)
    found = _under_new_ids(digests)
    found |= {
        model: _clash(model, one, digests) for model, one in differences.items() if 2 * len(one.differ) > one.shared
    }
    if found:
        # Their ids would make a question that another model only reworded look as if it had moved.
        digests = {model: own for model, own in digests.items() if model not in found}
        differences = _differences(digests)
    return found | {model: _clash(model, one, digests) for model, one in differences.items() if one.moved}


def _clash(model: str, difference: _Difference, digests: Mapping[str, Mapping[str, str]]) -> Clash:
    odd, [item, *_], moved, shared = difference
    other = next(name for name, own in digests.items() if own.get(item) not in (None, digests[model][item]))
    cause = (
        f"{count(len(odd), 'item id')} of {shared:,}, such as {item!r}, stand for other questions "
        f"in {model} than in {other}."
    )
    theirs = set(map(_hash, digests[other].values()))
    return Clash(cause, bool(moved) or 2 * sum(_hash(digests[model][name]) in theirs for name in odd) > len(odd))


def changes(benchmark: str, board: ItemsByModel, match: Match | None) -> Iterator[Notice]:
    differences = _differences(_digests(board))
    if changed := {model: one.differ for model, one in differences.items() if one.differ}:
        items = sorted({item for differ in changed.values() for item in differ})
        models = listing((f"{model} ({len(differ):,})" for model, differ in changed.items()), 3)
        yield Notice(
            "changed_questions",
            f"{benchmark}: the question or its key differs between models for {count(len(items), 'item')} "
            f"({listing(items, 3)}), in {models}. They are paired by {match or 'id'} all the same.",
        )
    if unproved := [model for model, one in differences.items() if one.odd and not one.differ]:
        yield Notice(
            "unproved_questions",
            f"{benchmark}: the files of {listing(unproved, 3)} record their questions in another way, so it is "
            "not proved that their item ids stand for the same questions.",
        )


def _digests(board: ItemsByModel) -> dict[str, dict[str, str]]:
    return {model: {item.id: item.digest for item in items if item.digest} for model, items in board.items()}


def _differences(digests: Mapping[str, Mapping[str, str]]) -> dict[str, _Difference]:
    """Hold each model's digests against those that most models have."""
    usual = commonest(pair for own in digests.values() for pair in own.items())
    holders = Counter(item for own in digests.values() for item in own)
    homes = Counter(map(_hash, usual.values()))
    found = {}
    for model, own in digests.items():
        odd = [item for item, digest in own.items() if digest != usual[item] and _hash(digest) != _hash(usual[item])]
        times = Counter(own.values())
        # A question has moved when it stands once here, and under one other id in most models.
        moved = [item for item in odd if times[own[item]] == 1 and homes[_hash(own[item])] == 1]
        # Digests of different kinds cannot show that two questions differ.
        differ = [item for item in odd if item in moved[:1] or _kind(own[item]) == _kind(usual[item])]
        found[model] = _Difference(odd, differ, moved, sum(holders[item] > 1 for item in own))
    return found


def _under_new_ids(digests: Mapping[str, Mapping[str, str]]) -> dict[str, Clash]:
    """Models that have most of their questions under ids that the most typical model does not use at all."""
    votes = Counter(pair for own in digests.values() for pair in own.items())
    typical = max(digests, key=lambda model: sum(votes[pair] for pair in digests[model].items()))
    theirs, found = set(digests[typical].values()), {}
    for model, own in digests.items():
        new = {digest for item, digest in own.items() if item not in digests[typical] and digest in theirs}
        if 2 * len(new) > len(own):
            found[model] = Clash(f"{model} has {count(len(new), 'question')} under other ids than {typical}.", True)
    return found


def renumbered(items: Sequence[Item], others: ItemsByModel) -> list[Item]:
    """The items under the ids that the others have for their questions, without those that have none.

    Where most ids are right already, a question that was only reworded keeps its id, as in any other file.
    """
    known = {(item.id, item.digest): item for theirs in others.values() for item in theirs if item.digest}
    places = grouped(sorted(known.values(), key=_id_order), question_of)
    own = {item.id: item for item in sorted(items, key=_id_order) if item.digest}
    homes = {
        name: place for name, item in own.items() for place in places.get(question_of(item), ()) if place.id == name
    }
    mostly_right, taken = 2 * len(homes) > len(own), set(homes)
    for name, item in own.items():
        free = [place for place in places.get(question_of(item), ()) if place.id not in taken]
        if name not in homes and free:
            homes[name] = min(free, key=lambda place: place.cluster != item.cluster)
            taken.add(homes[name].id)
    if mostly_right:
        left = {place.id: place for place in known.values() if place.id not in taken}
        homes |= {name: left[name] for name, item in own.items() if name in left and question_of(item) not in places}
    return [item._replace(id=home.id, cluster=home.cluster) for item in items if (home := homes.get(item.id))]


def by_question(items: Sequence[Item]) -> list[Item]:
    """The items with their digests for ids. Equal questions are numbered in the order of their ids."""
    seen: Counter[tuple[str | None, ...]] = Counter()
    renamed = []
    for item in sorted(items, key=_id_order):
        key = item.cluster, item.digest, item.run
        seen[key] += 1
        name = f"{item.cluster}/{question_of(item)}" if item.cluster else question_of(item)
        renamed.append(item._replace(id=name if seen[key] == 1 else f"{name}-{seen[key]}"))
    return renamed


def question_of(item: Item) -> str:
    return _hash(item.digest or "")


def _id_order(item: Item) -> tuple[int, str]:
    """Shorter ids come first, so that 9 stands before 10."""
    return len(item.id), item.id


def _kind(digest: str) -> str:
    return digest.partition(":")[0]


def _hash(digest: str) -> str:
    return digest.partition(":")[2]


def fold_copies(
    benchmark: str, board: ItemsByModel, scoring: Scoring, found: FoundRuns
) -> tuple[ItemsByModel, Scoring]:
    """Make one item of a question that stands in several subtasks, weighted so that the pooled mean is kept."""
    most: Counter[str] = Counter()
    for items in board.values():
        most |= Counter(question for question, _ in {(_question(item), item.cluster) for item in items})
    ids = {item.id for items in board.values() for item in items}
    if most.total() - len(most) < LEAST_COPIED * len(ids) or most.total() == len(most):
        return board, scoring
    for items in board.values():
        most |= Counter(question for question, _ in {(_question(item), item.id) for item in items})
    weights = {question: copies * len(most) / most.total() for question, copies in most.items()}
    folded = {
        model: [
            Item(question.partition(":")[2], _weighted(copies, weights[question]), run=run, texts=copies[0].texts)
            for (question, run), copies in grouped(items, lambda item: (_question(item), item.run)).items()
        ]
        for model, items in board.items()
    }
    items, weight = [item for own in folded.values() for item in own], max(weights.values())
    said = f"{benchmark}: {most.total():,} rows are {count(len({item.id for item in items}), 'question')}"
    found.warn("copied_questions", f"{said}, each counted once and weighted by its copies.")
    shares = all(0 <= (item.score or 0) <= weight for item in items)
    if weight == 1 or not (scoring.range or shares):
        return folded, scoring
    low, high = scoring.range or (0.0, 1.0)
    widened = min(low * weight, 0), max(high * weight, 0)
    return folded, replace(scoring, range=widened, weighted=scoring.weighted or shares)


def _weighted(copies: Sequence[Item], weight: float) -> float | None:
    scores = [item.score for item in copies if item.score is not None]
    return weight * fmean(scores) if scores else None


def _question(item: Item) -> str:
    return item.question or f"id:{item.id}"
