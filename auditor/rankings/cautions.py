"""The warnings of rankings: what a reader should know before quoting its figures."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from auditor.model.board import Benchmark, Board
from auditor.options.amounts import Points
from auditor.options.criteria import Criteria
from auditor.options.values import flag
from auditor.rankings.lenses import ANYTIME, MIN_CLUSTERS, RUNS
from auditor.rankings.protocol import MOST_NAMED, Findings, Ranking
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing, quoted
from auditor_stats.base.arrays import Bools, Ints
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.estimates import Estimate

MOST_BARE_SHARE = 0.1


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


def named(ranking: Ranking, marked: Bools) -> str:
    return listing((ranking.models[i] for i in ranking.order if marked[i]), MOST_NAMED)


def missing_items(benchmark: Benchmark, shown: Ints) -> Iterator[Notice]:
    lacks = benchmark.cluster_sizes - benchmark.tally.model_sums().n.astype(int)
    totals = lacks.sum(axis=1)
    most_short = sorted((i for i in shown if totals[i]), key=lambda i: -totals[i])[:MOST_NAMED]
    for model in most_short:
        where = _where_missing(lacks[model], benchmark.cluster_sizes, benchmark.clusters)
        yield Notice("missing_items", f"{benchmark.models[model]} lacks {count(totals[model], 'item')}{where}.")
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


def odd_pairs(odd: Findings, where: str = "") -> Iterator[Notice]:
    for a, b, n in odd.first_reversed:
        yield Notice("reversed", f"{a} ranks above {b}, but trails it on the {count(n, 'item')} they share.")
    if odd.reversed > MOST_NAMED:
        yield Notice("reversed", f"In all, {odd.reversed:,} of the pairs shown are reversed in this way.")
    if few := odd.too_few_items:
        yield Notice(
            "too_few_items",
            f"{count(few, 'pair shares', 'pairs share')} under {MIN_ITEMS} items{where}, too few for any statistic.",
        )


def degenerate_models(ranking: Ranking, scores: Estimate, twin: Ints) -> Iterator[Notice]:
    models = len(ranking.models)
    zero = (scores.mean == 0) & (scores.variance == 0) & (scores.n >= MIN_ITEMS)
    if zero.any():
        failed = ranking.range is not None and ranking.range[ranking.lower_is_better] == 0
        yield Notice(
            "all_zero_models",
            f"{int(zero.sum()):,} of {models:,} models score 0 on every item ({named(ranking, zero)})."
            + (" That is more often a failed run or grader than a result." if failed else ""),
        )
    copied = (np.bincount(twin, minlength=models) > 1) & ~zero & (scores.n >= MIN_ITEMS)
    groups = [
        listing(name for name, first in zip(ranking.models, twin, strict=True) if first == i)
        for i in ranking.order[copied[ranking.order]][:MOST_NAMED]
    ]
    if groups:
        sets = _first_sets(groups, int(copied.sum()))
        yield Notice("identical_models", f"The same score on every item, so perhaps one model entered again: {sets}.")


def few_clusters(clusters: int, noun: str, criteria: Criteria) -> Iterator[Notice]:
    if 1 < clusters < MIN_CLUSTERS:
        counted = "counts only because --lenses names it" if "cluster" in (criteria.lenses or ()) else None
        yield Notice(
            "few_clusters",
            f"{clusters} {noun} are too few to tell how a gap varies between them, so that "
            f"{counted or 'plays no part in the answer'}.",
        )


def about_clusters(ranking: Ranking, benchmark: Benchmark, criteria: Criteria) -> Iterator[Notice]:
    clusters, noun = len(benchmark.clusters), benchmark.scoring.cluster_noun
    if clusters < benchmark.items:
        yield from few_clusters(clusters, noun, criteria)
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
            f"Some {noun} are missing altogether from the macro average of {named(ranking, partial)}.",
        )


def no_range(benchmark: Benchmark, criteria: Criteria) -> Iterator[Notice]:
    if benchmark.range is None and ANYTIME.counts(criteria.lenses, None):
        low, high = benchmark.extremes
        yield Notice(
            "no_range",
            f"The scores run from {low:.12g} to {high:.12g} with no known limits, so repeated looks are not checked. "
            "If the scale has limits, give --range LOW HIGH.",
        )


def range_option(ranking: Ranking) -> str:
    """What follows 'no known range'. A metric that is computed here has its own scale, which no option changes."""
    return " of an item's effect" if ranking.metric else " (--range)"


def few_runs(ranking: Ranking, benchmark: Benchmark, shown: Ints, criteria: Criteria) -> Iterator[Notice]:
    """Where items were run more than once, the models that the runs lens passes over."""
    without = np.isin(np.arange(len(ranking.models)), shown) & (benchmark.run_variation.unmeasured > 0)
    if benchmark.run_noise is not None and without.any() and RUNS.counts(criteria.lenses, None):
        yield Notice(
            "few_runs",
            f"The check across runs needs the scores of two runs that each cover a model's items, and has none for "
            f"{named(ranking, without)}. Their calls do not allow for luck between runs, such as seeds.",
        )


def large_amount(option: str, size: float | None, rankings: Sequence[Ranking]) -> Iterator[Notice]:
    """A bare number that was most likely meant as points, or that no gap could reach."""
    if size is None or isinstance(size, Points):
        return
    if size > MOST_BARE_SHARE and any(ranking.in_points for ranking in rankings):
        said = f"{flag(option)} {size:g} means {size * 100:g} points, since a bare number is in score units."
        yield Notice(f"large_{option}", f"{said} If you meant {size:g} points, write {size:g}pt.")
    elif any(ranking.range and size >= (ranking.range[1] - ranking.range[0]) / 2 for ranking in rankings):
        yield Notice(f"large_{option}", f"{flag(option)} {size:g} is half the scale or more.")
