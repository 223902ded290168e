"""One question that stands in several subtasks of a benchmark."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from auditor_adapters.core.scores import Item
from auditor_adapters.runs.questions import Board
from auditor_adapters.support.groups import grouped

# Fewer copies than this share are chance repeats in a data set, and too few to change an error.
LEAST_COPIED = 0.05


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
            Item(question.partition(":")[2], _weighted(copies, weights[question]), run=run)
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
