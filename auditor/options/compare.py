"""The options of `compare` and `judge_alignment`."""

from dataclasses import dataclass
from typing import Literal

from auditor.errors import OptionError
from auditor.options.criteria import InferenceOptions, PairsChoice
from auditor.options.declaration import choice, score_range, switch, whole_number
from auditor.options.read import ReadOptions
from auditor_stats.base.choices import IntervalMethod, PairCorrection, PairTest, ScoreType, Selection

Completion = Literal["common", "wrong"]
FROM_THE_DATA = "[default: from the data]"


@dataclass(frozen=True)
class CompareOptions(InferenceOptions):
    top: int = whole_number("How many models to show; 0 for all.", 0, least=0)
    pairs: PairsChoice | None = choice(
        PairsChoice, "Which pairs of the models to show. [default: all, as far as a table can hold]"
    )
    score_type: ScoreType | None = choice(ScoreType, f"What kind of scores these are. {FROM_THE_DATA}")
    interval: IntervalMethod | None = choice(IntervalMethod, f"The method of the intervals. {FROM_THE_DATA}")
    test: PairTest | None = choice(PairTest, f"The test of each pair. {FROM_THE_DATA}")
    correction: PairCorrection | None = choice(PairCorrection, f"The correction for many pairs. {FROM_THE_DATA}")
    selection: Selection | None = choice(Selection, "How the labelled items were chosen.")
    missing: Completion | None = choice(
        Completion, "Keep the items that all models have, or count a missing one as wrong."
    )
    unpaired: bool = switch("Each model was given its own random items.")
    p_values: bool = switch("Whether to give p-values and the omnibus test.", True, "--no-p-values")
    pareto_lower_is_better: bool = switch("For a second metric such as cost.")
    pareto_range: tuple[float, float] | None = score_range("The second metric's limits.")

    def check_against(self, reading: ReadOptions) -> None:
        if self.unpaired and (clash := reading.given("by", "pareto", "missing")):
            raise OptionError(f"{clash[0]} is for models on the same items, so it cannot go with --unpaired.")
        if reading.pareto and (clash := reading.given("by", "human", "labels")):
            raise OptionError(f"--pareto compares two metrics as they are, so it cannot go with {clash[0]}.")
        if not reading.pareto and (self.pareto_range or self.pareto_lower_is_better):
            raise OptionError("Name the second metric's column with --pareto.")
