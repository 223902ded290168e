"""The settings in which two runs differ, as far as their files record them."""

from collections.abc import Iterator

from auditor.analyses.diff.records import Difference
from auditor.loading.sides import Sides
from auditor_adapters.runs.passing import checks_apart
from auditor_adapters.support.groups import grouped

WORDS = {"prompt": "prompt template", "chat": "chat template", "system": "system prompt"}


def differences(sides: Sides) -> tuple[Difference, ...]:
    return (*_of_checks(sides), *_of_files(sides), *_of_tasks(sides))


def score_names(sides: Sides) -> tuple[set[str], set[str]]:
    """The metrics or columns that the old and the new scores were taken from."""
    origins = grouped(sides.board.source.origins, lambda origin: origin.model)
    old, new = (
        {origin.metric or origin.columns.get("score", "") for origin in origins.get(model, ())} - {""}
        for model in (sides.old, sides.new)
    )
    return old, new


def _of_checks(sides: Sides) -> Iterator[Difference]:
    for notice in sides.board.notices:
        if apart := checks_apart(notice, sides.old, sides.new):
            yield Difference("checks", *apart, ())


def _of_files(sides: Sides) -> Iterator[Difference]:
    old, new = sides.formats
    if old != new:
        yield Difference("format", old, new, ())
    old_scores, new_scores = score_names(sides)
    if old_scores and new_scores and old_scores.isdisjoint(new_scores):
        yield Difference("score", ", ".join(sorted(old_scores)), ", ".join(sorted(new_scores)), ())


def _of_tasks(sides: Sides) -> Iterator[Difference]:
    read = {(origin.model, origin.task) for origin in sides.board.source.origins}
    old, new = (
        {
            entry.task: {"model": entry.model, **entry.weights, **entry.settings}
            for entry in sides.board.entries
            if entry.name == model and (model, entry.task) in read
        }
        for model in (sides.old, sides.new)
    )
    tasks = [(task.partition("/")[0], old[task], new[task]) for task in sorted(old.keys() & new.keys())]
    if not tasks and len(old) == len(new) == 1:
        tasks = [("", old.popitem()[1], new.popitem()[1])]
    # What only one format records is not known to differ, and a board's models have their names in the title.
    one_format, named = sides.formats[0] == sides.formats[1], sides.names == (sides.old, sides.new)
    found: dict[tuple[str, str | None, str | None], set[str]] = {}
    for benchmark, before, after in tasks:
        for key in before | after:
            known = one_format or (key in before and key in after)
            if known and before.get(key) != after.get(key) and not (named and key == "model"):
                found.setdefault((WORDS.get(key, key), before.get(key), after.get(key)), set()).add(benchmark)
    every = {benchmark for benchmark, _, _ in tasks}
    for setting, benchmarks in found.items():
        yield Difference(*setting, () if benchmarks == every else tuple(sorted(benchmarks)))
