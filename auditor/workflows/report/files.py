"""Writing a report and its figures. All is made before anything is written, and each file lands whole or not at all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.analyses.audit.charts import charts_of
from auditor.analyses.compare.blocks import band_charts
from auditor.analyses.compare.result import Comparison
from auditor.errors import OptionError
from auditor.model.board import Board
from auditor.options.command_line import changed, command_line
from auditor.options.compare import CompareOptions
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike
from auditor.output.charts import Blank, Chart
from auditor.output.html import to_html
from auditor.output.markdown import to_markdown
from auditor.output.page import Page, Paragraph, Title, printable
from auditor.workflows.report.blocks import folded, tool, without_folders
from auditor.workflows.report.compare_pages import compare_html, compare_markdown
from auditor.workflows.report.contents import Contents, alignment_of, gather
from auditor.workflows.report.pages import audit_html, audit_markdown
from auditor.workflows.report.result import Report
from auditor_adapters.support.files import replacing

MARKDOWN, HTML = (".md", ".markdown"), (".html", ".htm")


def write_report(
    target: Any, output: PathLike, pair: Sequence[str] | None, plots: PathLike | None, options: Mapping[str, Any]
) -> Report:
    path = page_path(output)
    report = gather(target, pair, ReadOptions.of(options), Criteria.of(options))
    source = report.audit.source
    # A stored board moves on, so the command names this snapshot of it.
    pinned = f"{source.name}@{source.snapshot}" if source.kind == "stored" else target
    command = command_line("report", pinned, path.name, {"pair": pair, **changed(options, Criteria)})
    shared = replace(report, audit=without_folders(report.audit))
    markdown = path.suffix.lower() in MARKDOWN
    page = markdown_file(audit_markdown(shared), command) if markdown else html_file(*audit_html(shared), command)
    drawn = _images(plots, _audit_charts(report)) if plots is not None else {}
    write_files({**drawn, path: page})
    return Report(str(path), tuple(map(str, drawn)), report.audit)


def write_comparison(
    result: Comparison,
    board: Board,
    target: Any,
    output: PathLike | None,
    plots: PathLike | None,
    options: Mapping[str, Any],
) -> None:
    files = {} if plots is None else _images(plots, _gradients(result.charts()))
    if output is not None:
        path, settings = page_path(output), result.settings
        alignment = alignment_of(board, settings.alpha, settings.seed)
        command = command_line("compare", target, path.name, changed(options, CompareOptions))
        shared = without_folders(result), alignment and without_folders(alignment)
        if path.suffix.lower() in MARKDOWN:
            files[path] = markdown_file(compare_markdown(*shared), command)
        else:
            files[path] = html_file(*compare_html(*shared), command)
    write_files(files)


def page_path(output: PathLike) -> Path:
    """The ending also keeps a slip of the hand from writing over a table."""
    path = Path(output)
    if path.suffix.lower() not in (*MARKDOWN, *HTML):
        raise OptionError(f"A report's name ends in .html or .md, unlike {path}.")
    return path


def markdown_file(page: Page, command: str) -> bytes:
    # An indented block has no fence that a name could close.
    return f"{to_markdown(page)}\nMade by {tool()} with:\n\n    {printable(command)}\n".encode()


def html_file(title: Title, page: Page, command: str) -> bytes:
    again: Page = [folded("To make this page again", [Paragraph(command, "command", "command")])]
    return to_html(title, page + again, f"Made by {tool()}.").encode()


def _audit_charts(report: Contents) -> dict[str, Chart]:
    """All that can be drawn, by the names of their files."""
    charts: dict[str, Chart] = {}
    for number, section in enumerate(report.sections, 1):
        shown = section.shown
        name = re.sub(r"[^A-Za-z0-9_]+", "-", shown.benchmark.benchmark or "")[:60]
        prefix = f"{number}-{name}-" if len(report.sections) > 1 else ""
        own = charts_of(shown, section.mapped) | _gradients(band_charts(section.bands, shown.units, shown.footnotes))
        charts |= {prefix + kind: chart for kind, chart in own.items() if not isinstance(chart, Blank)}
    return charts


def _gradients(charts: Mapping[str, Chart]) -> dict[str, Chart]:
    return {f"gradient-{kind}": chart for kind, chart in charts.items()}


def _images(folder: PathLike, charts: Mapping[str, Chart]) -> dict[Path, bytes]:
    from auditor.output.plots import to_images

    images = {name: to_images(chart) for name, chart in charts.items()}
    return {Path(folder, f"{name}.{kind}"): image for name, own in images.items() for kind, image in own.items()}


def write_files(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
