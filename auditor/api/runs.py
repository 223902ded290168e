"""Two runs of a model: what changed, and in what order to run the items."""

from pathlib import Path
from typing import Any

from auditor.analyses.diff.result import Diff
from auditor.analyses.early.result import Order
from auditor.api.arguments import Side, Target
from auditor.options.criteria import Criteria, DiffGate, Failure, Requirement
from auditor.options.keywords import public
from auditor.options.read import AverageOptions, LabelOptions, Missing, ReadOptions, SourceOptions
from auditor.options.values import Names, PathLike


@public(DiffGate, Criteria, ReadOptions, reading=(LabelOptions, AverageOptions, SourceOptions))
def diff(
    old: Side,
    new: Side,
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
    They may also be bare scores: Series are paired by their indexes, and arrays or lists by their places.
    `changed` writes the items that changed as CSV or JSON Lines, and `output` a page that shows them side by side.
    In a test, call `.check()` on the result. With an `order`, `new` may be the batches that have been run so far,
    and the result's `early` says whether they decide `require`, or which items to run next.

    >>> diff("Meta-Llama-3-70B", "jamba-1.5-large", board="mmlu-pro").benchmarks[0].outcome
    'worse'
    """
    options = locals() | reading
    from auditor.workflows.report.diffs import make_diff

    return make_diff(old, new, board, changed, output, options)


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
