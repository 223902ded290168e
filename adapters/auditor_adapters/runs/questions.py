"""Whether items with one id are one question, and whether one question hides under several ids."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from auditor_adapters.errors import SourceError
from auditor_adapters.grouping import grouped
from auditor_adapters.names import count, listing
from auditor_adapters.provenance import Notice
from auditor_adapters.scores import Item
from auditor_adapters.source import Match

# Each model's items on one benchmark.
Board = Mapping[str, Sequence[Item]]
# Fewer copies than this share are chance repeats in a data set, and too few to change an error.
LEAST_COPIED = 0.05


def check_questions(benchmark: str, board: Board, match: Match | None) -> Iterator[Notice]:
    """Hold each model's digests against those that most models have.

    A few changed questions are paired by id, as boards do, with a warning. Where ids have moved, or most
    questions differ, pairing by id would be wrong and the user must choose.
    """
    digests = {model: {item.id: item.digest for item in items if item.digest} for model, items in board.items()}
    votes: dict[str, Counter[str]] = {}
    for own in digests.values():
        for item, digest in own.items():
            votes.setdefault(item, Counter())[digest] += 1
    usual = {item: counts.most_common(1)[0][0] for item, counts in votes.items()}
    homes = grouped(usual, lambda item: _hash(usual[item]))
    changed: dict[str, list[str]] = {}
    unproved = []
    for model, own in digests.items():
        odd = [item for item, digest in own.items() if _hash(digest) != _hash(usual[item])]
        times = Counter(own.values())
        # A question has moved when it stands once here, and under one other id in most models.
        moved = [item for item in odd if times[own[item]] == 1 and len(homes.get(_hash(own[item]), ())) == 1]
        # Digests of different kinds cannot show that two questions differ.
        differ = [item for item in odd if item in moved[:1] or _kind(own[item]) == _kind(usual[item])]
        shared = sum(votes[item].total() > 1 for item in own)
        if match is None and (moved or 2 * len(differ) > shared):
            other = next(name for name in board if digests[name].get(differ[0]) == usual[differ[0]])
            raise SourceError(
                f"{benchmark}: {count(len(odd), 'item id')} of {shared:,}, such as {differ[0]!r}, stand for other "
                f"questions in {model} than in {other}. Pair items by their questions with --match question or, "
                "if only the wording differs, by their ids with --match id."
            )
        if differ:
            changed[model] = differ
        elif odd:
            unproved.append(model)
    if changed:
        items = sorted({item for differ in changed.values() for item in differ})
        models = listing((f"{model} ({len(differ):,})" for model, differ in changed.items()), 3)
        yield Notice(
            "changed_questions",
            f"{benchmark}: the question or its key differs between models for {count(len(items), 'item')} "
            f"({listing(items, 3)}), in {models}. They are paired by id all the same.",
        )
    if unproved:
        yield Notice(
            "unproved_questions",
            f"{benchmark}: the files of {listing(unproved, 3)} record their questions in another way, so it is "
            "not proved that their item ids stand for the same questions.",
        )


def by_question(benchmark: str, model: str, items: Sequence[Item]) -> list[Item]:
    """The items with their digests for ids. Equal questions are numbered in the order of their ids."""
    seen: Counter[tuple[str | None, ...]] = Counter()
    renamed = []
    # Shorter ids come first, so that 9 stands before 10.
    for item in sorted(items, key=lambda item: (len(item.id), item.id)):
        if item.digest is None:
            raise SourceError(f"--match question: the files of {model} on {benchmark} do not identify the questions.")
        key = item.cluster, item.digest, item.run
        seen[key] += 1
        name = f"{item.cluster}/{_hash(item.digest)}" if item.cluster else _hash(item.digest)
        renamed.append(item._replace(id=name if seen[key] == 1 else f"{name}-{seen[key]}"))
    return renamed


def fold_copies(board: Board) -> tuple[Board, float, int] | None:
    """Make one item of a question that stands in several subtasks, weighted so that the pooled mean is kept.

    Returns the board, the largest weight and the number of rows before, or None where nothing is copied.
    """
    most: Counter[str] = Counter()
    for items in board.values():
        most |= Counter(question for question, _ in {(_question(item), item.cluster) for item in items})
    ids = {item.id for items in board.values() for item in items}
    if most.total() - len(most) < LEAST_COPIED * len(ids) or most.total() == len(most):
        return None
    for items in board.values():
        most |= Counter(question for question, _ in {(_question(item), item.id) for item in items})
    weights = {question: copies * len(most) / most.total() for question, copies in most.items()}
    folded = {
        model: [
            Item(_hash(question), _weighted(copies, weights[question]), run=run)
            for (question, run), copies in grouped(items, lambda item: (_question(item), item.run)).items()
        ]
        for model, items in board.items()
    }
    return folded, max(weights.values()), most.total()


def _weighted(copies: Sequence[Item], weight: float) -> float | None:
    scores = [item.score for item in copies if item.score is not None]
    return weight * fmean(scores) if scores else None


def _question(item: Item) -> str:
    return item.question or f"id:{item.id}"


def _kind(digest: str) -> str:
    return digest.partition(":")[0]


def _hash(digest: str) -> str:
    return digest.partition(":")[2]
