"""The blocks and sentences that only a report has. It is for sharing, so they name no folder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import PurePath
from typing import TypeVar
from urllib.parse import urlencode

from auditor.analyses.answer.key import SIGNS, label
from auditor.analyses.answer.metrics import metric_lines
from auditor.analyses.answer.standing import Lead, Placed, Standing
from auditor.analyses.answer.tables import WARNED
from auditor.analyses.audit.named_tests import TESTS
from auditor.analyses.audit.records import BenchmarkResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.audit.sentences import lens_facts, own_benchmarks
from auditor.analyses.compare.blocks import band_charts
from auditor.analyses.compare.records import Band
from auditor.analyses.compare.result import Comparison
from auditor.analyses.diff.result import Diff
from auditor.analyses.judge.result import Alignment
from auditor.analyses.marks import MARK
from auditor.analyses.provenance import opening
from auditor.options.command_line import without_folder
from auditor.output.charts import Bands
from auditor.output.numbers import Units, percent
from auditor.output.page import Group, Heading, Page, Paragraph, printable, warnings
from auditor.output.spans import Span, with_terms
from auditor.rankings.lenses import FURTHER_LENSES
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import listing

Sourced = TypeVar("Sourced", Audit, Comparison, Alignment, Diff)


def note(*templates: str, **values: object) -> Paragraph:
    """Of sentences, without those that are empty."""
    return Paragraph(with_terms(" ".join(filter(None, templates)), **values), "note")


def folded(heading: str, blocks: Page, anchor: str = "") -> Group:
    return Group("folded", blocks, heading, anchor=anchor)


def badge(standing: Standing, lead: Lead) -> Span:
    return Span(Span(SIGNS[lead.call], style="sign"), f" {label(standing, lead)}", style="verdict", key=lead.call)


def unmarked(model: Placed) -> str:
    return model.model.removesuffix(f" {MARK}") if model.far_from_published else model.model


def address(standing: Standing, *ranks: int) -> str:
    """Of one model or two, after a link's #. It has their names, so that it still holds in a later report."""
    names = {key: unmarked(standing.every_model[rank - 1]) for key, rank in zip("ab", ranks, strict=False)}
    names |= {"on": standing.name} if standing.name else {}
    return urlencode({key: printable(name) for key, name in names.items()}, safe="/")


def cautions(notices: Sequence[Notice]) -> Page:
    return [Paragraph(Span(shareable(str(line)), style="prose"), "caution") for line in opening(notices).lines]


def answer_block(sentences: Sequence[str]) -> Group:
    return Group("answer", [Paragraph(sentence) for sentence in sentences])


def warning_blocks(notices: Sequence[Notice]) -> Page:
    """The mark on a row links to them."""
    lines = [Span(f"{WARNED} {shareable(str(line))}", style="prose") for line in warnings(notices).lines]
    return [Group("warnings", [Paragraph(line, "note") for line in lines], anchor="warnings")] if lines else []


def band_blocks(heading: str, bands: Sequence[Band], units: Units, *, simultaneous: bool = False) -> Page:
    if not (charts := [chart for chart in band_charts(bands, units).values() if isinstance(chart, Bands)]):
        return []
    said = (
        "Each estimate has four nested intervals: the innermost band holds the true value with 68% confidence, "
        "then 90%, 95% and 99%."
    )
    if charts[0].judged:
        said += " The upper band, with a dot, is [corrected] by the human labels."
        said += " The lower one, with a stroke, is the [judge alone]."
    if simultaneous:
        said += " The bands of the gaps hold for all pairs at once."
    return [Heading(heading), note(said), *charts]


def alignment_blocks(alignment: Alignment | None) -> Page:
    terms = note(
        "ρ² is the share of the labels' variation that the judge predicts. The judge's bias misleads only where it "
        "differs between models."
    )
    return [folded("How well the judge follows the labels", [terms, *alignment.findings()])] if alignment else []


def tool() -> str:
    return f"leaderboard-auditor {version('leaderboard-auditor')}"


def shareable(name: str) -> str:
    """A page is for sharing, so it does not say where on the disk a file lay."""
    return " ".join(map(without_folder, name.split(" ")))


def without_folders(result: Sourced) -> Sourced:
    """Take out the folders that the result's files lay in. Unlike `shareable` alone, this finds those with spaces."""
    source = result.source
    files = [path for origin in source.origins if (path := PurePath(origin.file)).is_absolute()]
    folders = {f"{folder.as_posix()}/" for file in files for folder in file.parents[:-1]}
    longest_first = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
    folder = re.compile(rf"(?<![\w/])(?:{longest_first})(?=[^\s,])")
    origins = tuple(replace(origin, file=folder.sub("", origin.file)) for origin in source.origins)
    name, title = shareable(folder.sub("", source.name)), source.title and shareable(source.title)
    return replace(
        result,
        source=replace(source, name=name, title=title, origins=origins),
        labelling=result.labelling and replace(result.labelling, command=None),
        warnings=tuple(replace(notice, message=folder.sub("", notice.message)) for notice in result.warnings),
    )


def _ratings(part: BenchmarkResult) -> str:
    if part.ties is None:
        return ""
    ties = "counting a tie as half a win" if part.ties == "half" else "leaving out ties"
    held = listing(own.name for own in part.coefficients if own.held)
    return f"Ratings are an unpenalised Bradley-Terry fit, {ties}{held and f' and holding {held} equal'}. "


def methods_paragraph(audit: Audit) -> str:
    settings, parts = audit.settings, own_benchmarks(audit.benchmarks)
    words = parts[0].words
    clusters = max(pair.clusters or 0 for pair in audit.pairs)
    further = listing(
        lens.words.condition.format(**lens_facts(parts[0], settings))
        for lens in FURTHER_LENSES
        if audit.summary.unresolved.under(lens) is not None and lens.counts(settings.lenses, clusters)
    )
    items = {
        "pairwise": "the items that both had",
        "common": "the items that all models had",
        "wrong": "all items, a missing one counting as wrong",
    }
    basis = words.basis or items[settings.missing]
    sentences = [
        f"We audited the ranking with {tool()}, following the resolution diagnostics of Kotawala (arXiv 2605.30315).",
        f"{_ratings(parts[0])}Each pair of models was compared on {basis}, "
        f"by {listing(sorted({TESTS[p.test].full for p in parts}), last='or')}.",
        words.test_method,
        *metric_lines(parts),
        "A score is the unweighted mean of its clusters' means." if settings.average == "macro" else "",
        f"We computed the number of {words.items} N* at which the observed gap would be detected with "
        f"{percent(settings.power)} power at a two-sided level of {settings.alpha:g}.",
        f"A gap is called resolved if the {words.whole} has at least N* {words.items}"
        + (f", also {further}; it is fragile if that holds only for the single test." if further else "."),
        "The overall ranking allows for many pairs only." if len(parts) < len(audit.benchmarks) else "",
        "Human labels came in planned rounds, over which α was spent by Lan and DeMets's method."
        if settings.round_level
        else "",
        "A lead is called real if it is significant after the correction for many pairs and there are enough "
        f"{parts[0].words.items} for it at the corrected level, narrow if only the first holds, and otherwise too "
        "close to call.",
        "A real lead that does not hold over clusters or whole runs is called real only for these."
        if any(pair.call == "real_here" for pair in audit.pairs)
        else "",
        words.call_method,
        "Rank intervals come from Holm's procedure over all pairs. An unresolved gap is no evidence of equality.",
    ]
    return " ".join(filter(None, sentences))
