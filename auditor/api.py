"""The public functions. Each imports its machinery when it is called, so that `--help` and `plan` start fast.

The records of `auditor.options` pick their own options from a function's `locals()`, and check them.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, get_args, overload

from auditor.analyses.audit.result import Audit, PairAudit, PairStream
from auditor.analyses.compare.result import Comparison
from auditor.analyses.diff.result import Diff
from auditor.analyses.early.result import Order
from auditor.analyses.judge.result import Alignment, Sheet
from auditor.analyses.plan.result import LabelPlan, Plan
from auditor.errors import OptionError
from auditor.model.claim import Claim
from auditor.options.compare import CompareOptions, Completion
from auditor.options.criteria import Criteria, DiffGate, Failure, FamilyChoice, Gate, PairsChoice, Requirement, Subject
from auditor.options.keywords import in_keywords, public
from auditor.options.read import (
    AverageOptions,
    LabelOptions,
    Missing,
    ReadOptions,
    SizeOptions,
    SourceOptions,
    VoteOptions,
)
from auditor.options.values import SHEET_ITEMS, Names, PathLike, check_pair, one_of
from auditor.output.frames import with_warnings
from auditor.workflows.report.result import Report
from auditor.workflows.site.result import Site
from auditor.workflows.store.results import Boards, DryRun, Export, Pull
from auditor.workflows.watch.results import Check, History, Removal, Schedule, Scheduler
from auditor_stats.base.choices import (
    ClusterSize,
    Correction,
    IntervalMethod,
    PairCorrection,
    PairTest,
    ScoreType,
    Selection,
)

if TYPE_CHECKING:
    import pandas as pd

    from auditor.analyses.audit.auditor import Auditor


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Target: TypeAlias = "PathLike | Sequence[PathLike] | pd.DataFrame | Mapping[Any, Any] | ArrowTable"
Progress: TypeAlias = Callable[[int, int], None] | None
READING = (LabelOptions, VoteOptions, AverageOptions, SourceOptions, SizeOptions)


@public(Subject, Criteria, ReadOptions, reading=READING)
def audit(
    target: Target,
    *,
    focus: str | None = None,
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
) -> Audit:
    """Say which ranks of a board are real.

    `target` is a DataFrame, a dict of arrays, an Arrow table, one or more files or folders, an exported snapshot,
    or the name of a stored or shipped board. With `focus`, the pairs are those of that model with every other.

    >>> result = audit("mmlu-pro", top=10)
    >>> result.summary.verdicts
    VerdictCounts(resolved=1, fragile=5, unresolved=3, too_few_items=0, depends=0)
    """
    options = locals() | reading
    read = ReadOptions.of(options)
    auditor = _auditor(target, read, Criteria.of(options))
    return auditor.audit(read) if focus is None else auditor.focus(str(focus), read)


@public(Criteria, ReadOptions, reading=READING)
def stream_pairs(
    target: Target,
    *,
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
) -> PairStream:
    """The pairs of `audit`, without holding them all.

    >>> sum(pair.verdict == "resolved" for pair in stream_pairs("mmlu-pro", top=10))
    1
    """
    options = locals() | reading
    return _auditor(target, ReadOptions.of(options), Criteria.of(options)).stream()


@public(Gate, Criteria, ReadOptions, reading=READING)
def pair(
    target: Target,
    a: str,
    b: str,
    *,
    require: Requirement | None = None,
    margin: float | str | None = None,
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
) -> PairAudit:
    """Everything about two models, in either order, and what it would take to settle which is better.

    The figures are those that `audit` gives the pair, with the whole board as the family. With `require`, the
    result's `requirement.passed` says whether the data show `a` to be better than `b`, or not worse by `margin`.

    >>> result = pair("mmlu-pro", "Qwen1.5-110B", "jamba-1.5-large")
    >>> result.call, round(result.lead, 4)
    ('too_close', -0.0026)
    """
    options = locals() | reading
    read, criteria = ReadOptions.of(options), Criteria.of(options)
    gate = Claim.of_gate(Gate.of(options), str(a), str(b), criteria.alpha)
    return _auditor(target, read, criteria, (str(a), str(b))).pair(str(a), str(b), read, gate)


@public(reading=(SourceOptions, LabelOptions))
def read(target: Target, **reading: Any) -> "pd.DataFrame":
    """The item table that an audit of `target` would use, with a row for each model, item and run.

    Its columns are `model`, `item` and `score`, and where there are any `benchmark`, `cluster`, `run` and `human`.
    Each warning of the reading is raised as an `AuditorWarning`, and kept in the frame's `attrs["warnings"]`.

    >>> read({"a": {"q1": 1, "q2": 0}, "b": {"q1": 1, "q2": 1}}).score.tolist()
    [1.0, 0.0, 1.0, 1.0]
    """
    from auditor.loading.targets import open_items

    table, notices = open_items(target, ReadOptions.of(reading))
    return with_warnings(table, notices, in_keywords)


@public(DiffGate, Criteria, ReadOptions, reading=(LabelOptions, AverageOptions, SourceOptions))
def diff(
    old: Target,
    new: Target,
    *,
    board: "Target | None" = None,
    changed: PathLike | None = None,
    output: PathLike | None = None,
    fail_if: Failure | None = None,
    require: Requirement | None = None,
    margin: float | str | None = None,
    order: PathLike | None = None,
    alpha: float = Criteria.alpha,
    lenses: Names | None = None,
    missing: Missing | None = None,
    **reading: Any,
) -> Diff:
    """Say what changed between two runs, and whether the new one may ship.

    `old` and `new` are each a DataFrame, files or folders with one model's results, or else two models of `board`.
    `changed` writes the items that changed as CSV or JSON Lines, and `output` a page that shows them side by side.
    In a test, call `.check()` on the result. With an `order`, `new` may be the batches that have been run so far,
    and the result's `early` says whether they decide `require`, or which items to run next.

    >>> diff("Meta-Llama-3-70B", "jamba-1.5-large", board="mmlu-pro").benchmarks[0].outcome
    'worse'
    """
    options = locals() | reading
    from auditor.workflows.report.diffs import make_diff

    return make_diff(old, new, board, changed, output, options)


@overload
def plan(
    p_a: float,
    p_b: float,
    rho: float | None = None,
    *,
    n: int | None = None,
    alpha: float = ...,
    power: float = ...,
    comparisons: int = 1,
) -> Plan: ...
@overload
def plan(*, labels: int, rho2: float, n: int, alpha: float = ..., power: float = ...) -> LabelPlan: ...
@public(Criteria)
def plan(
    p_a: float | None = None,
    p_b: float | None = None,
    rho: float | None = None,
    *,
    n: int | None = None,
    alpha: float = Criteria.alpha,
    power: float = Criteria.power,
    comparisons: int = 1,
    labels: int | None = None,
    rho2: float | None = None,
) -> Plan | LabelPlan:
    """The items needed to tell accuracies `p_a` and `p_b` apart, where the two scores correlate by `rho`.

    Without `rho` a typical one is assumed, and the result also has the bounds that hold for any.
    With `n`, also what that many items can detect. `comparisons` applies Bonferroni's correction.
    With `labels`, `rho2` and `n` instead: what that many human labels buy among `n` judged items.

    >>> sizes = plan(0.65, 0.60, 0.30)
    >>> sizes.n_star, sizes.connor_n_star, sizes.shortcut_n
    (1028, 1034, 515)
    """
    levels = Criteria.of({"alpha": alpha, "power": power})
    if p_a is not None and p_b is not None and (labels, rho2) == (None, None):
        from auditor.analyses.plan.sizes import plan_size

        return plan_size(p_a, p_b, rho, n=n, alpha=levels.alpha, power=levels.power, comparisons=comparisons)
    if (
        labels is not None
        and rho2 is not None
        and n is not None
        and (p_a, p_b, rho, comparisons) == (None, None, None, 1)
    ):
        from auditor.analyses.plan.sizes import plan_labels

        return plan_labels(labels, rho2, n, levels.alpha, levels.power)
    raise OptionError("To size a benchmark give --p-a and --p-b. To plan labels give --labels, --rho2 and --n.")


@public(CompareOptions, ReadOptions, reading=(SourceOptions, LabelOptions))
def compare(
    target: Target,
    *,
    output: PathLike | None = None,
    plots: PathLike | None = None,
    by: str | None = None,
    pareto: str | None = None,
    pareto_lower_is_better: bool = False,
    pareto_range: tuple[float, float] | None = None,
    unpaired: bool = False,
    missing: Completion | None = None,
    score_type: ScoreType | None = None,
    interval: IntervalMethod | None = None,
    test: PairTest | None = None,
    correction: PairCorrection | None = None,
    p_values: bool = CompareOptions.p_values,
    top: int = CompareOptions.top,
    pairs: PairsChoice | None = None,
    alpha: float = CompareOptions.alpha,
    guard: bool = CompareOptions.guard,
    seed: int = CompareOptions.seed,
    **reading: Any,
) -> Comparison:
    """Compare a few models with methods that hold on few items. The result says which were chosen, and why.

    With `human`, a column of labels on a random few items, or `labels`, a filled-in sheet, the scores are a
    judge's and every figure is corrected for its bias. `output` also writes a page, and `plots` its figures.
    """
    options = locals() | reading
    from auditor.analyses.compare.comparison import compare_models
    from auditor.loading.targets import open_board

    read, choices = ReadOptions.of(options), CompareOptions.of(options)
    choices.check_against(read)
    board = open_board(target, read, by_item=True)
    result = compare_models(board, read, choices)
    if output is not None or plots is not None:
        from auditor.workflows.report.files import write_comparison

        write_comparison(result, board, target, output, plots, options)
    return result


@public(CompareOptions, ReadOptions, reading=(SourceOptions, LabelOptions))
def judge_alignment(
    target: Target,
    *,
    by: str | None = None,
    check: Names = (),
    selection: Selection | None = None,
    score_type: ScoreType | None = None,
    alpha: float = CompareOptions.alpha,
    seed: int = CompareOptions.seed,
    **reading: Any,
) -> Alignment:
    """How well a judge follows the labels in `human` or `labels`: agreement, bias, and what the labels are worth."""
    options = locals() | reading
    from auditor.analyses.judge.agreement import align_judge
    from auditor.loading.targets import open_board

    read, choices = ReadOptions.of(options), CompareOptions.of(options)
    if not read.judged:
        raise OptionError("Name the column of human labels with --human, or a filled-in sheet with --labels.")
    return align_judge(open_board(target, read, by_item=True), choices)


@public(Criteria, ReadOptions, reading=(SourceOptions, LabelOptions), but=["n"])
def label(
    target: Target,
    output: PathLike = "labels.csv",
    *,
    n: int = SHEET_ITEMS,
    show: Names = (),
    seed: int = Criteria.seed,
    by: str | None = None,
    **reading: Any,
) -> Sheet:
    """Write a sheet of `n` random items, with a row for each model, for people to label.

    It has the question and the answer, or the columns in `show`, and neither the model nor the judge's score.
    Read it back with `labels=`. With `rounds` it is the first round of that plan, and with the plan's earlier sheets
    as `labels` it is the next.
    """
    options = locals() | reading
    from auditor.analyses.judge.sheet import make_sheet

    # Here alone, a plan comes before any label.
    totals, read = LabelOptions.of(options).rounds, ReadOptions.of(options | {"rounds": None, "n": None})
    return make_sheet(target, output, n, totals, Criteria.of(options).seed, read)


@public(Criteria, ReadOptions, reading=(SourceOptions,))
def order(
    baseline: Target,
    output: PathLike = "order.csv",
    *,
    seed: int = Criteria.seed,
    first: int | None = None,
    missing: Missing | None = None,
    **reading: Any,
) -> Order:
    """Write the items of a baseline in a random order, in which a new model can be run and stopped early.

    With `first`, that many items are also written beside it as a batch, in the forms that harnesses take.
    Decide with `diff(..., order=output)`. An order that exists is never overwritten.
    """
    options = locals() | reading
    from auditor.analyses.early.issue import issue_order

    return issue_order(baseline, Path(output), Criteria.of(options).seed, first, ReadOptions.of(options))


@overload
def pull(
    source: Target,
    name: str,
    *,
    dry_run: Literal[False] = False,
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> Pull: ...
@overload
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: Literal[True],
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> DryRun: ...
@public(ReadOptions, reading=READING)
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: bool = False,
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> Pull | DryRun:
    """Store a source's item scores as a new snapshot of the board `name`.

    `source` is a DataFrame, files, folders, a URL, or a name such as 'oll-v1' or 'hf:OWNER/NAME'. `range`,
    `average`, `lower_is_better` and `chance` become the board's defaults. `progress` is called with the bytes
    downloaded and the bytes due. A `dry_run` lists the files, and neither fetches a large one nor stores.
    """
    options = locals() | reading
    from auditor.workflows.store import pull as pulling

    if dry_run:
        return pulling.dry_run(source, name, ReadOptions.of(options))
    return pulling.pull_board(source, name, ReadOptions.of(options), progress)


@public(ReadOptions)
def boards(*, db: PathLike | None = None) -> Boards:
    """List the stored boards, the shipped ones and the sources."""
    from auditor.workflows.store.catalogue import list_boards

    return list_boards(db)


@public(ReadOptions, reading=(VoteOptions, AverageOptions, SourceOptions, SizeOptions))
def export(
    target: Target,
    output: PathLike,
    *,
    title: str | None = None,
    credit: str | None = None,
    cluster_noun: str | None = None,
    missing: Missing | None = None,
    **reading: Any,
) -> Export:
    """Write a board as a small file of sums, which audits like the board but holds no item table.

    Audits of the file show `title` and `credit`, and call its clusters by the plural `cluster_noun`.
    """
    options = locals() | reading
    from auditor.loading.targets import open_board
    from auditor.workflows.store.export import export_board

    board = open_board(target, ReadOptions.of(options), or_votes=True)
    return export_board(board.described(title, credit, cluster_noun), Path(output))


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


@public(Criteria, ReadOptions)
def history(
    name: str,
    *,
    pair: tuple[str, str] | None = None,
    benchmark: Names = (),
    alpha: float = Criteria.alpha,
    power: float = Criteria.power,
    missing: Missing | None = None,
    db: PathLike | None = None,
) -> History:
    """List a stored board's snapshots. With `pair`, also the first model's lead over the second in each."""
    options = locals()
    from auditor.workflows.watch.history import board_history

    check_pair(pair)
    return board_history(name, pair, ReadOptions.of(options), Criteria.of(options))


@public(ReadOptions)
def remove(name: str, *, db: PathLike | None = None) -> Removal:
    """Delete a stored board and all its snapshots. Unlike the command, this does not ask."""
    from auditor.workflows.watch.history import remove_board

    return remove_board(name, db)


@public(ReadOptions)
def check(watchlist: PathLike, *, strict: bool = False, db: PathLike | None = None, progress: Progress = None) -> Check:
    """Pull and audit each board of a watchlist, say what changed since its last check, and decide its claims.

    A board that fails has its `error` in the result, and does not stop the others. Changes are also posted to the
    webhook in the environment variable AUDITOR_WEBHOOK_URL.
    """
    from auditor.workflows.watch.check import check_watchlist

    return check_watchlist(watchlist, db, strict=strict, progress=progress)


@public(ReadOptions)
def schedule(
    watchlist: PathLike,
    scheduler: Scheduler,
    *,
    every: str = "1d",
    output: PathLike | None = None,
    install: str | None = None,
    strict: bool = False,
    db: PathLike | None = None,
    site: PathLike | None = None,
) -> Schedule:
    """Make an entry for cron, systemd or GitHub Actions that checks a watchlist; with `output`, in that folder.

    With `site`, each check also rebuilds the site in that folder, and on GitHub publishes it to Pages.
    """
    from auditor.workflows.watch.schedule import make_schedule, write_schedule

    chosen = one_of("for", scheduler, get_args(Scheduler))
    entry = make_schedule(watchlist, every, chosen, db, install, strict=strict, site=site)
    if output is not None:
        write_schedule(entry, output)
    return entry


def _auditor(target: Target, reading: ReadOptions, criteria: Criteria, pair: Sequence[str] = ()) -> "Auditor":
    from auditor.loading.labels import without_unlabelled
    from auditor.loading.targets import open_board

    board = open_board(target, reading, or_votes=True)
    # Only now, since the command line loads SciPy while the board is read.
    from auditor.analyses.audit.auditor import Auditor

    return Auditor(without_unlabelled(board, pair) if pair else board, criteria)
