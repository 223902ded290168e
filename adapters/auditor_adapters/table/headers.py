"""The names that people give their columns."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from auditor_adapters.support.names import plain

# For each role: names that surely mean it, then names that do where there is no surer one.
USUAL_NAMES = {
    "model": (("model_name", "model_id", "system", "system_name", "checkpoint", "submission"), ("agent", "llm")),
    "item": (
        (
            *("item_id", "question_id", "doc_id", "sample_id", "example_id", "instance_id", "problem_id"),
            *("problem_idx", "prompt_id", "task_id", "qid"),
        ),
        ("id", "uid"),
        ("question", "problem"),
        ("prompt", "example", "instance", "sample"),
    ),
    "score": (
        ("correct", "is_correct", "acc", "acc_norm", "accuracy", "exact_match", "resolved", "passed", "success"),
        ("value", "result", "reward", "rating"),
    ),
    "cluster": (("cluster_id", "subject", "subtask"), ("category", "topic", "repo", "repository")),
    "run": (("run_id", "epoch", "trial", "repeat", "attempt"), ("seed",)),
    "benchmark": (("benchmark_name", "dataset"), ("task", "task_name")),
}
NEEDED = ("model", "item", "score")
OPTIONAL = ("cluster", "run", "benchmark")
# Roles that a column has only when an option names it. A role that starts with FACT only carries a column along.
FLAGS = {"human": "--human", "level": "--by", "second": "--pareto"}
FACT = "fact:"
# As the model or benchmark column, this takes each file's or worksheet's name.
FILE_NAME = "filename"
CLUSTER_NOUNS = {
    "subject": "subjects",
    "subtask": "subtasks",
    "category": "categories",
    "topic": "topics",
    "repo": "repositories",
    "repository": "repositories",
    "document": "documents",
    "domain": "domains",
}
# Where Arena keeps the counts of an answer's style, for side a or b.
ARENA_STYLE = {
    "tokens": "sum_assistant_{}_tokens",
    "headers": "header_count_{}",
    "lists": "list_count_{}",
    "bold": "bold_count_{}",
}
# The control that holds equal the side on which an answer was shown. It needs no column.
POSITION = "position"
# What identifies an item's question, the surest first. Prompts may rightly differ from model to model.
PROMPTS = ("prompt", "input", "instruction", "query")
QUESTIONS = ("doc_hash", "question", "question_text", "problem", "doc", *PROMPTS)
# What a label sheet shows, the surest name first. Beside a response, an 'answer' is the right one.
TEXT_NAMES = {
    "question": ("question", "question_text", "problem", "instruction", "query", "prompt", "input"),
    "answer": (
        *("response", "model_response", "model_answer", "model_output", "output", "completion", "generation"),
        *("generated_text", "prediction", "model_reply", "reply", "model_prediction", "predicted_answer", "answer"),
    ),
    "reference": (
        *("reference", "reference_answer", "gold", "gold_answer", "ground_truth", "target", "expected"),
        *("expected_answer", "expected_output", "correct_answer", "answer_key", "answer"),
    ),
}
# These say only that an item was solved, so one may stand in for another between files.
PLAIN_SCORES = ("score", "correct", "is_correct", "passed", "success")
# Every name of a column of right answers, the surest first.
ANSWER_KEYS = (
    *("label", "true_label", "gold_label", "y_true"),
    *TEXT_NAMES["reference"][:-1],
    *("labels", "y_test", "true_class", "true_answer", "truth", "gt", "actual", "answer"),
)
ITEM_FACTS = ("difficulty", "weight")
# Whole names of other columns that tell of an item and are no model, such as has_image or prompt_tokens.
FLAGS_AND_SIZES = re.compile(
    r"(has|is|contains|needs|requires)_(?!.*correct)[a-z_]+|verified|flagged|validated|level|year|"
    r"((n|num|total|prompt|input|output|completion|question|context|answer)_)*"
    r"(tokens|token_count|length|len|words|chars|cost|latency)(_(usd|ms|s))?"
)
# What spreadsheets and pandas call a column that only numbers the rows.
INDEX = re.compile(r"|unnamed_\d+(_\d+)?|index|level_0|index_level_0")

# The rest only choose which option a message offers. Each is matched against the words of a name.
METRICS = re.compile(r"f1|em|bleu|rouge\w*|chrf|scores?|acc\w*|correct\w*|pass\w*|grade|verdict|preference|points|loss")
COSTS = re.compile(r"latency|time|seconds|ms|duration|elapsed|tokens?|cost|length|len|timestamp")
LOWER_IS_BETTER = re.compile(
    r"loss|nll|ppl|perplexity|bp[bc]|[wcte]er|fid|ece|brier|mae|r?mse|err|errors?|penalty|latency|cost|ms|seconds|"
    r"toxic\w*|hallucinat\w*|refus\w*|attacks?|jailbr\w*|unsafe|harmful\w*|violat\w*|fail(s|ed|ures?)?|wrong|incorrect"
)
# Beside one of those words, these turn it round or show an ordinary score, as in non_toxic or pass_fail.
NO_LOSS = re.compile(r"non?|not|free|without|pass(ed)?|correct|acc(uracy)?|resist\w*|robust\w*|marco|coco")
ANSWERS = re.compile(r"pred\w*|answers?|responses?|outputs?|completions?|generations?|choice")


def rater_roles(columns: Sequence[str]) -> dict[str, str]:
    """The roles of one or more columns of labels: human, human_2 and so on."""
    return {"human" if i == 1 else f"human_{i}": name for i, name in enumerate(columns, 1)}


def kind_of(role: str) -> str:
    """Every rater's role is of the kind 'human'."""
    return role.partition("_")[0]


def usual_names(role: str) -> tuple[str, ...]:
    return role, *sum(USUAL_NAMES[role], ())


def has_word(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word) for pattern in patterns for word in plain(name).split("_"))


def named_like_a_loss(name: str) -> bool:
    return has_word(name, LOWER_IS_BETTER) and not has_word(name, NO_LOSS)


def are_other_measures(one: str, other: str, *, any_name: bool) -> bool:
    """Such as acc and acc_norm. A name such as 'score' fits any measure. Without `any_name`, only metrics' count."""
    names = {plain(name).replace("accuracy", "acc") for name in (one, other)}
    return len(names.difference(PLAIN_SCORES)) == 2 and (any_name or all(has_word(name, METRICS) for name in names))


def roles_named(cells: Sequence[str], named: Mapping[str, str]) -> int:
    """How many of the model, item and score columns a row names, as every header does some of."""
    present = {plain(cell) for cell in cells if len(cell) < 100}
    return sum(not present.isdisjoint(_names_of(role, named.get(role))) for role in NEEDED)


@lru_cache
def _names_of(role: str, chosen: str | None) -> frozenset[str]:
    own = () if chosen is None else (chosen, *re.split("[,.]", chosen))
    return frozenset(map(plain, (*own, *usual_names(role))))


def look_like_items(these: Sequence[str], those: Sequence[str]) -> bool:
    """Whether, of a table's two sides, these names are the items: many more, and numbered or against very few."""
    if len(these) < max(2 * len(those), 10) or numbered(those):
        return False
    return numbered(these) or len(those) < 15


def numbered(names: Sequence[str]) -> bool:
    """Such as 7, q7 or HumanEval/7."""
    stems = {re.sub(r"\d+", "0", name) for name in names}
    return len(names) > 4 and len(stems) == 1 and not re.match(r"m0|model|step|ckpt|checkpoint|epoch|v0", stems.pop())


def are_measures(names: Sequence[str], *, one_of_many: bool) -> bool:
    """Such as 'f1' and 'latency', which are one model's results. 'gpt_correct' and 'llama_correct' are models."""
    metrics = sum(all(METRICS.fullmatch(word) for word in plain(name).split("_")) for name in names)
    costs = sum(has_word(name, COSTS) for name in names)
    return (metrics > 0 and 2 * (metrics + costs) >= len(names)) or (one_of_many and costs >= max(len(names) - 1, 1))
