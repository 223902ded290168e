"""LiveBench's judgments, on disk and on the Hub. A category is a benchmark, and the macro average of its tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from auditor_adapters import jsonfiles, parquet
from auditor_adapters.errors import expecting
from auditor_adapters.grouping import grouped
from auditor_adapters.names import count
from auditor_adapters.provenance import Notice, Provenance, Scoring
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.run import Found, Measure, Measured, Run, already
from auditor_adapters.scores import Item
from auditor_adapters.source import File, Plan, Request

NAME = USAGE = "livebench"
SUMMARY = "LiveBench's published judgments (three of its six categories)"
REPOSITORY = "livebench/model_judgment"
FIELDS = ("question_id", "task", "model", "score", "category")
UNGRADED = -1


def plan(request: Request) -> Plan:
    from auditor_adapters.net.hub import Repository

    files = Repository(REPOSITORY, request.argument or "main").tables("data/leaderboard")
    message = (
        "These judgments mix LiveBench's releases and may lack categories, so this is not the site's ranking. "
        "To rank on the same questions, use --models with --missing common."
    )
    about = Provenance(
        NAME, "LiveBench", f"{REPOSITORY} (no licence stated).", notices=(Notice("not_the_site", message),)
    )
    return plan_of(files, lambda: find_runs(files, request), request, about)


def recognises(file: File, keys: set[str]) -> bool:
    return keys >= set(FIELDS) and ("tstamp" in keys or file.name.endswith("_judgment.jsonl"))


def find_runs(files: Sequence[File], request: Request) -> Found:
    """As in LiveBench's own script, names are lower-cased, −1 is no score, and repeated judgments are averaged."""
    found, repeats = Found(), 0
    for file in files:
        with expecting(file.name, "LiveBench's judgments"):
            tasks = grouped(_rows(file), lambda row: (row["model"].lower(), row["category"], row["task"]))
            for (model, category, task), rows in tasks.items():
                measured = Measured()
                seen: Counter[str] = Counter()
                for row in sorted(rows, key=lambda row: (row.get("tstamp") or 0, str(row["score"]))):
                    question = str(row["question_id"])
                    seen[question] += 1
                    item = Item(question, None, run=None if seen[question] == 1 else str(seen[question]))
                    measured.add(item, None if row["score"] == UNGRADED else row["score"])
                repeats += seen.total() - len(seen)
                scoring = Scoring("macro", cluster_noun="tasks")
                found.runs.append(
                    Run(model, category, file, already({Measure("score"): measured}), task, scoring=scoring)
                )
    if repeats:
        message = f"{count(repeats, 'judgment repeats', 'judgments repeat')} a question. They are averaged, as runs."
        found.notices.append(Notice("repeated_judgments", message))
    return found


def _rows(file: File) -> Iterable[Mapping[str, Any]]:
    if not file.name.endswith(".parquet"):
        return jsonfiles.records(file)
    return parquet.rows(
        file, {name: column for name, (column, _) in parquet.columns(file).items() if name in (*FIELDS, "tstamp")}
    )
