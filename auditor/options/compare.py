"""The options of `compare` and `judge_alignment`, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from auditor.errors import OptionError
from auditor.options.criteria import Criteria, PairsChoice
from auditor.options.keywords import LabelKeywords, SourceKeywords
from auditor.options.values import Names, checked_range, one_of, yes_or_no
from auditor_stats.base.choices import IntervalMethod as IntervalMethod
from auditor_stats.base.choices import PairCorrection as PairCorrection
from auditor_stats.base.choices import PairTest as PairTest
from auditor_stats.base.choices import ScoreType as ScoreType
from auditor_stats.base.choices import Selection as Selection

Completion = Literal["common", "wrong"]


class SheetKeywords(SourceKeywords, LabelKeywords, total=False):
    by: str | None


class AlignmentKeywords(SheetKeywords, total=False):
    alpha: float
    seed: int
    score_type: ScoreType | None
    check: Names
    selection: Selection | None


class CompareKeywords(SheetKeywords, total=False):
    alpha: float
    seed: int
    score_type: ScoreType | None
    interval: IntervalMethod | None
    test: PairTest | None
    correction: PairCorrection | None
    unpaired: bool
    missing: Completion | None
    guard: bool
    p_values: bool
    pareto: str | None
    pareto_lower_is_better: bool
    pareto_range: tuple[float, float] | None
    top: int
    pairs: PairsChoice | None


@dataclass(frozen=True)
class CompareOptions:
    """None leaves a choice to the data."""

    alpha: float
    seed: int
    guard: bool
    top: int
    pairs: PairsChoice | None
    score_type: ScoreType | None
    interval: IntervalMethod | None
    test: PairTest | None
    correction: PairCorrection | None
    selection: Selection | None
    missing: Completion | None
    paired: bool
    p_values: bool
    pareto_lower_is_better: bool
    pareto_range: tuple[float, float] | None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "CompareOptions":
        def chosen(name: str, choices: Any) -> Any:
            return None if options.get(name) is None else one_of(name, options[name], get_args(choices))

        shared = Criteria.of(
            {"top": 0}
            | {name: options[name] for name in ("alpha", "seed", "guard", "top") if options.get(name) is not None}
        )
        paired = not yes_or_no("unpaired", options.get("unpaired"))
        if not paired and (clash := [name for name in ("by", "pareto", "missing") if options.get(name)]):
            raise OptionError(f"--{clash[0]} is for models on the same items, so it cannot go with --unpaired.")
        if options.get("pareto") and (clash := [name for name in ("by", "human", "labels") if options.get(name)]):
            raise OptionError(f"--pareto compares two metrics as they are, so it cannot go with --{clash[0]}.")
        if not options.get("pareto") and (options.get("pareto_range") or options.get("pareto_lower_is_better")):
            raise OptionError("Name the second metric's column with --pareto.")
        return cls(
            alpha=shared.alpha,
            seed=shared.seed,
            guard=shared.guard,
            top=shared.top,
            pairs=chosen("pairs", PairsChoice),
            score_type=chosen("score_type", ScoreType),
            interval=chosen("interval", IntervalMethod),
            test=chosen("test", PairTest),
            correction=chosen("correction", PairCorrection),
            selection=chosen("selection", Selection),
            missing=chosen("missing", Completion),
            paired=paired,
            p_values=yes_or_no("p_values", options.get("p_values")) is not False,
            pareto_lower_is_better=bool(yes_or_no("pareto_lower_is_better", options.get("pareto_lower_is_better"))),
            pareto_range=checked_range(options.get("pareto_range"), "pareto_range"),
        )
