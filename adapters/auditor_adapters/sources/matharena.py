"""MathArena's competitions. A problem is an item, and its attempts are runs."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from auditor_adapters import parquet
from auditor_adapters.errors import SourceError, expecting
from auditor_adapters.grouping import grouped
from auditor_adapters.provenance import Provenance
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.run import Found, Measure, Measured, Run, already, digest_of
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.scores import Item
from auditor_adapters.source import File, Plan, Request

NAME = "matharena"
USAGE = "matharena:COMPETITION"
SUMMARY = "A MathArena competition, such as matharena:aime_2026"
FIELDS = re.compile(r"problem_idx|problem|model_name|model_config|idx_answer|correct|(max_)?points_judge_\d+")


def plan(request: Request) -> Plan:
    from auditor_adapters.net.hub import Repository

    if not (competition := request.argument.removesuffix("_outputs")):
        raise SourceError("Name a competition, such as matharena:aime_2026.")
    repository = Repository(f"MathArena/{competition}_outputs")
    files = repository.tables("data/")
    about = Provenance(NAME, "MathArena", f"{repository.name} (CC BY-NC-SA 4.0).")
    return plan_of(files, lambda: find_runs(files, request, competition), request, about)


def recognises(file: File, keys: set[str]) -> bool:
    return {"problem_idx", "model_name", "idx_answer"} <= keys and file.name.endswith(".parquet")


def find_runs(files: Sequence[File], request: Request, benchmark: str = NAME) -> Found:
    rows: list[dict[str, Any]] = []
    for file in files:
        wanted = {name: column for name, (column, _) in parquet.columns(file).items() if FIELDS.fullmatch(name)}
        rows += [row | {"file": file} for row in parquet.rows(file, wanted)]
    found = Found()
    with expecting(files[0].name, "MathArena's outputs"):
        # A proof competition is scored by its judges' points, whatever `correct` says.
        proofs = any(_points(row) is not None for row in rows)
        for (model, config), own in grouped(rows, lambda row: (row["model_name"], row.get("model_config"))).items():
            measured = Measured()
            for row in own:
                digest = digest_of("problem", row["problem"]) if row.get("problem") else None
                item = Item(str(row["problem_idx"]), None, digest, run=str(row["idx_answer"]))
                measured.add(item, _points(row) if proofs else row["correct"])
            load = already({Measure("points" if proofs else "correct"): measured})
            found.runs.append(Run(model, benchmark, own[0]["file"], load, weights=as_settings({"config": config})))
    return found


def _points(row: Mapping[str, Any]) -> float | None:
    """The share of the points that an attempt got, averaged over its judges."""
    judges = [name for name in row if name.startswith("points_") and row[name] is not None and row.get(f"max_{name}")]
    return fmean(row[name] / row[f"max_{name}"] for name in judges) if judges else None
