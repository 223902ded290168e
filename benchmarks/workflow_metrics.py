"""Metrics that are no means: how often the 95% intervals of a gap and of a score miss the true one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from workflow_boards import stream
from workflow_rows import Rate, Row

from auditor.model.board import Benchmark
from auditor.model.items import ItemScores
from auditor.rankings.corpus import CorpusRanking
from auditor.rankings.means import BenchmarkRanking
from auditor_adapters.core.provenance import Scoring
from auditor_stats.base.arrays import Floats
from auditor_stats.corpus.formulas import class_columns, formula_of
from auditor_stats.paired.passes import pass_chance

MOST_MISSED = 0.08
POPULATION, BOOTSTRAPPED, DRAWS = 40_000, 50, 400
PAIR = np.array([0]), np.array([1])
Random = np.random.Generator


def ranking_of(metric: str, values: Floats, counts: Floats | None = None) -> BenchmarkRanking:
    """`values` is 2 x items, and `counts` 2 x items x counts."""
    size = values.shape[1]
    rows = None if counts is None else csr_array(counts.reshape(2 * size, -1))
    items = ItemScores(("a", "b"), (), np.arange(size), (), np.zeros(size, dtype=int), values[:, None], counts=rows)
    benchmark = Benchmark.of("", items, Scoring(metric=metric), (0, 1))
    return (BenchmarkRanking if counts is None else CorpusRanking)(benchmark)


def misses(ranking: BenchmarkRanking, truth: Floats) -> tuple[bool, bool]:
    """Whether the gap's interval misses, and whether the first model's does."""
    (low, high), (own_low, own_high) = ranking.gaps(*PAIR).interval(0.05), ranking.score_interval(0.05)
    return not low[0] <= truth[0] - truth[1] <= high[0], not own_low[0] <= truth[0] <= own_high[0]


def rows_of(metric: str, data: str, missed: list[tuple[bool, bool]], remark: str = "") -> Iterator[Row]:
    gap, score = map(Rate.of, np.transpose(missed))
    yield Row(f"{metric}, gap", data, gap, remark=remark, most_false=MOST_MISSED)
    yield Row(f"{metric}, score", data, score, most_false=MOST_MISSED)


@dataclass(frozen=True)
class Corpus:
    """Samples of `items` are drawn from a large population, whose own scores are the truth.

    Macro-F1 is over the classes that a sample has.
    """

    name: str
    metric: str
    items: int
    population: Callable[[Random], Floats]

    def scores(self, sums: Floats, whole: Floats) -> Floats:
        return np.array([formula_of(self.metric, every)(own) for own, every in zip(sums, whole, strict=True)])

    def draw(self, counts: Floats, random: Random) -> Floats:
        """Labels that are all of one class are refused by the loader, and so are drawn again."""
        while True:
            drawn = counts[:, random.integers(counts.shape[1], size=self.items)]
            if self.metric not in ("f1", "mcc") or np.count_nonzero(np.split(drawn[0].sum(axis=0), 3)[1]) > 1:
                return drawn

    def rows(self, trials: int, seed: int) -> Iterator[Row]:
        random = stream(seed, self.name)
        counts, missed, ratios = self.population(random), [], []
        whole = counts.sum(axis=1, keepdims=True)
        for trial in range(trials):
            drawn = self.draw(counts, random)
            ranking = ranking_of(self.metric, np.zeros((2, self.items)), drawn)
            missed.append(misses(ranking, self.scores(whole, drawn.sum(axis=1))[:, 0]))
            if trial < BOOTSTRAPPED:
                weights = random.multinomial(self.items, np.full(self.items, 1 / self.items), DRAWS)
                spread = np.subtract(*self.scores(weights @ drawn, drawn.sum(axis=1))).std()
                ratios.append(ranking.gaps(*PAIR).estimate.se[0] / (spread or np.nan))
        remark = f"error {np.nanmedian(ratios):.2f} of the bootstrap's"
        return rows_of(self.metric, f"{self.name}; {self.items:,} items", missed, remark)


def classes(shares: Floats, blind: bool = False) -> Callable[[Random], Floats]:
    """Two classifiers that find the same items hard, and guess by the classes' shares where they do not know.

    If the second is `blind`, it never knows the last class, on which their gap then rests.
    """

    def population(random: Random) -> Floats:
        label, *guesses = random.choice(len(shares), (3, POPULATION), p=shares / shares.sum())
        knows = random.normal(size=POPULATION) + random.normal(size=(2, POPULATION)) < [[0.9], [0.7]]
        knows[1] &= ~(blind & (label == len(shares) - 1))
        counts = np.zeros((2, POPULATION, 3 * len(shares) + 3))
        for own, predicted in zip(counts, np.where(knows, label, guesses), strict=True):
            np.put_along_axis(own, *class_columns(label, predicted, np.arange(len(shares)))[:2], axis=1)
        return counts

    return population


def costs(random: Random) -> Floats:
    hard = random.normal(size=POPULATION)
    solved = hard + random.normal(size=(2, POPULATION)) < [[0.3], [0]]
    return np.stack([np.exp(0.6 * hard + 0.8 * random.normal(size=(2, POPULATION))), solved], axis=2)


def losses(random: Random) -> Floats:
    length = np.ceil(random.lognormal(4, 0.8, POPULATION))
    rate = random.gamma(30, 0.1, POPULATION) + random.normal([[0], [0.05]], 0.1, (2, POPULATION))
    return np.stack([rate * length, [length, length]], axis=2)


def ngrams(metric: str) -> Callable[[Random], Floats]:
    def population(random: Random) -> Floats:
        orders = np.arange(4 if metric == "bleu" else 6)
        reference = np.ceil(random.lognormal(2.7 if metric == "bleu" else 4.3, 0.6, POPULATION))
        length = np.ceil(reference * random.lognormal(-0.03, 0.12, (2, POPULATION)))
        own, wanted = (np.maximum(x[..., None] - orders, 0) for x in (length, np.array([reference, reference])))
        quality = np.clip(random.beta(7, 3, POPULATION) + random.normal([[0.01], [0]], 0.08, (2, POPULATION)), 0, 1)
        matches = random.binomial(np.minimum(own, wanted).astype(int), quality[..., None] ** (orders + 1))
        if metric == "bleu":
            return np.concatenate([own[..., :1], wanted[..., :1], matches, own], axis=2)
        return np.stack([own, wanted, matches], axis=3).reshape(2, POPULATION, -1)

    return population


def pass_rows(k: int, every: bool, trials: int, seed: int, items: int = 200, runs: int = 10) -> Iterator[Row]:
    name = f"pass{'^' if every else '@'}{k}"
    random, missed = stream(seed, name), []
    chance = 1 / (1 + np.exp(random.normal(0, 2, POPULATION) + random.normal([[0], [0.3]], 1, (2, POPULATION))))
    truth = (chance**k if every else 1 - (1 - chance) ** k).mean(axis=1)
    for _ in range(trials):
        passed = random.binomial(runs, chance[:, random.integers(POPULATION, size=items)]).ravel()
        values = pass_chance(passed, np.full(2 * items, runs), k, every=every).reshape(2, -1)
        missed.append(misses(ranking_of(name, values), truth))
    return rows_of(name, f"{runs} runs; {items} items", missed)


# The rarest of 20 classes has one item in 200.
SKEWED = classes(0.852 ** np.arange(20))
CORPORA = (
    Corpus("5 even classes", "macro_f1", 200, classes(np.ones(5))),
    Corpus("20 classes, 1 item expected in the rarest", "macro_f1", 200, SKEWED),
    Corpus("20 classes, 5 expected in the rarest", "macro_f1", 1000, SKEWED),
    Corpus("3 classes, 2 expected in the rarest", "macro_f1", 200, classes(np.array([60, 39, 1]))),
    Corpus("3 classes, 5 expected in the rarest", "macro_f1", 500, classes(np.array([60, 39, 1]))),
    Corpus("3 classes, 2 expected in one that b misses", "macro_f1", 200, classes(np.array([60, 39, 1]), blind=True)),
    Corpus("3 classes, 5 expected in one that b misses", "macro_f1", 500, classes(np.array([60, 39, 1]), blind=True)),
    Corpus("4 positives expected, which b misses", "f1", 200, classes(np.array([49, 1]), blind=True)),
    Corpus("10 positives expected, which b misses", "mcc", 200, classes(np.array([19, 1]), blind=True)),
    Corpus("40 positives expected, which b misses", "mcc", 400, classes(np.array([9, 1]), blind=True)),
    Corpus("30% positive", "f1", 200, classes(np.array([7, 3]))),
    Corpus("10 positives expected", "f1", 200, classes(np.array([19, 1]))),
    Corpus("4 positives expected", "f1", 200, classes(np.array([49, 1]))),
    Corpus("30% positive", "mcc", 200, classes(np.array([7, 3]))),
    Corpus("10 positives expected", "mcc", 200, classes(np.array([19, 1]))),
    Corpus("4 positives expected", "mcc", 200, classes(np.array([49, 1]))),
    Corpus("log-normal cost per solve", "ratio", 100, costs),
    Corpus("log-normal cost per solve", "ratio", 500, costs),
    Corpus("log-normal lengths", "perplexity", 60, losses),
    Corpus("log-normal lengths", "bits_per_byte", 200, losses),
    Corpus("sentences", "bleu", 200, ngrams("bleu")),
    Corpus("sentences", "chrf", 200, ngrams("chrf")),
)


def rows(data: Path, trials: int, seed: int) -> Iterator[Row]:
    """All are simulated, and need no real board."""
    for corpus in CORPORA:
        yield from corpus.rows(trials, seed)
    for every in (False, True):
        yield from pass_rows(5, every, trials, seed)
