"""MMLU-Pro's official prediction files, on disk and on GitHub."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from auditor_adapters import archives, jsonfiles
from auditor_adapters.errors import SourceError, expecting
from auditor_adapters.provenance import Notice, Provenance, Scoring
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.runs.run import Found, Measure, Measured, Run, digest_of
from auditor_adapters.scores import Item
from auditor_adapters.source import File, Plan, Request, base_name
from auditor_adapters.sources.stamps import digits

NAME = USAGE = "mmlu-pro"
SUMMARY = "MMLU-Pro's official prediction files, from GitHub"
REPOSITORY = "TIGER-AI-Lab/MMLU-Pro"
FILE_NAME = re.compile(
    r"(?:model_outputs_)?(?P<model>.+?)(?:_(?P<shots>\d+)-?shots?(?P<time>.*?))?(?:\.json)?(?:\.zip)?"
)
BLANKS = Notice(
    "blank_answers_wrong",
    "A blank answer counts as wrong. MMLU-Pro's own scorer guesses for it, so published scores run higher.",
)


def plan(request: Request) -> Plan:
    from auditor_adapters.net.github import GitHubRepository

    listed = GitHubRepository(REPOSITORY).files("eval_results")
    found = find_runs([file for file in listed if re.search(r"/model_outputs_[^/]+\.zip$", file.name)], request)
    return plan_known(found, request, Provenance(NAME, "MMLU-Pro", f"{REPOSITORY} (Apache-2.0)."))


def recognises(file: File, keys: set[str]) -> bool:
    return {"question_id", "pred", "answer", "options"} <= keys and "model" not in keys


def find_runs(files: Sequence[File], request: Request) -> Found:
    """The model's name is only in the file's."""
    found = Found(notices=[BLANKS])
    for file in files:
        if named := FILE_NAME.fullmatch(base_name(file)):
            found.runs.append(
                Run(
                    model=named["model"],
                    benchmark=NAME,
                    file=file,
                    load=partial(_load, file),
                    settings={"shots": named["shots"]} if named["shots"] else {},
                    time=digits(named["time"] or ""),
                    scoring=Scoring(cluster_noun="subjects"),
                )
            )
    return found


def _load(file: File) -> dict[Measure, Measured]:
    measured, strays = Measured(), 0
    with expecting(file.name, "MMLU-Pro's predictions"):
        for row in _rows(file):
            if not isinstance(row, dict):
                strays += 1
                continue
            digest = digest_of("question", row["question"], row["options"], row["answer"])
            measured.add(Item(str(row["question_id"]), None, digest, row["category"]), row["pred"] == row["answer"])
    if strays:
        measured.notices.append(Notice("stray_entries", f"{file.name} has {strays:,} entries that are no prediction."))
    return {Measure("correct"): measured} if measured.items else {}


def _rows(file: File) -> Iterator[Any]:
    if not file.name.endswith(".zip"):
        yield from jsonfiles.records(file)
        return
    with archives.opened(file) as archive:
        if len(members := archives.json_members(archive)) != 1:
            raise SourceError(f"{file.name} holds {len(members)} JSON files, not one. Leave it out with --models.")
        with io.TextIOWrapper(archive.open(members[0]), encoding="utf-8-sig") as stream:
            yield from jsonfiles.stream_records(stream, file.name)
