"""One pair for people."""

from collections.abc import Iterator, Sequence

from auditor.analyses.audit.page import model_table, section_title
from auditor.analyses.audit.records import BenchmarkResult, ClusterGap, PairResult, Settings
from auditor.analyses.audit.result import PairAudit
from auditor.analyses.context import after_opening, closing, method_line, opening, own_benchmarks, title
from auditor.analyses.marks import marked_audit
from auditor.options.criteria import LENS_NAMES
from auditor.output.numbers import Units, p_text, percent, q_text, significant, size_text
from auditor.output.page import Bullets, Heading, Lines, Page, Table
from auditor_adapters.support.names import count

MOST_CLUSTERS = 20


def pair_page(audit: PairAudit) -> Page:
    audit = marked_audit(audit)
    parts = own_benchmarks(audit)
    page: Page = [Heading(title(audit)), opening(audit.warnings)]
    if gate := audit.requirement:
        passed = (
            "The gate is passed."
            if gate.status == "supported"
            else "The gate is not passed: the data must show the claim."
        )
        page += [Lines([passed, gate.sentence])]
    for benchmark, pair, said in zip(audit.benchmarks, audit.pairs, audit.explanations, strict=True):
        units = benchmark.units
        if len(parts) > 1:
            page.append(Heading(section_title(benchmark, len(parts))))
        page += [
            Lines(said.finding),
            Heading("What it takes" if pair.verdict == "resolved" else "What it would take to settle it"),
            Bullets(said.to_settle),
            model_table([m for m in audit.models if m.benchmark == pair.benchmark], audit.settings, units),
        ]
        if pair.verdict != "too_few_items":
            page += [lens_table(pair, audit.settings, units), Lines(list(_details(pair, audit.settings, units)))]
        page += _clusters([gap for gap in audit.clusters if gap.benchmark == pair.benchmark], benchmark, units)
    return [*page, *closing(audit.source, after_opening(audit.warnings), [method_line(audit, parts)])]


def lens_table(pair: PairResult, settings: Settings, units: Units) -> Table:
    evidence = {
        "fixed": (p_text(pair.p_value, "p"), units.interval(pair.ci_low, pair.ci_high)),
        "multiplicity": (p_text(pair.p_adjusted, "p"), units.interval(None, None)),
        "cluster": (p_text(pair.cluster_p_value, "p"), units.interval(pair.cluster_ci_low, pair.cluster_ci_high)),
        "anytime": (f"log e = {pair.log_e or 0:.1f}", units.interval(pair.anytime_low, pair.anytime_high)),
    }
    rows = [
        (
            lens,
            size_text(getattr(pair, f"{lens}_n_star")),
            q_text(q),
            *evidence[lens],
            "yes" if getattr(pair, f"{lens}_resolved") else "no",
        )
        for lens in LENS_NAMES
        if (q := getattr(pair, f"{lens}_q")) is not None
    ]
    header = ["lens", "items needed", "q", "evidence", f"{percent(1 - settings.alpha)} interval", "resolved"]
    return Table(header, "lrrlrl", rows)


def _details(pair: PairResult, settings: Settings, units: Units) -> Iterator[str]:
    if pair.only_a is not None:
        yield f"Items that only one wins: {pair.only_a:,} for {pair.a}, {pair.only_b:,} for {pair.b}."
    if pair.rho is not None:
        yield f"Their scores correlate by {pair.rho:z.2f}."
    if pair.mde is not None:
        yield f"These items can detect a gap of {units.amount(pair.mde, 2)}."
    interval = f"{percent(1 - settings.alpha)} interval of {q_text(pair.fixed_q_low)} to {q_text(pair.fixed_q_high)}"
    yield f"The fixed q has a {interval}."
    if pair.design_effect is not None:
        icc = "" if pair.icc is None else f", from an ICC of {significant(pair.icc, 2)}"
        yield f"The design effect is {significant(pair.design_effect, 3)}{icc}."


def _clusters(gaps: Sequence[ClusterGap], benchmark: BenchmarkResult, units: Units) -> Page:
    if len(gaps) < 2:
        return []
    largest = sorted(gaps, key=lambda entry: -entry.n)[:MOST_CLUSTERS]
    rows = [(x.cluster, f"{x.n:,}", units.gap(x.gap)) for x in sorted(largest, key=lambda entry: -entry.gap)]
    rest = len(gaps) - len(largest)
    more = [f"--format json also has the {count(rest, 'smaller one')}."] if rest else []
    return [Table([benchmark.cluster_noun, "items", "gap"], "wrr", rows), Lines(more)]
