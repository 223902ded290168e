"""The Open LLM Leaderboard v2, frozen in March 2025. Each model's repository is gated."""

from functools import partial

from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_adapters.formats import lm_eval
from auditor_adapters.formats.lm_eval.results import board_cluster
from auditor_adapters.formats.lm_eval.samples import IFEVAL, TaskResults, read_samples
from auditor_adapters.sources import open_llm
from auditor_adapters.sources.open_llm.table import MACRO, Benchmark, Leaderboard

USAGE = "oll-v2"
SUMMARY = "Open LLM Leaderboard v2: ifeval, bbh, math, gpqa, musr, mmlu-pro"

# The board corrects each subtask for guessing among this many choices.
BBH_CHOICES = {
    2: "boolean_expressions causal_judgement formal_fallacies hyperbaton navigate snarks sports_understanding "
    "web_of_lies",
    3: "disambiguation_qa logical_deduction_three_objects tracking_shuffled_objects_three_objects",
    4: "temporal_sequences",
    5: "logical_deduction_five_objects penguins_in_a_table tracking_shuffled_objects_five_objects",
    6: "date_understanding movie_recommendation ruin_names salient_translation_error_detection",
    7: "logical_deduction_seven_objects tracking_shuffled_objects_seven_objects",
    11: "geometric_shapes",
    18: "reasoning_about_colored_objects",
    19: "object_counting",
}
MUSR_CHOICES = {2: "murder_mysteries", 3: "team_allocation", 5: "object_placements"}


def _by_subtask(choices: dict[int, str]) -> Scoring:
    chance = {subtask: 1 / number for number, subtasks in choices.items() for subtask in subtasks.split()}
    return Scoring("macro", chance=chance, cluster_noun="subtasks")


BOARD = Leaderboard(
    about=Provenance(
        USAGE, "Open LLM Leaderboard v2", "Hugging Face's runs, open-llm-leaderboard (no licence stated)."
    ),
    contents="open-llm-leaderboard/contents",
    details="open-llm-leaderboard/{}-details",
    benchmarks={
        "ifeval": Benchmark("IFEval", "leaderboard_ifeval", IFEVAL, 541, no_bounds="is the mean of two accuracies"),
        "bbh": Benchmark("BBH", r"leaderboard_bbh_(\w+)", "acc_norm", 5761, _by_subtask(BBH_CHOICES), MACRO),
        "math": Benchmark(
            "MATH Lvl 5", r"leaderboard_math_(\w+)_hard", "exact_match", 1324, Scoring(cluster_noun="subjects")
        ),
        "gpqa": Benchmark(
            "GPQA", r"leaderboard_gpqa_(\w+)", "acc_norm", 1192, Scoring(chance=0.25, cluster_noun="sets")
        ),
        "musr": Benchmark("MUSR", r"leaderboard_musr_(\w+)", "acc_norm", 756, _by_subtask(MUSR_CHOICES), MACRO),
        "mmlu-pro": Benchmark(
            "MMLU-PRO", "leaderboard_mmlu_pro", "acc", 12032, Scoring(chance=0.1, cluster_noun="subjects")
        ),
    },
    file_name=lm_eval.SAMPLES,
    load=lambda file, task: read_samples(file, TaskResults(), board_cluster(task)),
    has_raw=True,
    trusts_flagged=True,
)
plan = partial(open_llm.plan, BOARD)
