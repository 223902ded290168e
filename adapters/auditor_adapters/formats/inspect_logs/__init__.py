"""Inspect AI's logs: .json, and .eval with deflate or Zstandard."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from string import ascii_uppercase
from typing import Any

from auditor_adapters.containers import archives, jsonfiles
from auditor_adapters.core.groupings import Groupings
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request
from auditor_adapters.core.texts import Texts
from auditor_adapters.formats.inspect_logs.scorers import Json, cluster_of, headline_of, measures_of, results_of
from auditor_adapters.runs.run import FoundRuns, Run, preloaded
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.files import first_bytes

PRECEDENCE = 60
LAYOUT = "an Inspect log"
CLUSTER_KEYS = {"cluster": "clusters", "subject": "subjects", "category": "categories", "group": "groups"}
# A summary cuts an input short at about 1,000 characters.
LONG_INPUT = 900
LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit")


def recognises(file: File, keys: set[str]) -> bool:
    return bool(keys & {"header.json", "_journal/start.json"}) or {"eval", "task", "model", "version"} <= keys


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found, crashed = FoundRuns(), []
    for file in files:
        with found.opening(file, files, LAYOUT):
            log = _read(file, texts=bool(request.texts))
            # Where a sample was tried again, the last try counts.
            samples = list({(str(s["id"]), s.get("epoch", 1)): s for s in log.get("samples") or []}.values())
            run = _run(file, log, samples, request)
            if run.size:
                found.runs.append(run)
            elif request.exclude.covers(run.model, run.benchmark):
                continue
            elif not run.finished:
                crashed.append(run)
            elif not samples:
                message = f"{file.name} has no samples. To log them, run Inspect without --no-log-samples."
                found.warn("no_samples", message)
            else:
                found.warn("no_scores", f"{file.name} is not scored. Run `inspect score` on it.")
    for run in crashed:
        found.warn("incomplete_run", f"{run.file.name} is from a run that did not finish, and has no scores.")
        if not any(later.entry == run.entry and later.time > run.time for later in found.runs):
            found.unread.append(run.model)
    return found


def _read(file: File, *, texts: bool) -> dict[str, Any]:
    """An archive's summaries stand in for its samples. An unfinished one has only its journal."""
    if first_bytes(file.fetch(), 2) != b"PK":
        return dict(jsonfiles.document(file))
    with archives.opened(file) as archive, jsonfiles.decoding(file.name):
        names = archive.namelist()
        log = dict(json.loads(archive.read("header.json" if "header.json" in names else "_journal/start.json")))
        journal = [name for name in names if re.fullmatch(r"_journal/summaries/\d+\.json", name)]
        parts = ["summaries.json"] if "summaries.json" in names else sorted(journal, key=lambda name: (len(name), name))
        log["samples"] = [sample for name in parts for sample in json.loads(archive.read(name))]
        stored = set(names)
        for sample in log["samples"]:
            whole = f"samples/{sample['id']}_epoch_{sample.get('epoch', 1)}.json"
            is_cut = len(json.dumps(sample.get("input"))) > LONG_INPUT
            if (is_cut or texts) and whole in stored:
                content = json.loads(archive.read(whole))
                sample["input"] = content["input"] if is_cut else sample.get("input")
                sample["texts"] = _shown(content) if texts else None
        if "reductions.json" in names:
            log["reductions"] = json.loads(archive.read("reductions.json"))
        return log


def _run(file: File, log: Json, samples: Sequence[Json], request: Request) -> Run:
    spec, plan = log["eval"], log.get("plan") or {}
    asked = request.columns.get("cluster")
    key = asked or _cluster_key(log, samples)
    epochs = len({sample.get("epoch", 1) for sample in samples})
    items = [
        Item(
            id=str(sample["id"]),
            score=None,
            digest=_digest(sample),
            cluster=cluster_of(sample, key),
            run=str(sample.get("epoch", 1)) if epochs > 1 else None,
            texts=(sample.get("texts") or _shown(sample)) if request.texts else None,
        )
        for sample in samples
    ]
    measured, headline = measures_of(log, samples, items, asked), headline_of(log, samples)
    if key is None and (declared := _declared_clusters(log)):
        message = f"{file.name} clusters its error by {declared[0]!r}, which none of its {len(samples):,} samples has."
        for one in measured.values():
            one.notices.append(Notice("missing_clusters", message))
    groupings = Groupings(sample.get("metadata") for sample in samples).names if request.explains else []
    for one in measured.values():
        one.groupings = groupings
    weights, settings = split_weights(as_settings(spec.get("model_args")))
    solvers = "+".join(step["solver"].rpartition("/")[2] for step in plan.get("steps") or [])
    settings |= as_settings(plan.get("config")) | as_settings(spec.get("task_args")) | as_settings({"solver": solvers})
    settings |= as_settings({name: (spec.get("config") or {}).get(name) for name in LIMITS})
    return Run(
        model=spec["model"],
        benchmark=spec["task"].removeprefix("inspect_evals/").replace("/", "."),
        file=file,
        load=preloaded(measured),
        weights=weights,
        settings=settings,
        time=f"{datetime.fromisoformat(spec['created']).astimezone(UTC):%Y%m%d%H%M%S%f}" if "created" in spec else "",
        size=len({sample["id"] for sample in samples if sample.get("scores")}),
        finished=log.get("status") == "success",
        scoring=Scoring(cluster_noun=CLUSTER_KEYS.get(key or "", "clusters")),
        metric=headline.metric if headline else None,
        filter=headline.filter if headline else None,
        versions={
            "harness version": (spec.get("packages") or {}).get("inspect_ai"),
            "task version": spec.get("task_version"),
        },
    )


def _declared_clusters(log: Json) -> list[str]:
    """The metadata that the task's own errors are clustered by."""
    metrics = (metric for result in results_of(log) for metric in (result.get("metrics") or {}).values())
    keys = ((metric.get("params") or {}).get("cluster") for metric in metrics)
    return [key for key in keys if isinstance(key, str)]


def _cluster_key(log: Json, samples: Sequence[Json]) -> str | None:
    """The task's own key, or else the usual one that most samples have."""

    def holders(key: str) -> int:
        return sum(cluster_of(sample, key) is not None for sample in samples)

    usual = max(CLUSTER_KEYS, key=holders)
    return next((key for key in (*_declared_clusters(log), usual) if holders(key)), None)


def _digest(sample: Json) -> str:
    """Choices may be shuffled, so they are sorted and the target's letters are spelt out. Old summaries lack them."""
    target, choices = sample.get("target"), sample.get("choices") or []
    letters = dict(zip(ascii_uppercase, choices, strict=False))
    targets = sorted(letters.get(str(one), str(one)) for one in (target if isinstance(target, list) else [target]))
    return digest_of("choices" if choices else "input", " ".join(_texts(sample.get("input"))), sorted(choices), targets)


def _shown(sample: Json) -> Texts:
    output = sample.get("output") or {}
    replies = [choice.get("message") for choice in output.get("choices") or []]
    answer = output.get("completion") or list(_texts(replies[:1]))
    return Texts.of(list(_texts(sample.get("input"))), answer, sample.get("target"), sample.get("choices"))


def _texts(content: Any) -> Iterator[str]:
    """The text of an input, without the ids that its messages get anew in each run."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        yield from (text for part in content for text in _texts(part))
    elif isinstance(content, dict) and content.get("role") != "system":
        yield from _texts(content.get("content") or content.get("text"))
