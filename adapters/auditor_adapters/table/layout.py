"""Which column of a table holds what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from auditor_adapters.errors import SourceError
from auditor_adapters.names import quoted, suggest

# For each role: names that surely mean it, then names that do where there is no surer one.
USUAL_NAMES = {
    "model": (("model_name", "model_id", "system", "system_name", "checkpoint", "submission"), ("agent", "llm")),
    "item": (
        (
            *("item_id", "question_id", "doc_id", "sample_id", "example_id", "instance_id", "problem_id"),
            *("problem_idx", "prompt_id", "task_id", "qid"),
        ),
        ("id", "uid", "question", "problem", "prompt", "example", "instance", "sample"),
    ),
    "score": (
        ("correct", "is_correct", "acc", "acc_norm", "accuracy", "exact_match", "resolved", "passed", "success"),
        ("value", "result", "reward", "rating"),
    ),
    "cluster": (("cluster_id", "subject", "subtask"), ("category", "topic", "repo", "repository")),
    "run": (("run_id", "epoch", "trial", "repeat", "attempt"), ("seed",)),
    "benchmark": (("benchmark_name", "dataset"), ("task", "task_name")),
}
OPTIONAL = ("cluster", "run", "benchmark")
# Roles that a column has only when an option names it. A role that starts with FACT only carries a column along.
FLAGS = {"human": "--human", "level": "--by", "second": "--pareto"}
FACT = "fact:"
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
TOTALS = ("total", "totals", "grand_total", "sum", "average", "avg", "mean", "overall", "all")
ANSWER_KEYS = ("answer", "gold", "label", "target", "reference", "ground_truth", "difficulty", "weight")
# What spreadsheets and pandas call a column that only numbers the rows.
INDEX_NAMES = ("", "unnamed_0", "index", "index_level_0")


@dataclass(frozen=True)
class Layout:
    """The position of each role's column. In a wide table the `spread` columns are the `wide` role's values."""

    roles: Mapping[str, int]
    wide: str | None = None
    spread: tuple[int, ...] = ()
    facts: tuple[int, ...] = ()


def plain(name: str) -> str:
    """A header without its case, spaces and punctuation: 'Question ID' and 'questionId' give 'question_id'."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


def names_a_role(cells: Sequence[str], named: Mapping[str, str]) -> bool:
    """Whether a row holds the name of a model or item column, as every header does."""
    known = {plain(name) for role in ("model", "item") for name in (named.get(role, role), *sum(USUAL_NAMES[role], ()))}
    return any(plain(cell) in known for cell in cells)


def find_layout(file: str, header: Sequence[str], named: Mapping[str, str], *, one_of_many: bool) -> Layout:
    """Match a header to the roles. `named` holds the columns that the user chose.

    One of many files may lack a model column: it then holds one model's scores.
    """
    roles: dict[str, int] = {}
    facts = tuple(_named_column(file, header, role, name) for role, name in named.items() if role.startswith(FACT))
    for role, name in named.items():
        if role.startswith(FACT):
            continue
        if name in header or role not in OPTIONAL or name.lower() != "none":
            roles[role] = _named_column(file, header, role, name)
    for role in USUAL_NAMES:
        if role not in named and (found := _usual_column(file, header, role, set(roles.values()))) is not None:
            roles[role] = found

    if len(set(roles.values())) < len(roles):
        shared = next(i for i in roles.values() if list(roles.values()).count(i) > 1)
        raise SourceError(f"{file}: the column {header[shared]!r} is named by two options. Give each its own.")

    free = [i for i, name in enumerate(header) if i not in roles.values() and not _set_aside(name, named)]
    if not roles.keys() & {"model", "item", "score"} and plain(header[0]) in INDEX_NAMES:
        raise SourceError(
            f"{file}: the first column has no name that says whether the rows are items or models. "
            "Call it 'item' or 'model'."
        )
    long_only = facts or roles.keys() & FLAGS.keys()
    if "score" not in roles and len(free) > 1 and not long_only and ("model" in roles) != ("item" in roles):
        if twice := sorted({header[i] for i in free if header.count(header[i]) > 1}):
            raise SourceError(f"{file}: more than one column is called {quoted(twice)}. Rename or remove one.")
        if odd := [header[i] for i in free if plain(header[i]) in (*TOTALS, *ANSWER_KEYS)]:
            raise SourceError(
                f"{file} has no score column, so every other column would be read as scores, even {quoted(odd)}. "
                "Remove or rename that, or name the one column of scores with --score-column. "
                "A table of averages cannot be audited: it takes each model's score on each item."
            )
        return Layout(roles, "item" if "model" in roles else "model", tuple(free))

    for role in ("item", "score") if one_of_many else ("model", "item", "score"):
        if role not in roles:
            raise SourceError(
                f"{file} has no {role} column. Its columns are {quoted(header, 12)}. "
                f"Call one '{role}', or name it with --{role}-column."
            )
    return Layout(roles, facts=facts)


def _set_aside(name: str, named: Mapping[str, str]) -> bool:
    """Whether a column that no role took is still no model or item of a wide table."""
    ignored = [usual for role in OPTIONAL if role in named for usual in (role, *sum(USUAL_NAMES[role], ()))]
    return plain(name) in (*INDEX_NAMES, *ignored)


def _named_column(file: str, header: Sequence[str], role: str, name: str) -> int:
    found = [i for i, column in enumerate(header) if column == name]
    found = found or [i for i, column in enumerate(header) if plain(column) == plain(name)]
    if not found:
        option = "" if role.startswith(FACT) else f" for {FLAGS.get(role, f'--{role}-column')}"
        raise SourceError(f"{file} has no column {name!r}{option}. {suggest(name, header)}")
    if len(found) > 1:
        raise SourceError(f"{file}: more than one column is called {name!r}. Rename or remove one.")
    return found[0]


def _usual_column(file: str, header: Sequence[str], role: str, taken: set[int]) -> int | None:
    for names in ((role,), *USUAL_NAMES[role]):
        found = [i for i, column in enumerate(header) if plain(column) in names and i not in taken]
        if len(found) > 1:
            raise SourceError(
                f"{file}: the {role} could be in column {quoted((header[i] for i in found), last='or')}. "
                f"Choose with --{role}-column, or rename the others."
            )
        if found:
            return found[0]
    return None
