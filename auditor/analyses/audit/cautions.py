"""The warnings of an audit: what a reader should know before quoting its figures."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from auditor.loading.boards import about
from auditor.model.board import Board
from auditor.options.criteria import Criteria
from auditor.output.rows import Batch
from auditor.rankings.families import AllPairs
from auditor.rankings.lenses import MIN_CLUSTERS
from auditor.rankings.means import BenchmarkRanking, OverallRanking, Ranking
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing, quoted
from auditor_stats.base.arrays import Bools, Ints
from auditor_stats.paired.estimates import MIN_ITEMS

MOST_NAMED = 3


@dataclass
class OddPairs:
    """What the warnings need of the pairs shown, which may be too many to keep."""

    first_reversed: list[tuple[str, str, int]] = field(default_factory=list)
    reversed: int = 0
    too_few_items: int = 0

    def count(self, batch: Batch) -> None:
        turned = list(compress(zip(batch["a"], batch["b"], batch["n"], strict=True), batch["reversed"]))
        self.first_reversed = (self.first_reversed + turned)[:MOST_NAMED]
        self.reversed += len(turned)
        self.too_few_items += batch["verdict"].count("too_few_items")


def cautions(ranking: Ranking, shown: Ints, odd: OddPairs, tests: AllPairs, criteria: Criteria) -> list[Notice]:
    found = [*ranking.notices, *_about_pairs(ranking, odd)]
    if isinstance(ranking, BenchmarkRanking):
        found = [
            *_missing_items(ranking, shown),
            *found,
            *_degenerate_models(ranking, tests.twin),
            *_about_clusters(ranking, criteria),
            *_about_scale(ranking, criteria),
        ]
    if isinstance(ranking, OverallRanking):
        found += _about_overall(ranking)
    return [about(ranking.name, notice) for notice in found]


def similar_names(board: Board) -> Iterator[Notice]:
    """Names that differ only as a slip of the keyboard would. They are kept apart, since they may be meant."""
    kinds = {
        "models": board.models,
        "benchmarks": [benchmark.name for benchmark in board.benchmarks],
        "clusters": sorted({cluster for benchmark in board.benchmarks for cluster in benchmark.clusters}),
    }
    for kind, names in kinds.items():
        spellings: dict[str, list[str]] = {}
        for name in names:
            plain = "".join(c for c in unicodedata.normalize("NFKC", name) if c.isprintable() and not c.isspace())
            spellings.setdefault(plain.casefold().rstrip(".,;"), []).append(name)
        if alike := [quoted(same) for same in spellings.values() if len(same) > 1]:
            fix = "join them with --rename OLD=NEW" if kind == "models" else "spell them alike"
            sets = _first_sets(alike, len(alike))
            yield Notice("similar_names", f"These count as different {kind}: {sets}. If they are one, {fix}.")


def _first_sets(sets: Sequence[str], total: int) -> str:
    more = f"; {count(total - MOST_NAMED, 'more such set')}" if total > MOST_NAMED else ""
    return "; ".join(sets[:MOST_NAMED]) + more


def _names(ranking: Ranking, marked: Bools) -> str:
    return listing((ranking.models[i] for i in ranking.order if marked[i]), MOST_NAMED)


def _missing_items(ranking: BenchmarkRanking, shown: Ints) -> Iterator[Notice]:
    benchmark = ranking.benchmark
    lacks = benchmark.cluster_sizes - benchmark.tally.model_sums().n.astype(int)
    totals = lacks.sum(axis=1)
    named = sorted((i for i in shown if totals[i]), key=lambda i: -totals[i])[:MOST_NAMED]
    for model in named:
        where = _where_missing(lacks[model], benchmark.cluster_sizes, benchmark.clusters)
        yield Notice("missing_items", f"{ranking.models[model]} lacks {count(totals[model], 'item')}{where}.")
    if totals.any():
        yield Notice(
            "missing_pairwise",
            f"{np.count_nonzero(totals):,} of {count(len(totals), 'model')} lack items. A model is ranked on its "
            "own items, and a pair is tested on those it shares (--missing pairwise).",
        )


def _where_missing(lacks: Ints, sizes: Ints, clusters: Sequence[str]) -> str:
    """Name up to three clusters, if they hold three quarters of what is missing but under half of the items."""
    worst = np.argsort(-lacks, kind="stable")
    worst = worst[: np.searchsorted(np.cumsum(lacks[worst]), 0.75 * lacks.sum()) + 1]
    if lacks.sum() < MIN_ITEMS or len(worst) > 3 or 2 * sizes[worst].sum() > sizes.sum():
        return ""
    share = "all" if lacks[worst].sum() == lacks.sum() else "most"
    return f", {share} of them in {listing(sorted(clusters[g] for g in worst))}"


def _about_pairs(ranking: Ranking, odd: OddPairs) -> Iterator[Notice]:
    for a, b, n in odd.first_reversed:
        yield Notice("reversed", f"{a} ranks above {b}, but trails it on the {count(n, 'item')} they share.")
    if odd.reversed > MOST_NAMED:
        yield Notice("reversed", f"In all, {odd.reversed:,} of the pairs shown are reversed in this way.")
    if few := odd.too_few_items:
        labelled = " with labels" if ranking.raw else ""
        where = " in some benchmark" if isinstance(ranking, OverallRanking) else labelled
        yield Notice(
            "too_few_items",
            f"{count(few, 'pair shares', 'pairs share')} under {MIN_ITEMS} items{where}, too few for any statistic.",
        )


def _degenerate_models(ranking: BenchmarkRanking, twin: Ints) -> Iterator[Notice]:
    scores, models = ranking.scores, len(ranking.models)
    zero = (scores.mean == 0) & (scores.variance == 0) & (scores.n >= MIN_ITEMS)
    if zero.any():
        failed = ranking.range is not None and ranking.range[ranking.lower_is_better] == 0
        yield Notice(
            "all_zero_models",
            f"{int(zero.sum()):,} of {models:,} models score 0 on every item ({_names(ranking, zero)})."
            + (" That is more often a failed run or grader than a result." if failed else ""),
        )
    copied = (np.bincount(twin, minlength=models) > 1) & ~zero & (scores.n >= MIN_ITEMS)
    groups = [
        listing(name for name, first in zip(ranking.models, twin, strict=True) if first == i)
        for i in np.flatnonzero(copied)[:MOST_NAMED]
    ]
    if groups:
        sets = _first_sets(groups, int(copied.sum()))
        yield Notice("identical_models", f"The same score on every item, so perhaps one model entered again: {sets}.")


def _about_clusters(ranking: BenchmarkRanking, criteria: Criteria) -> Iterator[Notice]:
    benchmark = ranking.benchmark
    clusters, noun = len(benchmark.clusters), benchmark.scoring.cluster_noun
    if 1 < clusters < MIN_CLUSTERS and clusters < benchmark.items:
        counted = "counts only because --lenses names it" if "cluster" in (criteria.lenses or ()) else None
        yield Notice(
            "few_clusters",
            f"{clusters} {noun} are too few to tell how a gap varies between them, so the cluster lens "
            f"{counted or 'is shown but stays out of the verdict'}.",
        )
    if benchmark.scoring.average == "macro" and not clusters:
        yield Notice("no_clusters", "There are no clusters, so the macro average is the plain mean.")
    if not benchmark.macro:
        return
    sizes = benchmark.tally.model_sums().n
    if small := int(((sizes > 0) & (sizes < MIN_ITEMS)).any(axis=0).sum()):
        yield Notice(
            "small_clusters",
            f"{small:,} of {clusters:,} {noun} have under {MIN_ITEMS} items, yet weigh as much as the others in "
            "the macro average. Their variance is taken to be at least the pooled one.",
        )
    if (partial := (sizes == 0).any(axis=1)).any():
        yield Notice(
            "missing_clusters",
            f"Some {noun} are missing altogether from the macro average of {_names(ranking, partial)}.",
        )


def _about_scale(ranking: BenchmarkRanking, criteria: Criteria) -> Iterator[Notice]:
    if ranking.range is None and ranking.raw is None and "anytime" in (criteria.lenses or ["anytime"]):
        low, high = ranking.benchmark.extremes
        yield Notice(
            "no_range",
            f"The scores run from {low:g} to {high:g} with no known limits, so the anytime lens does not apply. "
            "If the scale has limits, give --range LOW HIGH.",
        )
    if criteria.min_gap is not None and criteria.min_gap >= ranking.gap_limit / 2:
        yield Notice(
            "large_min_gap",
            f"--min-gap {criteria.min_gap:g} is half the scale or more. It is in score units: 0.01 is one point.",
        )


def _about_overall(ranking: OverallRanking) -> Iterator[Notice]:
    if len({(1.0,) if part.in_points else part.range for part in ranking.parts}) > 1:
        yield Notice("mixed_scales", "The benchmarks are on different scales, so the widest sways the mean most.")
    for part, rows in zip(ranking.parts, ranking.rows, strict=True):
        if (floored := part.displayed[1][rows]).any():
            yield Notice(
                "chance_floor",
                f"On {part.name}, a score below chance is raised to 0 for {_names(ranking, floored)}. "
                "Ranks use that floor; gaps and their tests do not.",
            )
