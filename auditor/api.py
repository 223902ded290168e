"""The public functions. Each imports its machinery when it is called, so that `--help` and `plan` start fast."""

from collections.abc import Callable, Sequence
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING, Literal, TypeAlias, Unpack, get_args, overload

from auditor.analyses.audit.result import Audit, PairAudit, PairStream
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.results import Alignment, Sheet
from auditor.analyses.plan.result import LabelPlan, Plan
from auditor.errors import OptionError, translated
from auditor.model.claim import required_claim
from auditor.options.compare import AlignmentKeywords, CompareKeywords, CompareOptions, SheetKeywords
from auditor.options.criteria import Criteria
from auditor.options.keywords import (
    AuditKeywords,
    ExportKeywords,
    GateKeywords,
    HistoryKeywords,
    PullKeywords,
    refuse_unknown,
)
from auditor.options.read import ReadOptions
from auditor.options.values import Names, PathLike, check_pair, listed, one_of
from auditor.workflows.report.result import Report
from auditor.workflows.store.results import Boards, DryRun, Export, Pull
from auditor.workflows.watch.results import Check, History, Removal, Schedule, Scheduler

if TYPE_CHECKING:
    import pandas as pd

    from auditor.model.board import Board

Target: TypeAlias = "PathLike | Sequence[PathLike] | pd.DataFrame"
Progress: TypeAlias = Callable[[int, int], None] | None


def audit(target: Target, **options: Unpack[AuditKeywords]) -> Audit:
    """Say which ranks of a board are real.

    `target` is a DataFrame, one or more files or folders, an exported snapshot, or the name of a stored or
    shipped board. The options are those of `auditor audit`.

    >>> result = audit("mmlu-pro", top=10)
    >>> result.summary.verdicts
    VerdictCounts(resolved=1, fragile=5, unresolved=3, too_few_items=0)
    """
    refuse_unknown(options, AuditKeywords)
    reading, criteria = ReadOptions.of(options), Criteria.of(options)
    board = _open_for_audit(target, reading)
    from auditor.analyses.audit.auditor import Auditor

    with translated():
        return Auditor(board, criteria).audit(reading)


def stream_pairs(target: Target, **options: Unpack[AuditKeywords]) -> PairStream:
    """The pairs of `audit`, without holding them all.

    >>> sum(pair.verdict == "resolved" for pair in stream_pairs("mmlu-pro", top=10))
    1
    """
    refuse_unknown(options, AuditKeywords)
    reading, criteria = ReadOptions.of(options), Criteria.of(options)
    board = _open_for_audit(target, reading)
    from auditor.analyses.audit.auditor import Auditor

    with translated():
        return Auditor(board, criteria).stream()


def pair(target: Target, a: str, b: str, **options: Unpack[GateKeywords]) -> PairAudit:
    """Everything about two models, in either order, and what it would take to settle which is better.

    The figures are those that `audit` gives the pair, with the whole board as the family. With `require`, the
    result's `requirement` says whether the data show `a` to be better than `b`, or not worse by `margin`.

    >>> pair("mmlu-pro", "jamba-1.5-large", "Qwen1.5-110B").pairs[0].fixed_n_star
    347181
    """
    refuse_unknown(options, GateKeywords)
    reading, criteria = ReadOptions.of(options), Criteria.of(options)
    gate = required_claim(str(a), str(b), options, criteria.alpha)
    board = _open_for_audit(target, reading)
    from auditor.analyses.audit.auditor import Auditor

    with translated():
        return Auditor(board, criteria).pair(str(a), str(b), reading, gate)


@overload
def plan(
    p_a: float,
    p_b: float,
    rho: float,
    *,
    n: int | None = None,
    alpha: float = ...,
    power: float = ...,
    comparisons: int = 1,
) -> Plan: ...
@overload
def plan(*, labels: int, rho2: float, n: int, alpha: float = ..., power: float = ...) -> LabelPlan: ...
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

    With `n`, also what that many items can detect. `comparisons` applies Bonferroni's correction.
    With `labels`, `rho2` and `n` instead: what that many human labels buy among `n` judged items.

    >>> sizes = plan(0.65, 0.60, 0.30)
    >>> sizes.n_star, sizes.connor_n_star, sizes.shortcut_n
    (1028, 1034, 515)
    """
    if p_a is not None and p_b is not None and rho is not None and (labels, rho2) == (None, None):
        from auditor.analyses.plan.sizes import plan_size

        return plan_size(p_a, p_b, rho, n=n, alpha=alpha, power=power, comparisons=comparisons)
    if (
        labels is not None
        and rho2 is not None
        and n is not None
        and (p_a, p_b, rho, comparisons) == (None, None, None, 1)
    ):
        from auditor.analyses.plan.labels import plan_labels

        return plan_labels(labels, rho2, n, alpha, power)
    raise OptionError("To size a benchmark give --p-a, --p-b and --rho. To plan labels give --labels, --rho2 and --n.")


def compare(
    target: Target, *, output: PathLike | None = None, plots: PathLike | None = None, **options: Unpack[CompareKeywords]
) -> Comparison:
    """Compare a few models with methods that hold on few items. The result says which were chosen, and why.

    With `human`, a column of labels on a random few items, or `labels`, a filled-in sheet, the scores are a
    judge's and every figure is corrected for its bias. The options are those of `auditor compare`: `output`
    also writes a page, and `plots` its figures.
    """
    from auditor.analyses.compare.comparison import compare_models
    from auditor.loading.targets import open_board

    refuse_unknown(options, CompareKeywords)
    with translated():
        reading, choices = ReadOptions.of(options), CompareOptions.of(options)
        board = open_board(target, reading, by_item=True)
        result = compare_models(board, reading, choices)
        if output is not None or plots is not None:
            from auditor.workflows.report.files import write_comparison

            write_comparison(result, board, target, output, plots, options)
    return result


def judge_alignment(target: Target, **options: Unpack[AlignmentKeywords]) -> Alignment:
    """How well a judge follows the labels in `human` or `labels`: agreement, bias, and what the labels are worth."""
    from auditor.analyses.judge.agreement import align_judge
    from auditor.loading.targets import open_board

    refuse_unknown(options, AlignmentKeywords)
    with translated():
        reading, choices = ReadOptions.of(options), CompareOptions.of(options)
        if not reading.judged:
            raise OptionError("Name the column of human labels with --human, or a filled-in sheet with --labels.")
        return align_judge(open_board(target, reading, by_item=True), choices)


def label(
    target: Target,
    output: PathLike = "labels.csv",
    *,
    n: int = 30,
    show: Names = (),
    seed: int = 0,
    **options: Unpack[SheetKeywords],
) -> Sheet:
    """Write a sheet of `n` random items, with a row for each model, for people to label.

    It has the columns in `show`, and neither the model nor the judge's score. Read it back with `labels=`.
    """
    from auditor.analyses.judge.sheet import make_sheet

    refuse_unknown(options, SheetKeywords)
    with translated():
        return make_sheet(target, output, n, listed(show), seed, ReadOptions.of(options))


@overload
def pull(
    source: Target,
    name: str,
    *,
    dry_run: Literal[False] = False,
    progress: Progress = None,
    **options: Unpack[PullKeywords],
) -> Pull: ...
@overload
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: Literal[True],
    progress: Progress = None,
    **options: Unpack[PullKeywords],
) -> DryRun: ...
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: bool = False,
    progress: Progress = None,
    **options: Unpack[PullKeywords],
) -> Pull | DryRun:
    """Store a source's item scores as a new snapshot of the board `name`.

    `source` is a DataFrame, files, folders, a URL, or a name such as 'oll-v1' or 'hf:OWNER/NAME'. `range`,
    `average`, `lower_is_better` and `chance` become the board's defaults. `progress` is called with the bytes
    downloaded and the bytes due. A `dry_run` lists the files, and neither fetches a large one nor stores.
    """
    from auditor.workflows.store import pull as pulling

    refuse_unknown(options, PullKeywords)
    with translated():
        if dry_run:
            return pulling.dry_run(source, name, ReadOptions.of(options))
        return pulling.pull_board(source, name, ReadOptions.of(options), progress)


def boards(*, db: PathLike | None = None) -> Boards:
    """List the stored boards, the shipped ones and the sources."""
    from auditor.workflows.store.catalogue import list_boards

    with translated():
        return list_boards(db)


def export(
    target: Target,
    output: PathLike,
    *,
    title: str | None = None,
    credit: str | None = None,
    cluster_noun: str | None = None,
    **options: Unpack[ExportKeywords],
) -> Export:
    """Write a board as a small file of sums, which audits like the board but holds no item table.

    Audits of the file show `title` and `credit`, and call its clusters by the plural `cluster_noun`.
    """
    from auditor.loading.targets import open_board
    from auditor.storage.exports.writer import write_export

    refuse_unknown(options, ExportKeywords)
    with translated():
        board = open_board(target, ReadOptions.of(options))
        return write_export(board.described(title, credit, cluster_noun), output)


def report(
    target: Target,
    output: PathLike = "audit.html",
    *,
    pair: tuple[str, str] | None = None,
    plots: PathLike | None = None,
    **options: Unpack[AuditKeywords],
) -> Report:
    """Write a board's audit as one HTML page that loads nothing else, or as Markdown if `output` ends in .md.

    With `pair` it is that pair's page. `plots` is a folder for the figures, as SVG and PNG.
    """
    from auditor.workflows.report.files import write_report

    refuse_unknown(options, AuditKeywords)
    check_pair(pair)
    with translated():
        return write_report(target, output, pair, plots, options)


def history(name: str, *, pair: tuple[str, str] | None = None, **options: Unpack[HistoryKeywords]) -> History:
    """List a stored board's snapshots. With `pair`, also the first model's lead over the second in each."""
    from auditor.workflows.watch.history import board_history

    refuse_unknown(options, HistoryKeywords)
    check_pair(pair)
    with translated():
        return board_history(name, pair, ReadOptions.of(options), Criteria.of(options))


def remove(name: str, *, db: PathLike | None = None) -> Removal:
    """Delete a stored board and all its snapshots. Unlike the command, this does not ask."""
    from auditor.workflows.watch.history import remove_board

    with translated():
        return remove_board(name, db)


def check(watchlist: PathLike, *, strict: bool = False, db: PathLike | None = None, progress: Progress = None) -> Check:
    """Pull and audit each board of a watchlist, say what changed since its last check, and decide its claims.

    A board that fails has its `error` in the result, and does not stop the others. Changes are also posted to the
    webhook in the environment variable AUDITOR_WEBHOOK_URL.
    """
    from auditor.workflows.watch.check import check_watchlist

    with translated():
        return check_watchlist(watchlist, db, strict=strict, progress=progress)


def schedule(
    watchlist: PathLike,
    scheduler: Scheduler,
    *,
    every: str = "1d",
    output: PathLike | None = None,
    install: str | None = None,
    strict: bool = False,
    db: PathLike | None = None,
) -> Schedule:
    """Make an entry for cron, systemd or GitHub Actions that checks a watchlist; with `output`, in that folder."""
    from auditor.workflows.watch.schedule import make_schedule, write_schedule

    with translated():
        entry = make_schedule(
            watchlist, every, one_of("for", scheduler, get_args(Scheduler)), db, install, strict=strict
        )
        if output is not None:
            write_schedule(entry, output)
    return entry


def _open_for_audit(target: Target, reading: ReadOptions) -> "Board":
    from auditor.loading.targets import open_board

    # DuckDB reads without holding the interpreter, so SciPy loads meanwhile at no cost.
    preload = Thread(target=import_module, args=["scipy.special"])
    preload.start()
    try:
        with translated():
            return open_board(target, reading)
    finally:
        preload.join()
