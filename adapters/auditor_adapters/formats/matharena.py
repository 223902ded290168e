"""MathArena's outputs. A problem is an item, and its attempts are runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from auditor_adapters.containers import parquet
from auditor_adapters.core.provenance import UNKNOWN_MODEL, Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.errors import expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

NAME = "matharena"
PRECEDENCE = 30
LAYOUT = "MathArena's outputs"
REQUIRED = ("problem_idx", "model_name", "idx_answer")
OPTIONAL = re.compile(r"problem|model_config|correct|(max_)?points_judge_\d+")


def recognises(file: File, keys: set[str]) -> bool:
    return keys >= set(REQUIRED) and file.name.endswith(".parquet")


def find_runs(files: Sequence[File], request: Request, benchmark: str = NAME) -> FoundRuns:
    found = FoundRuns()
    rows: list[dict[str, Any]] = []
    for file in files:
        with found.opening(file, files, LAYOUT):
            wanted = [*REQUIRED, *filter(OPTIONAL.fullmatch, parquet.columns(file))]
            wanted += parquet.columns(file).keys() & {"answer", "gold_answer"} if request.texts else []
            own = [row | {"file": file} for row in parquet.rows(file, wanted)]
            rows += [row for row in own if row["model_name"] and row["problem_idx"] is not None]
            if nameless := sum(not row["model_name"] or row["problem_idx"] is None for row in own):
                message = f"Left out: {count(nameless, 'row')} of {file.name} without a model or a problem."
                found.lacks(UNKNOWN_MODEL, "unavailable", message)
    # A proof competition is scored by its judges' points, whatever `correct` says.
    proofs = any(map(_judges, rows))
    remarks = partial(_missing_problems, len({str(row["problem_idx"]) for row in rows}))
    for (model, config), own in grouped(rows, lambda row: (str(row["model_name"]), row.get("model_config"))).items():
        load, weights = partial(_load, own, proofs=proofs), as_settings({"config": config})
        found.runs.append(Run(model, benchmark, own[0]["file"], load, weights=weights, remarks=remarks))
    return found


def _load(rows: Sequence[Mapping[str, Any]], *, proofs: bool) -> dict[Measure, Measured]:
    measured = Measured()
    for row in rows:
        with expecting(row["file"].name, LAYOUT):
            digest = digest_of("problem", row["problem"]) if row.get("problem") else None
            texts = Texts.of(row.get("problem"), row["answer"], row.get("gold_answer")) if "answer" in row else None
            item = Item(str(row["problem_idx"]), None, digest, run=str(row["idx_answer"]), texts=texts)
            measured.add(item, _points(row) if proofs else row["correct"])
    return {Measure("points" if proofs else "correct"): measured}


def _judges(row: Mapping[str, Any]) -> list[str]:
    """A judge who did not grade an attempt has null or NaN there."""
    given = (name for name in row if name.startswith("points_") and row.get(f"max_{name}"))
    return [name for name in given if row[name] is not None and row[name] == row[name]]


def _points(row: Mapping[str, Any]) -> float | None:
    """The share of the points that an attempt got, averaged over its judges."""
    judges = _judges(row)
    return fmean(row[name] / row[f"max_{name}"] for name in judges) if judges else None


def _missing_problems(problems: int, models: Sequence[tuple[str, Measured]]) -> Iterator[Notice]:
    answered = {model: len({item.id for item in one.items if item.score is not None}) for model, one in models}
    if short := [f"{model} lacks {problems - n:,}" for model, n in answered.items() if n < problems]:
        yield Notice(
            "not_the_site",
            f"This is not MathArena's ranking: of {problems:,} problems, {listing(short)}. The site estimates what "
            "a model lacks. Here it is ranked on what it has or, with --missing common, on the shared problems.",
        )
