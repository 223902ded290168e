"""LiveBench's judgments. A category is a benchmark, and the macro average of its tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from auditor_adapters.containers import jsonfiles, parquet
from auditor_adapters.core.provenance import UNKNOWN_MODEL, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run, preloaded
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count

NAME = "livebench"
PRECEDENCE = 40
FIELDS = ("question_id", "task", "model", "score", "category")
UNGRADED = -1
SCORING = Scoring("macro", cluster_noun="tasks")


def recognises(file: File, keys: set[str]) -> bool:
    return keys >= set(FIELDS) and ("tstamp" in keys or file.name.endswith("_judgment.jsonl"))


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    """As in LiveBench's own script, names are lower-cased, −1 is no score, and repeated judgments are averaged."""
    found = FoundRuns()
    for file in files:
        with found.opening(file, files, "LiveBench's judgments"):
            rows = list(_rows(file))
            placed = [row for row in rows if all(row[name] is not None for name in FIELDS if name != "score")]
            if len(placed) < len(rows):
                stray = f"{count(len(rows) - len(placed), 'row')} of {file.name} without a model, task or question"
                found.lacks(UNKNOWN_MODEL, "unavailable", f"Left out: {stray}.")
            tasks = grouped(placed, lambda row: (row["model"].lower(), row["category"], row["task"]))
            found.runs += [
                Run(model, category, file, preloaded(_measured(own)), task, scoring=SCORING)
                for (model, category, task), own in tasks.items()
            ]
    kept = (run for run in found.runs if not request.exclude.covers(run.model, run.benchmark))
    if repeats := sum(item.run is not None for run in kept for one in run.load().values() for item in one.items):
        message = f"{count(repeats, 'judgment repeats', 'judgments repeat')} a question. They are averaged, as runs."
        found.warn("repeated_judgments", message)
    return found


def _measured(rows: Sequence[Mapping[str, Any]]) -> dict[Measure, Measured]:
    measured = Measured()
    seen: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: (row.get("tstamp") or 0, str(row["score"]))):
        question = str(row["question_id"])
        seen[question] += 1
        item = Item(question, None, run=None if seen[question] == 1 else str(seen[question]))
        measured.add(item, None if row["score"] == UNGRADED else row["score"])
    return {Measure("score"): measured}


def _rows(file: File) -> Iterable[Mapping[str, Any]]:
    if not file.name.endswith(".parquet"):
        return jsonfiles.records(file)
    return parquet.rows(file, parquet.columns(file).keys() & {*FIELDS, "tstamp"})
