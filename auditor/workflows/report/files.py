"""Writing a report and its figures. All is made before anything is written, and each file lands whole or not at all."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auditor.analyses.compare.page import compare_units
from auditor.analyses.compare.records import Band
from auditor.analyses.compare.result import Comparison
from auditor.analyses.marks import comparison_footnotes, marked_comparison
from auditor.errors import OptionError
from auditor.model.board import Board
from auditor.options.command_line import changed, command_line
from auditor.options.compare import CompareOptions
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike
from auditor.output.geometry import Curve
from auditor.output.numbers import Units
from auditor.workflows.report import pages
from auditor.workflows.report.contents import Contents, marked_contents
from auditor.workflows.report.prose import without_folders
from auditor.workflows.report.result import Report
from auditor.workflows.report.sections import alignment_of, gather
from auditor_adapters.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    render = pages.audit_markdown if path.suffix.lower() in MARKDOWN else pages.audit_html
    shown = marked_contents(report)
    page = render(replace(shown, audit=without_folders(shown.audit)), command)
    drawn = _images(plots, _audit_figures(shown)) if plots is not None else {}
    _write({**drawn, path: page.encode()})
    return Report(str(path), tuple(map(str, drawn)), report.audit)


def write_comparison(
    result: Comparison,
    board: Board,
    target: Any,
    output: PathLike | None,
    plots: PathLike | None,
    options: Mapping[str, Any],
) -> None:
    figures = _gradients(marked_comparison(result).bands, compare_units(result), comparison_footnotes(result))
    files = {} if plots is None else _images(plots, figures)
    if output is not None:
        path, settings = page_path(output), result.settings
        alignment = alignment_of(board, settings.alpha, settings.seed)
        render = pages.compare_markdown if path.suffix.lower() in MARKDOWN else pages.compare_html
        command = command_line("compare", target, path.name, changed(options, CompareOptions))
        files[path] = render(without_folders(result), alignment and without_folders(alignment), command).encode()
    _write(files)


def page_path(output: PathLike) -> Path:
    """The ending also keeps a slip of the hand from writing over a table."""
    path = Path(output)
    if path.suffix.lower() not in (*MARKDOWN, *HTML):
        raise OptionError(f"A report's name ends in .html or .md, unlike {path}.")
    return path


def _audit_figures(report: Contents) -> Iterator[tuple[str, "Figure"]]:
    from auditor.output import plots

    settings = report.audit.settings
    for number, section in enumerate(report.sections, 1):
        name = re.sub(r"[^A-Za-z0-9_]+", "-", section.benchmark.benchmark or "")[:60]
        prefix = f"{number}-{name}-" if len(report.sections) > 1 else ""
        units, notes = section.benchmark.units, section.footnotes
        yield f"{prefix}leaderboard", plots.footnoted(plots.leaderboard(section.models, units, settings.alpha), notes)
        yield f"{prefix}gaps", plots.footnoted(plots.gaps(section.pairs, units, settings.alpha), notes)
        yield f"{prefix}map", plots.footnoted(plots.resolution_map(section.models, section.mapped), notes)
        if Curve.of(section.pairs):
            yield f"{prefix}curve", plots.resolution_curve(section.pairs, units, settings.power)
        if section.bands:
            yield from _gradients(section.bands, units, notes, prefix)


def _gradients(
    bands: Sequence[Band], units: Units, notes: Sequence[str], prefix: str = ""
) -> Iterator[tuple[str, "Figure"]]:
    from auditor.output import plots

    yield f"{prefix}gradient-scores", plots.footnoted(plots.gradient(bands, units, pairs=False), notes)
    yield f"{prefix}gradient-gaps", plots.footnoted(plots.gradient(bands, units, pairs=True), notes)


def _images(folder: PathLike, figures: Iterator[tuple[str, "Figure"]]) -> dict[Path, bytes]:
    images = {}
    for name, figure in figures:
        for kind in ("svg", "png"):
            image = io.BytesIO()
            with warnings.catch_warnings():
                # One warning for each letter that the font lacks would bury the output. The docs give the limit.
                warnings.filterwarnings("ignore", "Glyph .* missing from")
                figure.savefig(image, format=kind, dpi=300, metadata={"Date": None} if kind == "svg" else None)
            images[Path(folder, f"{name}.{kind}")] = image.getvalue()
    return images


def _write(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
