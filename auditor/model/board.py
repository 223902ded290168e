"""A board, ready to audit: its benchmarks, and where it came from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from auditor.errors import DataError, InputError
from auditor.model.items import ItemScores
from auditor.model.rounds import Rounds
from auditor.model.source import Source
from auditor.model.votes import Votes
from auditor.model.whole_runs import whole_runs
from auditor.options.read import Missing, ReadOptions
from auditor_adapters.core.metrics import CORPUS
from auditor_adapters.core.provenance import UNNAMED, Entry, Notice, Scoring
from auditor_adapters.core.published import PublishedScore
from auditor_adapters.core.source import FOR_ALL
from auditor_adapters.support.names import listing, suggest
from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.corpus.jackknife import CorpusTally
from auditor_stats.paired.estimates import Estimate, macro_average, micro_average
from auditor_stats.paired.tally import ItemTally, PairSums, StoredTally, Sums, Tally
from auditor_stats.paired.whole_runs import RunScores, RunSums, RunVariation

UNIT_RANGE = (0.0, 1.0)


@dataclass(frozen=True)
class Benchmark:
    """Models are in the order of their names' code points. Without clusters, `cluster_sizes` has one entry.

    `extremes` are the lowest and highest score seen. `run_noise` is each model's mean v/k in each cluster,
    where items were run more than once. `whole_runs` has the models with two or more runs of all their items.
    """

    name: str
    models: tuple[str, ...]
    clusters: tuple[str, ...]
    cluster_sizes: Ints
    extremes: tuple[float, float]
    scoring: Scoring
    tally: Tally
    run_noise: Floats | None
    # An export has none.
    item_scores: ItemScores | None = None
    whole_runs: Mapping[str, RunSums] = field(default_factory=dict)
    # Where only these are known, the tally holds no item.
    published: tuple[PublishedScore, ...] = ()

    @classmethod
    def of(cls, name: str, items: ItemScores, scoring: Scoring, extremes: tuple[float, float]) -> "Benchmark":
        """With a second factor, a model's score on an item is its mean over the levels."""
        sizes, noise = np.bincount(items.cluster_of), None
        if items.noise is not None and not items.levels:
            starts, own = np.cumsum(sizes) - sizes, items.noise[:, 0]
            known = np.add.reduceat(~np.isnan(own), starts, axis=1, dtype=float)
            noise = divide(np.add.reduceat(np.nan_to_num(own), starts, axis=1), known)
        values = items.values[:, 0]
        if items.levels:
            values = divide(np.nansum(items.values, axis=1), (~np.isnan(items.values)).sum(axis=1))
        if items.counts is None:
            tally: Tally = ItemTally(values, sizes)
        else:
            tally = CorpusTally(scoring.metric or "", items.counts, ~np.isnan(values), sizes)
        return cls(name, items.models, items.clusters, sizes, extremes, scoring, tally, noise, items, whole_runs(items))

    @classmethod
    def of_published(cls, name: str, scores: Iterable[PublishedScore], scoring: Scoring) -> "Benchmark":
        rows = tuple(sorted(scores, key=lambda row: row.model))
        sizes, extremes = (
            np.array([max(row.n for row in rows)]),
            (min(r.score for r in rows), max(r.score for r in rows)),
        )
        none = np.zeros((0, 0, 1))
        no_items = StoredTally(none, none, none, none, 0.0, None)
        return cls(name, tuple(row.model for row in rows), (), sizes, extremes, scoring, no_items, None, published=rows)

    def by_cluster(self, a: int, b: int) -> Iterator["Benchmark"]:
        """Each cluster in which two models share enough items for a test, as a benchmark of those two."""
        rows = np.sort([a, b])
        tally, models = StoredTally.of(self.tally, rows), tuple(self.models[row] for row in rows)
        scoring = replace(self.scoring, chance=None)
        for g in np.flatnonzero(tally.n[0, 1] >= MIN_ITEMS).tolist() if np.count_nonzero(tally.n[0, 1]) > 1 else ():
            runs = {
                model: own.of_cluster(g) for model in models if (own := self.whole_runs.get(model)) and own.n[g] > 1
            }
            sizes, own_tally = self.cluster_sizes[[g]], tally.of_cluster(g)
            yield Benchmark(self.clusters[g], models, (), sizes, self.extremes, scoring, own_tally, None, None, runs)

    def scores_by_item(self) -> ItemScores:
        if self.item_scores is None:
            raise TypeError("An export holds sums and no items.")
        return self.item_scores

    @property
    def items(self) -> int:
        return int(self.cluster_sizes.sum())

    @property
    def range(self) -> tuple[float, float] | None:
        return known_range(self.scoring, self.extremes)

    @property
    def macro(self) -> bool:
        return self.scoring.average == "macro" and len(self.clusters) > 1

    @property
    def corpus(self) -> bool:
        """Its tally is then of pseudo-scores."""
        return self.scoring.metric in CORPUS

    @property
    def judged(self) -> bool:
        return self.item_scores is not None and self.item_scores.human is not None

    @property
    def sign(self) -> int:
        """Turns a difference of scores into a lead."""
        return -1 if self.scoring.lower_is_better else 1

    @property
    def gap_limit(self) -> float:
        return np.inf if self.range is None else self.range[1] - self.range[0]

    def average(self, sums: Sums) -> Estimate:
        return macro_average(sums) if self.macro else micro_average(sums)

    def worst_case(self, sums: PairSums, a: Ints, b: Ints) -> PairSums:
        """The sums of some pairs with a's missing items at the worst score, and b's at the best."""
        if self.range is None:
            raise TypeError("Scores with no range have no worst case.")
        worst, best = (end - self.tally.offset for end in self.range[:: self.sign])
        own = self.tally.model_sums()
        return sums.filled(own.take(a), own.take(b), worst, best)

    def run_scores(self, guessing: Floats | float = 0.0) -> list[RunScores | None]:
        runs = map(self.whole_runs.get, self.models)
        return [own.averaged(macro=self.macro, guessing=guessing) if own else None for own in runs]

    @cached_property
    def run_variation(self) -> RunVariation:
        return RunVariation.of(self.run_scores())

    @property
    def counts_wins(self) -> bool:
        """Pooled 0/1 scores have methods of their own."""
        return self.binary and not self.macro

    @cached_property
    def binary(self) -> bool:
        """Within [0, 1], Σx equals Σx² only if every score is 0 or 1."""
        own = self.tally.model_sums()
        return self.range == UNIT_RANGE and np.array_equal(own.total, own.squares)


@dataclass(frozen=True)
class Board:
    source: Source
    benchmarks: tuple[Benchmark, ...]
    missing: Missing
    notices: tuple[Notice, ...]
    unread: tuple[str, ...] = ()
    # Whether --missing was given, so that a subset of the items is deliberate.
    missing_chosen: bool = False
    # How each model was run on each task, where a harness recorded that.
    entries: tuple[Entry, ...] = ()
    # Only where human labels correct it.
    rounds: Rounds | None = None
    # A board of votes has these in place of `benchmarks`.
    votes: tuple[Votes, ...] = ()

    @property
    def models(self) -> list[str]:
        return sorted({model for own in (self.benchmarks, self.votes) for part in own for model in part.models})

    @property
    def items(self) -> int:
        return sum(benchmark.items for benchmark in self.benchmarks) + sum(own.matches.votes for own in self.votes)

    @property
    def judged(self) -> bool:
        return any(part.judged for own in (self.benchmarks, self.votes) for part in own)

    @property
    def scoring(self) -> dict[str, Scoring]:
        return {part.name: part.scoring for own in (self.benchmarks, self.votes) for part in own}

    @property
    def published(self) -> bool:
        """Whether it has published scores, and no items."""
        return any(benchmark.published for benchmark in self.benchmarks)

    def why_left_out(self, model: str | None = None) -> str:
        """The warnings of models that could not be scored, or those that name one."""
        named = rf"(: |, | and ){re.escape(model)}(, | and |\.$)" if model else ""
        said = (notice.message for notice in self.notices if notice.code in ("too_few_runs", "unscorable_models"))
        return " ".join(message for message in said if re.search(named, message))

    def check_scored(self, model: str) -> None:
        if model not in self.models and (why := self.why_left_out(model)):
            raise InputError(f"{self.source.name} has no score for {model!r}. {why}")

    def described(self, title: str | None, credit: str | None, cluster_noun: str | None) -> "Board":
        source = replace(self.source, title=title or self.source.title, credit=credit or self.source.credit)
        benchmarks = tuple(
            replace(b, scoring=replace(b.scoring, cluster_noun=cluster_noun or b.scoring.cluster_noun))
            for b in self.benchmarks
        )
        votes = tuple(
            replace(v, scoring=replace(v.scoring, cluster_noun=cluster_noun or v.scoring.cluster_noun))
            for v in self.votes
        )
        return replace(self, source=source, benchmarks=benchmarks, votes=votes)


def about(benchmark: str, notice: Notice) -> Notice:
    """The notice, saying which benchmark it concerns where that has a name."""
    return replace(notice, message=f"{benchmark}: {notice.message}") if benchmark else notice


def known_range(scoring: Scoring, extremes: tuple[float, float]) -> tuple[float, float] | None:
    """The declared range, else [0, 1] if every score lies in it. The extremes themselves are never taken."""
    if scoring.metric in CORPUS:
        return None
    return scoring.range or (UNIT_RANGE if extremes[0] >= 0 and extremes[1] <= 1 else None)


def chosen_scoring(name: str, default: Scoring, reading: ReadOptions) -> Scoring:
    """A benchmark's own rules, with what the options override."""
    direction = reading.lower_is_better
    default = replace(default, lower_is_better=default.lower_is_better if direction is None else direction)
    if default.metric in CORPUS:
        return default
    return replace(
        default,
        average=reading.average or default.average,
        range=reading.range or default.range,
        chance=reading.chance.get(name, reading.chance.get(FOR_ALL, default.chance)),
    )


def unused_options(name: str, scoring: Scoring, reading: ReadOptions) -> Iterator[Notice]:
    """They are no error, since a harness's other tasks may need them."""
    chance = {name, FOR_ALL} & reading.chance.keys()
    given = {"--average macro": reading.average == "macro", "--range": reading.range, "--chance": chance}
    if (metric := CORPUS.get(scoring.metric or "")) and (unused := [flag for flag, own in given.items() if own]):
        said = f"Not applied to {metric.title}, which is taken over all items at once: {listing(unused)}."
        yield Notice("unused_option", said)


def check_scoring(where: str, name: str, scoring: Scoring, extremes: tuple[float, float]) -> None:
    place = where if name == UNNAMED else f"{where}, benchmark {name!r}"
    if scoring.range and not scoring.range[0] <= extremes[0] <= extremes[1] <= scoring.range[1]:
        raise DataError(
            f"{place}: the scores or labels run from {extremes[0]:.12g} to {extremes[1]:.12g}, outside the range "
            f"{scoring.range[0]:.12g} to {scoring.range[1]:.12g}. Correct them, or --range."
        )
    shares = scoring.weighted or known_range(scoring, extremes) == UNIT_RANGE
    if scoring.chance and (scoring.lower_is_better or not shares):
        raise InputError(f"{place}: --chance needs scores from 0 to 1, where higher is better.")


def check_named(option: str, named: list[str], known: list[str], kind: str) -> None:
    """Refuse an option that names something the board lacks, since it would do nothing in silence."""
    for name in named:
        if name and name not in known:
            raise InputError(f"{option}: there is no {kind} {name!r}. {suggest(name, [k for k in known if k])}")


def is_rank(name: str, board: Board) -> bool:
    """Whether a model is asked for by its rank, as 150 or #150. A model of that name comes first."""
    return name not in board.models and bool(re.fullmatch(r"#?[0-9]{1,9}", name))
