"""Pages to share."""

from collections.abc import Sequence
from typing import Any

from auditor.api.arguments import READING, Target
from auditor.options.criteria import Criteria, FamilyChoice, PairsChoice
from auditor.options.keywords import public
from auditor.options.read import Missing, ReadOptions
from auditor.options.values import Names, PathLike, check_pair
from auditor.workflows.report.result import Report
from auditor.workflows.site.result import Site
from auditor_stats.base.choices import ClusterSize, Correction


@public(Criteria, ReadOptions, reading=READING)
def report(
    target: Target,
    output: PathLike = "audit.html",
    *,
    pair: tuple[str, str] | None = None,
    plots: PathLike | None = None,
    top: int = Criteria.top,
    pairs: PairsChoice = Criteria.pairs,
    alpha: float = Criteria.alpha,
    power: float = Criteria.power,
    correction: Correction = Criteria.correction,
    family: FamilyChoice = Criteria.family,
    lenses: Names | None = None,
    cluster_size: ClusterSize = Criteria.cluster_size,
    min_gap: float | str | None = None,
    missing: Missing | None = None,
    seed: int = Criteria.seed,
    guard: bool = Criteria.guard,
    **reading: Any,
) -> Report:
    """Write a board's audit as one HTML page that loads nothing else, or as Markdown if `output` ends in .md.

    With `pair` it is that pair's page. `plots` is a folder for the figures, as SVG and PNG.
    """
    options = locals() | reading
    from auditor.workflows.report.files import write_report

    check_pair(pair)
    return write_report(target, output, pair, plots, options)


@public(Criteria, ReadOptions, reading=READING)
def site(
    targets: "Target | Sequence[Target]" = (),
    output: PathLike = "site",
    *,
    strict: bool = False,
    top: int = Criteria.top,
    alpha: float = Criteria.alpha,
    power: float = Criteria.power,
    correction: Correction = Criteria.correction,
    lenses: Names | None = None,
    cluster_size: ClusterSize = Criteria.cluster_size,
    min_gap: float | str | None = None,
    missing: Missing | None = None,
    seed: int = Criteria.seed,
    guard: bool = Criteria.guard,
    **reading: Any,
) -> Site:
    """Write several boards as a static site: an index, and for each its report, its data and a badge.

    Each of `targets` is one board, and with none they are the shipped boards. A watchlist in their place is checked
    first, as by `check`. The folder `output` is replaced whole, and keeps every file that no site wrote.
    """
    options = locals() | reading
    from auditor.workflows.site.build import build_site

    return build_site(targets, output, strict, options)
