"""What a score is, where it is no plain mean."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from auditor_adapters.core.metrics import CORPUS, NGRAMS, RATIO, passes
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing


class Scored(Protocol):
    @property
    def benchmark(self) -> str | None: ...
    @property
    def metric(self) -> str | None: ...
    @property
    def metric_detail(self) -> str | None: ...


def metric_title(metric: str, detail: str | None) -> str:
    return detail if metric == RATIO and detail else CORPUS[metric].title if metric in CORPUS else metric


def metric_lines(parts: Sequence[Scored]) -> Iterator[str]:
    for (metric, detail), own in grouped(parts, lambda part: (part.metric, part.metric_detail)).items():
        if metric:
            on = f" on {listing((str(part.benchmark) for part in own), 4)}" if len(own) < len(parts) else ""
            yield f"Scores{on} are {_explained(metric, detail)}."


def _explained(metric: str, detail: str | None) -> str:
    title = metric_title(metric, detail)
    if rule := passes(metric):
        runs = "a run passes" if rule.k == 1 else f"all {rule.k:,} runs pass" if rule.every else None
        return f"{title}: the chance that {runs or f'at least one of {rule.k:,} runs passes'}"
    if metric == RATIO:
        return f"{title}: one total divided by the other"
    if CORPUS[metric].counts == NGRAMS:
        return f"{title} over all items, with sacrebleu's signature {detail}"
    return f"{title}{f' {detail}' if detail else ''} over all items"
