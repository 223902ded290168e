"""The rows of one of lm-evaluation-harness's samples files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from auditor_adapters import jsonfiles
from auditor_adapters.errors import SourceError, expecting
from auditor_adapters.runs.run import Measure, Measured, Published, digest_of
from auditor_adapters.scores import Item
from auditor_adapters.source import File

ROW_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
CORPUS_AGGREGATIONS = {"perplexity", "weighted_perplexity", "bits_per_byte", "median", "f1", "matthews_corrcoef"}
# The Open LLM Leaderboard's IFEval score, the mean of the two strict accuracies.
IFEVAL = "strict_acc"


@dataclass(frozen=True)
class Declared:
    """What the results file says of the task."""

    config: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[Measure, Any] = field(default_factory=dict)
    group_scores: Mapping[Measure, Any] = field(default_factory=dict)
    higher_is_better: Mapping[str, Any] = field(default_factory=dict)


def read_samples(file: File, task: Declared, cluster: str | None) -> dict[Measure, Measured]:
    """Stream the rows. `cluster` names a field of the documents."""
    config, scores = task.config, task.scores
    values: dict[Measure, list[tuple[Item, Any]]] = {}
    seen: Counter[Any] = Counter()
    with expecting(file.name, "lm-eval's samples"):
        filters = [how["name"] for how in config.get("filter_list") or []]
        filters = filters or list(dict.fromkeys(measure.filter for measure in scores)) or ["none"]
        for row in jsonfiles.records(file):
            # Before 0.4.7 a row does not name its filter, but each document's rows come in the filters' order.
            how = row.get("filter") or filters[min(seen[row["doc_id"]], len(filters) - 1)]
            seen[row["doc_id"]] += 1
            item = _item(row, cluster)
            for metric in row.get("metrics") or [k for k in row if k not in ROW_FIELDS and not k.endswith("_hash")]:
                values.setdefault(Measure(metric, how), []).append((item, row[metric]))
        aggregations = {m.get("metric"): m.get("aggregation") for m in config.get("metric_list") or []}
    measured = {}
    for measure, rows in values.items():
        found = measured[measure] = _measured(_without_repeats(file, rows))
        found.published = Published.of(scores.get(measure))
        found.whole = Published.of(task.group_scores.get(measure))
        found.lower_is_better = task.higher_is_better.get(measure.metric) is False
        if str(aggregations.get(measure.metric)) in CORPUS_AGGREGATIONS:
            found.unusable = f"it is aggregated as {aggregations[measure.metric]}"
    return measured | _ifeval(measured)


def _item(row: Mapping[str, Any], cluster: str | None) -> Item:
    doc = row.get("doc") or {}
    if "Record ID" in doc:
        # GPQA shuffles its options into each document, and only this names the question.
        digest: str | None = f"record:{doc['Record ID']}"
    elif row.get("doc_hash"):
        digest = f"doc:{row['doc_hash'][:16]}"
    else:
        digest = digest_of("fields", doc) if doc else None
    subject = None if doc.get(cluster) is None else str(doc[cluster])
    return Item(str(row["doc_id"]), None, digest, subject, question=digest)


def _without_repeats(file: File, rows: Sequence[tuple[Item, Any]]) -> list[tuple[Item, Any]]:
    """Several workers pad their shares with copies of a document. Other repeats are refused."""
    first: dict[str, tuple[Item, Any]] = {}
    for item, value in rows:
        if repr(first.setdefault(item.id, (item, value))) != repr((item, value)):
            raise SourceError(f"{file.name} has different rows for doc_id {item.id} under one filter. Run it again.")
    return list(first.values())


def _measured(rows: Sequence[tuple[Item, Any]]) -> Measured:
    """Where a prompt has a list of yes and no, it stays one item, weighted so that the mean is that of all lists."""
    measured = Measured()
    if all(isinstance(value, list) and value and all(isinstance(x, bool) for x in value) for _, value in rows):
        weight = len(rows) / sum(len(value) for _, value in rows)
        measured.range, measured.weighted = (0, weight * max(len(value) for _, value in rows)), True
        rows = [(item, weight * sum(value)) for item, value in rows]
    for item, value in rows:
        measured.add(item, value)
    return measured


def _ifeval(measured: Mapping[Measure, Measured]) -> dict[Measure, Measured]:
    prompts, instructions = (measured.get(Measure(f"{level}_level_{IFEVAL}", "none")) for level in ("prompt", "inst"))
    if not prompts or not instructions or not instructions.range or len(prompts.items) != len(instructions.items):
        return {}
    pairs = zip(prompts.items, instructions.items, strict=True)
    both = Measured([p._replace(score=((p.score or 0) + (i.score or 0)) / 2) for p, i in pairs], weighted=True)
    both.range = 0, (1 + instructions.range[1]) / 2
    if prompts.published and instructions.published:
        both.published = Published.of((prompts.published.score + instructions.published.score) / 2)
    return {Measure(IFEVAL, "none"): both}
