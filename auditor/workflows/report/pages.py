"""Reports as one HTML file that loads nothing else, and as Markdown."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from auditor.analyses.audit import page as audit_page
from auditor.analyses.audit.pair_page import lens_table, pair_page
from auditor.analyses.audit.result import PairAudit
from auditor.analyses.compare.page import compare_page, compare_units
from auditor.analyses.compare.result import Comparison
from auditor.analyses.context import after_opening, column_lines, opening, own_benchmarks, run_lines, title
from auditor.analyses.judge.pages import alignment_findings, alignment_page
from auditor.analyses.judge.results import Alignment
from auditor.analyses.marks import comparison_footnotes, marked_comparison
from auditor.options.criteria import LENS_NAMES
from auditor.output import geometry
from auditor.output import numbers as figures
from auditor.output.html import to_html, typeset
from auditor.output.markdown import to_markdown
from auditor.output.page import Bullets, Heading, Lines, Page, printable
from auditor.workflows.report import contents, prose
from auditor.workflows.report.contents import Contents


def audit_html(report: Contents, command: str) -> str:
    audit = report.audit
    parts = own_benchmarks(audit)
    source = audit.source
    return _render(
        "audit.html",
        report=report,
        audit=audit,
        title=prose.shareable(title(audit)),
        opening=opening(audit.warnings).lines,
        warnings=after_opening(audit.warnings),
        parts=parts,
        lenses=audit_page.lens_blocks(audit, parts),
        reading=[prose.shareable(line) for line in column_lines(source.origins)]
        + run_lines(source.origins, source.checks),
        methods=prose.methods_paragraph(audit),
        command=command,
    )


def compare_html(result: Comparison, alignment: Alignment | None, command: str) -> str:
    result = marked_comparison(result)
    heading, first, answer, *rest = compare_page(result)
    assert isinstance(heading, Heading)
    assert isinstance(first, Bullets)
    neighbours = {(pair.a, pair.b) for pair in result.pairs if pair.rank_b == pair.rank_a + 1 or result.compared < 7}
    return _render(
        "compare.html",
        title=prose.shareable(heading.text),
        opening=first.lines,
        answer=answer,
        footnotes=comparison_footnotes(result),
        rest=[block for block in rest if block != Lines(comparison_footnotes(result))],
        bands=[band for band in result.bands if band.other is None or (band.model, band.other) in neighbours],
        units=compare_units(result),
        alignment=alignment,
        command=command,
    )


def audit_markdown(report: Contents, command: str) -> str:
    audit = report.audit
    page = pair_page(audit) if isinstance(audit, PairAudit) else audit_page.audit_page(audit)
    page[0] = Heading(prose.shareable(title(audit)))
    for section in [] if report.one_pair else report.sections:
        for card in section.cards:
            pair = card.pair
            on = f" on {pair.benchmark}" if len(report.sections) > 1 else ""
            page += [Heading(f"{pair.a} / {pair.b}{on}"), Lines(card.said.finding), Bullets(card.said.to_settle)]
            if pair.fixed_q is not None:
                page.append(lens_table(pair, audit.settings, section.benchmark.units))
    return _with_command([*page, Heading("Methods"), Lines([prose.methods_paragraph(audit)])], command)


def compare_markdown(result: Comparison, alignment: Alignment | None, command: str) -> str:
    page = compare_page(result) + (alignment_page(alignment) if alignment else [])
    return _with_command([Heading(prose.shareable(b.text)) if isinstance(b, Heading) else b for b in page], command)


def _with_command(page: Page, command: str) -> str:
    # An indented block has no fence that a name could close.
    return f"{to_markdown(page)}\nMade by {prose.tool()} with:\n\n    {printable(command)}\n"


def _render(template: str, **values: Any) -> str:
    style, script = ((files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    own = {"style": Markup(style), "script": Markup(script), "script_digest": digest, "tool": prose.tool()}
    return _templates().get_template(template).render(**values, **own)


def _blocks(page: Sequence[Any]) -> Markup:
    return Markup(to_html(list(page)))


def _typeset(words: str) -> Markup:
    return Markup(typeset(words))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"blocks": _blocks, "shareable": prose.shareable, "typeset": _typeset}
    environment.globals |= {
        "f": figures,
        "geometry": geometry,
        "contents": contents,
        "said": audit_page,
        "alignment_findings": alignment_findings,
        "LENSES": LENS_NAMES,
    }
    return environment
