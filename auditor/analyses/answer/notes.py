"""The warnings under a leaderboard, and the rows that they mark."""

import re
from collections.abc import Collection, Iterable, Sequence

from auditor.analyses.marks import MARK
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

# The warnings that name the models on which they bear. They are stored as text, so the names are read from that.
ABOUT_MODELS = (
    "all_zero_models",
    "blank_answers_wrong",
    "broken_off",
    "chance_floor",
    "changed_questions",
    "failed_run",
    "few_runs",
    "few_votes",
    "identical_models",
    "many_errors",
    "missing_clusters",
    "missing_items",
    "newest_unused",
    "odd_scores",
    "one_sided",
    "rerun",
    "score_mismatch",
    "short_runs",
    "similar_names",
    "unlike_passing",
    "unlike_settings",
)


def warned_of(notices: Iterable[Notice], models: Iterable[str]) -> set[str]:
    said = "\n".join(notice.message for notice in notices if notice.code in ABOUT_MODELS)
    return {model for model in models if _names(said, model.removesuffix(f" {MARK}"))}


def _names(text: str, model: str) -> bool:
    if model not in text:
        return False
    # A model may be called A, as a sentence may start.
    no_article = r"(?! (?!and |lacks |on |was |has |would )[a-z])" if model in ("a", "A") else ""
    return bool(re.search(rf"(?<![^\s'(]){re.escape(model)}(?=['),.:;]*(?:\s|$)){no_article}", text))


def once_each(notices: Sequence[Notice], benchmarks: Collection[str | None]) -> list[Notice]:
    """What is said alike of several benchmarks is said once, of them all."""

    def split(notice: Notice) -> tuple[str, Notice]:
        name = next((name for name in benchmarks if name and notice.message.startswith(f"{name}: ")), "")
        return name, Notice(notice.code, notice.message.removeprefix(f"{name}: ") if name else notice.message)

    joined = []
    for notice, own in grouped(list(map(split, notices)), lambda entry: entry[1]).items():
        where = listing(dict.fromkeys(name for name, _ in own if name and len(benchmarks) > 1), 3)
        joined.append(Notice(notice.code, f"{where}: {notice.message}") if where else notice)
    return joined
