"""One question that stands in several subtasks of a benchmark."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from auditor_adapters.core.provenance import Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.runs.questions import ItemsByModel
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count

# Fewer copies than this share are chance repeats in a data set, and too few to change an error.
LEAST_COPIED = 0.05


def fold_copies(
    benchmark: str, board: ItemsByModel, scoring: Scoring, found: FoundRuns
) -> tuple[ItemsByModel, Scoring] | None:
    """Make one item of a question that stands in several subtasks, weighted so that the pooled mean is kept."""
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
