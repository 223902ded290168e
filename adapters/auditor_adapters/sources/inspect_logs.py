"""Inspect AI's logs: .json, and .eval with deflate or Zstandard."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from string import ascii_uppercase
from typing import Any

from auditor_adapters import archives, jsonfiles
from auditor_adapters.errors import expecting
from auditor_adapters.provenance import Notice, Scoring
from auditor_adapters.runs.run import Found, Measure, Measured, Published, Run, already, digest_of
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.scores import Item
from auditor_adapters.source import File, Request

NAME = "inspect"
GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
CLUSTER_KEYS = {"cluster": "clusters", "subject": "subjects", "category": "categories", "group": "groups"}
# A summary cuts an input short at about 1,000 characters.
LONG_INPUT = 900
MEAN = "mean"
LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit")


def recognises(file: File, keys: set[str]) -> bool:
    return bool(keys & {"header.json", "_journal/start.json"}) or {"eval", "task", "model", "version"} <= keys


def find_runs(files: Sequence[File], request: Request) -> Found:
    found = Found()
    for file in files:
        with expecting(file.name, "an Inspect log"):
            log = _read(file)
            # Where a sample was tried again, the last try counts.
            samples = list({(str(s["id"]), s.get("epoch", 1)): s for s in log.get("samples") or []}.values())
            if log.get("status") != "success" and not any(sample.get("scores") for sample in samples):
                found.lacks(
                    log["eval"]["model"],
                    "incomplete_run",
                    f"{file.name} is from a run that did not finish, and has no scores.",
                )
            elif not samples:
                message = f"{file.name} has no samples. To log them, run Inspect without --no-log-samples."
                found.notices.append(Notice("no_samples", message))
            elif not any(sample.get("scores") for sample in samples):
                found.notices.append(Notice("no_scores", f"{file.name} is not scored. Run `inspect score` on it."))
            else:
                found.runs.append(_run(file, log, samples, request))
    return found


def _read(file: File) -> dict[str, Any]:
    """An archive's summaries stand in for its samples. An unfinished one has only its journal."""
    with file.fetch().open("rb") as stream:
        if stream.read(2) != b"PK":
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
            if len(json.dumps(sample.get("input"))) > LONG_INPUT and whole in stored:
                sample["input"] = json.loads(archive.read(whole))["input"]
        if "reductions.json" in names:
            log["reductions"] = json.loads(archive.read("reductions.json"))
        return log


def _run(file: File, log: Mapping[str, Any], samples: Sequence[Mapping[str, Any]], request: Request) -> Run:
    spec, plan = log["eval"], log.get("plan") or {}
    key = request.columns.get("cluster") or _cluster_key(log, samples)
    epochs = len({sample.get("epoch", 1) for sample in samples})
    items = [
        Item(
            id=str(sample["id"]),
            score=None,
            digest=_digest(sample),
            cluster=None if (subject := (sample.get("metadata") or {}).get(key)) is None else str(subject),
            run=str(sample.get("epoch", 1)) if epochs > 1 else None,
        )
        for sample in samples
    ]
    measured = _measured(items, [dict(_values(sample.get("scores") or {})) for sample in samples])
    _apply_reducers(measured, log, epochs)
    weights, settings = split_weights(as_settings(spec.get("model_args")))
    solvers = "+".join(step["solver"].rpartition("/")[2] for step in plan.get("steps") or [])
    settings |= as_settings(plan.get("config")) | as_settings(spec.get("task_args")) | as_settings({"solver": solvers})
    settings |= as_settings({name: (spec.get("config") or {}).get(name) for name in LIMITS})
    return Run(
        model=spec["model"],
        benchmark=spec["task"].removeprefix("inspect_evals/").replace("/", "."),
        file=file,
        load=already(measured),
        weights=weights,
        settings=settings,
        time=f"{datetime.fromisoformat(spec['created']).astimezone(UTC):%Y%m%d%H%M%S%f}" if "created" in spec else "",
        size=len({sample["id"] for sample in samples if sample.get("scores")}),
        finished=log.get("status") == "success",
        scoring=Scoring(cluster_noun=CLUSTER_KEYS.get(key or "", "clusters")),
        metric=((log.get("results") or {}).get("headline") or {}).get("score"),
    )


def _values(scores: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A scorer that gives an object has a score for each key."""
    for scorer, score in scores.items():
        value = score["value"]
        for name, part in value.items() if isinstance(value, dict) else [("", value)]:
            yield f"{scorer}.{name}" if name else scorer, GRADES.get(part, part) if isinstance(part, str) else part


def _measured(items: Sequence[Item], values: Sequence[Mapping[str, Any]]) -> dict[Measure, Measured]:
    """A sample that ended in an error has no value, and stays as a blank score."""
    measured = {Measure(name, MEAN): Measured() for sample in values for name in sample}
    for measure, found in measured.items():
        for item, sample in zip(items, values, strict=True):
            found.add(item, sample.get(measure.metric))
    return measured


def _apply_reducers(measured: dict[Measure, Measured], log: Mapping[str, Any], epochs: int) -> None:
    """Epochs are kept as runs where the log takes their mean. Under any other reducer its own values are taken."""
    for result in (log.get("results") or {}).get("scores") or []:
        scorer, reducer = result.get("scorer", result["name"]), result.get("reducer") or MEAN
        name = scorer if result["name"] == scorer else f"{scorer}.{result['name']}"
        if (found := measured.get(Measure(name, MEAN))) is None:
            continue
        if reducer != MEAN:
            items = {item.id: item._replace(run=None) for item in found.items}
            reduced = [r for r in log.get("reductions") or [] if (r["scorer"], r.get("reducer")) == (scorer, reducer)]
            rows = [row for part in reduced for row in part["samples"]]
            values = [dict(_values({scorer: row})) for row in rows]
            found = _measured([items[str(row["sample_id"])] for row in rows], values).get(Measure(name, MEAN))
            # The best of 8 is another measure than the best of 2. Only pass@k means the same for any number.
            label = reducer if reducer.startswith("pass_at") else f"{reducer}_of_{epochs}"
            found = measured[Measure(name, label)] = found or Measured(unusable=f"the log has no {reducer} values")
        metrics = result.get("metrics") or {}
        found.published = Published.of((metrics.get("accuracy") or metrics.get("mean") or {}).get("value"))
    for name in {measure.metric for measure in measured if measure.filter != MEAN}:
        if measured[Measure(name, MEAN)].published is None:
            del measured[Measure(name, MEAN)]


def _cluster_key(log: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]) -> str | None:
    """The metadata that the task's own error is clustered by, or else a usual key that every sample has."""
    results = (log.get("results") or {}).get("scores") or []
    own = [(m.get("params") or {}).get("cluster") for result in results for m in (result.get("metrics") or {}).values()]
    keys = (*filter(None, own), *CLUSTER_KEYS)
    return next((key for key in keys if all((s.get("metadata") or {}).get(key) is not None for s in samples)), None)


def _digest(sample: Mapping[str, Any]) -> str:
    """Choices may be shuffled, so they are sorted and the target's letters are spelt out. Old summaries lack them."""
    target, choices = sample.get("target"), sample.get("choices") or []
    letters = dict(zip(ascii_uppercase, choices, strict=False))
    targets = sorted(letters.get(str(one), str(one)) for one in (target if isinstance(target, list) else [target]))
    return digest_of("choices" if choices else "input", " ".join(_texts(sample.get("input"))), sorted(choices), targets)


def _texts(content: Any) -> Iterator[str]:
    """The text of an input, without the ids that its messages get anew in each run."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        yield from (text for part in content for text in _texts(part))
    elif isinstance(content, dict) and content.get("role") != "system":
        yield from _texts(content.get("content") or content.get("text"))
