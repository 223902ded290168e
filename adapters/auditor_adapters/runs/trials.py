"""For tools that write a row for each try of an item, and take the mean over those rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.runs.published import recompute
from auditor_adapters.runs.run import Measured
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

Models = Sequence[tuple[str, Measured]]


def as_trials(items: Iterable[Item]) -> list[Item]:
    """The tries of each item as its runs, numbered in the order given."""
    seen, numbered = Counter[str](), []
    for item in items:
        seen[item.id] += 1
        numbered.append(item._replace(run=str(seen[item.id])))
    return numbered if len(numbered) > len(seen) else [item._replace(run=None) for item in numbered]


def mean_of_rows(items: Iterable[Item]) -> float:
    return fmean([item.score for item in items if item.score is not None] or [0])


def unequal_trials(models: Models, tool: str) -> Iterator[Notice]:
    means = ((model, recompute(one.items, Scoring()) or 0, mean_of_rows(one.items)) for model, one in models)
    if apart := [f"{model} has {own:.4g} for {rows:.4g}" for model, own, rows in means if abs(own - rows) > 1e-9]:
        yield Notice(
            "not_the_site",
            f"Some items were tried more often than others. Each item counts once here, and each try in {tool}'s own "
            f"mean, so {listing(apart, 3)}.",
        )


def counts_of(models: Models, note: str) -> str:
    """'2 of a and 1 of b', from the counts in the runs' notes, or '' if all are 0."""
    counts = Counter[str]()
    for model, one in models:
        counts[model] += one.notes.get(note, 0)
    return listing(f"{number:,} of {model}" for model, number in counts.most_common() if number)


def ways_of(models: Models, note: str) -> str:
    """'x for a and b; y for c', or '' if the runs' notes agree."""
    ways = grouped(models, lambda pair: str(pair[1].notes[note]))
    named = (f"{way} for {listing(dict.fromkeys(model for model, _ in own), 3)}" for way, own in sorted(ways.items()))
    return "; ".join(named) if len(ways) > 1 else ""
