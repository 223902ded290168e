"""The metrics that are no plain mean of a score: pass@k from an item's runs, and the corpus metrics from its counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from auditor_adapters.core.source import FOR_ALL
from auditor_adapters.support.names import matches, option


class CorpusMetric(NamedTuple):
    """`counts` says what is kept of each item. A ratio's direction is that of its columns."""

    title: str
    counts: str
    bounds: tuple[float, float]
    lower_is_better: bool = False

    @property
    def in_points(self) -> bool:
        return self.bounds[1] == 1


CLASSES, NGRAMS, LOSS, PARTS = "label, prediction", "n-grams", "loss in nats, length", "numerator, denominator"
RATIO, INFINITE = "ratio", float("inf")
CORPUS = {
    "f1": CorpusMetric("F1", CLASSES, (0, 1)),
    "macro_f1": CorpusMetric("macro-F1", CLASSES, (0, 1)),
    "mcc": CorpusMetric("MCC", CLASSES, (-1, 1)),
    "bleu": CorpusMetric("BLEU", NGRAMS, (0, 100)),
    "chrf": CorpusMetric("chrF", NGRAMS, (0, 100)),
    "perplexity": CorpusMetric("perplexity", LOSS, (1, INFINITE), lower_is_better=True),
    "bits_per_byte": CorpusMetric("bits per byte", LOSS, (0, INFINITE), lower_is_better=True),
    RATIO: CorpusMetric("a ratio", PARTS, (-INFINITE, INFINITE)),
}
# It is read from the same two columns as F1, but is a plain mean of its items.
ACCURACY = "accuracy"
NAMES = "pass@K, pass^K, accuracy, f1, macro-f1, mcc, bleu, chrf, perplexity and bits-per-byte"


class Passes(NamedTuple):
    """pass@k is the chance that one of k runs passes, and pass^k that `every` one does."""

    k: int
    every: bool


def passes(name: str | None) -> Passes | None:
    found = re.fullmatch(r"pass([@^])([1-9][0-9]{0,5})", (name or "").lower())
    return Passes(int(found[2]), found[1] == "^") if found else None


def corpus_name(name: str) -> str | None:
    """'macro-F1' is macro_f1. A ratio is asked for with --per."""
    spelt = name.lower().replace("-", "_")
    return spelt if spelt in CORPUS.keys() - {RATIO} else None


def computed_name(name: str) -> str | None:
    """Of a metric that a table's two columns can give."""
    return ACCURACY if name.lower() in (ACCURACY, "acc") else corpus_name(name)


def one_at_a_time(names: str) -> str:
    """For a list of metrics, with commas between."""
    first = option("--metric", names.strip(", ").split(",")[0].strip())
    return f"--metric takes one metric at a time, not the list {names!r}. Run once for each, starting with {first}."


def asked_for(benchmark: str, asked: Sequence[tuple[str, str]]) -> list[str]:
    """The choice for this benchmark, or else those for all."""
    own = [name for pattern, name in asked if pattern != FOR_ALL and matches(benchmark, pattern)]
    return own[:1] or [name for pattern, name in asked if pattern == FOR_ALL]
