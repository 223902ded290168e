"""The Open LLM Leaderboard v1, frozen in June 2024."""

from functools import partial

from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_adapters.formats import lighteval
from auditor_adapters.sources import open_llm
from auditor_adapters.sources.open_llm.table import MACRO, Benchmark, Leaderboard

USAGE = "oll-v1"
SUMMARY = "Open LLM Leaderboard v1: arc, hellaswag, mmlu, truthfulqa, winogrande, gsm8k"

BOARD = Leaderboard(
    about=Provenance(
        USAGE, "Open LLM Leaderboard v1", "Hugging Face's runs, open-llm-leaderboard-old (no licence stated)."
    ),
    contents="open-llm-leaderboard-old/contents",
    details="open-llm-leaderboard-old/details_{}",
    benchmarks={
        "arc": Benchmark("ARC", r"harness\|arc:challenge\|25", "acc_norm", 1172),
        "hellaswag": Benchmark("HellaSwag", r"harness\|hellaswag\|10", "acc_norm", 10042),
        "mmlu": Benchmark(
            "MMLU", r"harness\|hendrycksTest-(\w+)\|5", "acc", 14042, Scoring("macro", cluster_noun="subjects"), MACRO
        ),
        "truthfulqa": Benchmark(
            "TruthfulQA", r"harness\|truthfulqa:mc\|0", "mc2", 817, no_bounds="is not scored right or wrong"
        ),
        "winogrande": Benchmark("Winogrande", r"harness\|winogrande\|5", "acc", 1267),
        "gsm8k": Benchmark("GSM8K", r"harness\|gsm8k\|5", "acc", 1319),
    },
    file_name=lighteval.DETAILS,
    load=lambda file, task: lighteval.read_details(file, {}, {}),
    has_raw=False,
    trusts_flagged=False,
)
plan = partial(open_llm.plan, BOARD)
