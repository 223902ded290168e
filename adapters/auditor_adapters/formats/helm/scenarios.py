"""The metric and the split by which HELM's boards rank a scenario. A run does not name them; HELM's schemas do."""

import re
from collections.abc import Collection

_GROUPS = {
    "f1_score": "narrative_qa natural_qa_closedbook natural_qa_openbook_longans quac",
    "quasi_exact_match": (
        "babi_qa boolq civil_comments entity_data_imputation entity_matching imdb legal_support legalbench lsat_qa "
        "med_qa raft synthetic_reasoning wikifact"
    ),
    "bleu_4": "wmt_14",
    "rouge_2": "summarization_cnndm summarization_xsum",
    "RR@10": "msmarco_regular",
    "NDCG@10": "msmarco_trec",
    "bits_per_byte": "ice the_pile twitter_aae",
    "test_avg": "code_apps",
    "pass": "code_humaneval",
}
METRICS = {group: metric for metric, groups in _GROUPS.items() for group in groups.split()}
# For any other scenario, the first of these that it has. All but the last belong to few scenarios.
USUAL = (
    "chain_of_thought_correctness",
    "ifeval_strict_accuracy",
    "wildbench_score_rescaled",
    "omni_math_accuracy",
    "safety_score",
    "bbq_accuracy",
    "math_equiv_chain_of_thought",
    "math_equiv",
    "final_number_exact_match",
    "exact_match_indicator",
    "f1_set_match",
    "exact_match",
)
ON_VALID = re.compile(r"natural_qa.*|msmarco.*|quac|boolq|imdb|hellaswag|truthful_qa")
BOOKKEEPING = re.compile(r"(num|finish_reason|training|inference)_.*|batch_size|prompt_truncated|max_prob|logprob")
LOWER_IS_BETTER = re.compile(r"bits_per_byte|perplexity|.*toxic.*|.*distance|absolute_value_difference")


def main_metric(group: str, offered: Collection[str]) -> str | None:
    return METRICS.get(group) or next((metric for metric in USUAL if metric in offered), None)


def main_split(group: str) -> str:
    return "valid" if ON_VALID.fullmatch(group) else "test"
