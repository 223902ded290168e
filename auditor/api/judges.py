"""Few items, and judges that human labels correct."""

from typing import Any

from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.result import Alignment, Sheet
from auditor.api.arguments import Target
from auditor.errors import OptionError
from auditor.options.compare import CompareOptions, Completion
from auditor.options.criteria import Criteria, PairsChoice
from auditor.options.keywords import public
from auditor.options.read import LabelOptions, ReadOptions, SourceOptions
from auditor.options.values import SHEET_ITEMS, Names, PathLike
from auditor_stats.base.choices import IntervalMethod, PairCorrection, PairTest, ScoreType, Selection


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
