"""The harness's corpus metrics, for which a row holds what is aggregated and no score."""

from collections.abc import Mapping, Sequence
from typing import Any

from auditor_adapters.core.metrics import CLASSES, CORPUS, NGRAMS
from auditor_adapters.core.ngrams import References
from auditor_adapters.core.scores import Item
from auditor_adapters.runs.run import LARGEST, Measured

# The metric that each of the harness's aggregations computes, and the aggregation that its metrics have by default.
AGGREGATIONS = {
    "f1": "f1",
    "matthews_corrcoef": "mcc",
    "bleu": "bleu",
    "chrf": "chrf",
    "perplexity": "perplexity",
    "weighted_perplexity": "perplexity",
    "bits_per_byte": "bits_per_byte",
}
DEFAULTS = {
    **{name: name for name in ("f1", "bleu", "chrf", "perplexity", "bits_per_byte")},
    "mcc": "matthews_corrcoef",
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
}
LENGTHS = {"word_perplexity": "per word", "byte_perplexity": "per byte", "perplexity": "per item"}

Rows = Sequence[tuple[Item, Any]]


def is_corpus(name: str, config: Mapping[str, Any]) -> bool:
    """By a task's configuration alone."""
    own = next((m.get("aggregation") for m in config.get("metric_list") or [] if m.get("metric") == name), "mean")
    return str(own or DEFAULTS.get(name)) in AGGREGATIONS


def corpus_measured(name: str, aggregation: Any, rows: Rows) -> Measured | None:
    """None for a mean. Many tasks have an 'f1' or a 'bleu' that is one, with a number in each row."""
    if aggregation is None and (name == "perplexity" or isinstance(rows[0][1], list)):
        aggregation = DEFAULTS.get(name)
    if aggregation == "median":
        return Measured([item for item, _ in rows], unusable="it is aggregated as median")
    if (metric := AGGREGATIONS.get(str(aggregation))) is None:
        return None
    try:
        measured = _counted(metric, rows, weighted=aggregation != "perplexity")
    except (TypeError, ValueError, IndexError):
        return Measured([item for item, _ in rows], unusable=f"its values are not those of {aggregation}")
    measured.metric, measured.lower_is_better = metric, CORPUS[metric].lower_is_better
    measured.detail = measured.detail or LENGTHS.get(name)
    return measured


def _counted(metric: str, rows: Rows, *, weighted: bool) -> Measured:
    if CORPUS[metric].counts == NGRAMS:
        references = References(metric, [_texts(reference) for _, (reference, _) in rows])
        found = references.ngrams([_texts(output)[0] for _, (_, output) in rows])
        own = zip(rows, found.counts, found.scores, strict=True)
        items = [item._replace(score=score, counts=counts) for (item, _), counts, score in own]
        return Measured(items, detail=found.signature, notices=list(references.cautions()))
    items = []
    for item, value in rows:
        first, second = map(float, value if weighted else (value, 1))
        if not abs(first) + abs(second) < LARGEST or (metric == "f1" and first not in (0, 1)):
            raise ValueError(value)
        score, first = (float(first == second), first) if CORPUS[metric].counts == CLASSES else (-first, -first)
        items.append(item._replace(score=score, counts=(first, second)))
    return Measured(items)


def _texts(value: Any) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise TypeError(value)
    return texts
