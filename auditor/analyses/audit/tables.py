"""The tables of statistics, which --details shows."""

from collections.abc import Sequence

from auditor.analyses.answer.tables import could_be
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import BenchmarkResult, ClusterGap, ModelResult, PairResult, Settings, Summary
from auditor.analyses.audit.sentences import by_gap, lens_facts, sensitivity
from auditor.analyses.audit.shortfall import needed_text
from auditor.analyses.compare.records import ComparedModel
from auditor.model.source import OVERALL
from auditor.output.numbers import ABSENT, Units, interval_name, q_text
from auditor.output.page import Cell, Lines, Page, Table
from auditor.output.spans import Versus
from auditor.rankings.lenses import ANYTIME, LENSES, Lens
from auditor_adapters.support.names import count

MOST_CLUSTERS = 20


def model_table(shown: Leaderboard) -> Table:
    models, units = shown.models, shown.units
    columns = {
        "rank": list(map(shown.standing.rank_text, models)),
        "model": [m.model for m in models],
        shown.benchmark.words.score if models[0].raw_score is None else "corrected": [
            units.around(m.ci_low, m.ci_high).score(m.score) for m in models
        ],
        "rescaled": [units.score(m.displayed_score) for m in models],
    }
    columns |= uncertainty_columns(models, units, shown.settings.alpha)
    columns["runs"] = [", ".join(map(units.score, m.run_scores or ())) or ABSENT for m in models]
    return Table.of(columns, wrapped=["model", "runs"])


def uncertainty_columns(
    models: Sequence[ModelResult | ComparedModel], units: Units, alpha: float
) -> dict[str, list[str]]:
    """What follows the scores in a table of models, a comparison's too."""
    return {
        interval_name(alpha): units.score_intervals([(m.ci_low, m.ci_high) for m in models]),
        "could be": list(map(could_be, models)),
        "judge alone": [
            ABSENT if m.raw_score is None else f"{units.score(m.raw_score)} ({m.raw_rank})" for m in models
        ],
    }


def gap_figures(pair: PairResult, shown: Leaderboard) -> dict[str, str]:
    """A pair's cells in a table of gaps, by their headers."""
    return {"gap": shown.units.gap(pair.gap)} | shown.account.figures(pair, shown.benchmark, shown.settings)


def pair_table(shown: Leaderboard) -> Table:
    rows: list[Sequence[Cell]] = [
        (f"{p.rank_a}-{p.rank_b}", Versus(p.a, p.b), *gap_figures(p, shown).values(), shown.verdict_text(p))
        for p in shown.pairs
    ]
    figures = gap_figures(shown.pairs[0], shown)
    return Table(["ranks", "pair", *figures, "verdict"], f"lw{'r' * len(figures)}w", rows)


def lens_counts(
    summary: Summary, parts: Sequence[BenchmarkResult], pairs: Sequence[PairResult], settings: Settings
) -> Page:
    """How many gaps each lens leaves unresolved, and how that goes with their size and with the clusters."""
    if summary.unresolved.fixed is None:
        return []
    nouns = {part.cluster_noun for part in parts if part.clusters > 1}
    facts = lens_facts(parts[0], settings) | {"noun": nouns.pop() if len(nouns) == 1 else "clusters"}
    rows = []
    for lens in LENSES:
        if (unresolved := summary.unresolved.under(lens)) is None:
            if reason := _why_absent(lens, parts[0]):
                rows.append((lens.name, ABSENT, f"does not apply: {reason.format(**facts)}"))
        else:
            applies = sum(lens.applies(pair) for pair in pairs if pair.benchmark != OVERALL)
            aside = " (not in the verdict)" if settings.lenses and lens.name not in settings.lenses else ""
            rows.append((lens.name, f"{unresolved:,} of {applies:,}", lens.words.assumes.format(**facts) + aside))
    lines = [*by_gap(summary, parts), *sensitivity(parts)]
    header = ["lens", parts[0].words.qualified.format(figure="unresolved"), "assumes"]
    return [Table(header, "lrw", rows), Lines(lines)]


def _why_absent(lens: Lens, benchmark: BenchmarkResult) -> str:
    if lens is ANYTIME and benchmark.words.no_anytime:
        return benchmark.words.no_anytime
    reason = (benchmark.judged and lens.words.absent_if_judged) or lens.words.absent
    return reason and (benchmark.words.no_lens or reason)


def lens_table(pair: PairResult, shown: Leaderboard) -> Table:
    rows = [
        (
            lens.name,
            ABSENT if found.q is None else needed_text(pair, found.n_star, shown.settings),
            q_text(found.q),
            lens.words.evidence(found.evidence),
            shown.units.interval(found.low, found.high),
            "yes" if found.resolved else "no",
        )
        for lens in LENSES
        if (found := lens.of(pair))
    ]
    header = [
        "lens",
        f"{shown.benchmark.words.items} needed",
        "q",
        "evidence",
        interval_name(shown.settings.alpha),
        "resolved",
    ]
    return Table(header, "lrrlrl", rows)


def largest_clusters(gaps: Sequence[ClusterGap]) -> list[ClusterGap]:
    """In the order of their gaps."""
    return sorted(sorted(gaps, key=lambda entry: -entry.n)[:MOST_CLUSTERS], key=lambda entry: -entry.gap)


def cluster_table(gaps: Sequence[ClusterGap], shown: Leaderboard, units: Units) -> Page:
    if len(gaps) < 2:
        return []
    rows = [(entry.cluster, f"{entry.n:,}", units.gap(entry.gap)) for entry in largest_clusters(gaps)]
    rest = len(gaps) - len(rows)
    more = [f"--format json also has the {count(rest, 'smaller one')}."] if rest else []
    return [Table([shown.benchmark.cluster_noun, shown.benchmark.words.items, "gap"], "wrr", rows), Lines(more)]
