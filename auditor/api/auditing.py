"""Auditing a board, sizing one, and reading its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

from auditor.analyses.audit.result import Audit, PairAudit, PairStream
from auditor.analyses.plan.result import LabelPlan, Plan
from auditor.api.arguments import READING, Target
from auditor.errors import OptionError
from auditor.model.claim import Claim
from auditor.model.source import OVERALL
from auditor.options.criteria import Criteria, FamilyChoice, Gate, PairsChoice, Requirement, Subject
from auditor.options.keywords import in_keywords, public
from auditor.options.read import LabelOptions, Missing, ReadOptions, SourceOptions
from auditor.options.values import Names
from auditor.output.frames import with_warnings
from auditor_stats.base.choices import ClusterSize, Correction

if TYPE_CHECKING:
    import pandas as pd

    from auditor.analyses.audit.auditor import Auditor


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
    if read.benchmark == (OVERALL,):
        # The mean needs every benchmark to be read.
        read, gate = replace(read, benchmark=()), gate and replace(gate, benchmark=OVERALL)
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


def _auditor(target: Target, reading: ReadOptions, criteria: Criteria, pair: Sequence[str] = ()) -> "Auditor":
    from auditor.loading.labels import without_unlabelled
    from auditor.loading.targets import open_board

    board = open_board(target, reading, or_votes=True)
    # Only now, since the command line loads SciPy while the board is read.
    from auditor.analyses.audit.auditor import Auditor

    return Auditor(without_unlabelled(board, pair) if pair else board, criteria)
