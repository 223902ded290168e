"""The rows of one of lm-evaluation-harness's samples files."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.groupings import Groupings
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File
from auditor_adapters.formats.lm_eval.corpus import corpus_measured
from auditor_adapters.formats.lm_eval.texts import texts_of
from auditor_adapters.runs.run import Measure, Measured, Published, as_cluster
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.errors import expecting

ROW_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
# The Open LLM Leaderboard's IFEval score, the mean of the two strict accuracies.
IFEVAL = "strict_acc"


@dataclass(frozen=True)
class TaskResults:
    """What the results file says of the task."""

    config: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[Measure, Any] = field(default_factory=dict)
    group_scores: Mapping[Measure, Any] = field(default_factory=dict)
    higher_is_better: Mapping[str, Any] = field(default_factory=dict)


def read_samples(file: File, task: TaskResults, cluster: str | None, *, texts: bool = False) -> dict[Measure, Measured]:
    """Stream the rows. `cluster` names a field of the documents."""
    values: dict[Measure, list[tuple[Item, Any]]] = {}
    with expecting(file.name, "lm-eval's samples"):
        scored, groupings = [], Groupings()
        for row in jsonfiles.records(file):
            scored.append((_item(row, cluster, texts), row.get("filter"), _values(row)))
            groupings.add(row.get("doc"))
        filters = _filters(task, Counter(item.id for item, _, _ in scored))
        seen: Counter[str] = Counter()
        for item, named, own in scored:
            # Before 0.4.7 a row does not name its filter, but each document's rows come in the filters' order.
            how = named or filters[min(seen[item.id], len(filters) - 1)]
            seen[item.id] += 1
            for metric, value in own.items():
                values.setdefault(Measure(metric, str(how)), []).append((item, value))
        aggregations = {m.get("metric"): m.get("aggregation") for m in task.config.get("metric_list") or []}
    measured = {}
    for measure in sorted(values, key=lambda one: (_place(one.metric, aggregations), _place(one.filter, filters))):
        rows = _without_padding(values[measure])
        found = corpus_measured(measure.metric, aggregations.get(measure.metric), rows) or _measured(rows)
        measured[measure] = found
        found.groupings = groupings.names
        found.published = Published.of(task.scores.get(measure))
        found.whole = Published.of(task.group_scores.get(measure))
        if task.scores and not found.metric:
            found.lower_is_better = task.higher_is_better.get(measure.metric) is False
    return measured | _ifeval(measured)


def _place(name: str | None, declared: Iterable[Any]) -> float:
    """Measures come in the order of the task's configuration, whose first is the default."""
    return next((place for place, own in enumerate(declared) if own == name), float("inf"))


def _item(row: Mapping[str, Any], cluster: str | None, texts: bool) -> Item:
    doc = row.get("doc") or {}
    if "Record ID" in doc:
        # GPQA shuffles its options into each document, and only this names the question.
        digest: str | None = f"record:{doc['Record ID']}"
    elif row.get("doc_hash"):
        digest = f"doc:{row['doc_hash'][:16]}"
    else:
        digest = digest_of("fields", doc) if doc else None
    return Item(
        str(row["doc_id"]),
        None,
        digest,
        as_cluster(doc.get(cluster)),
        question=digest,
        texts=texts_of(row) if texts else None,
    )


def _values(row: Mapping[str, Any]) -> dict[str, Any]:
    metrics = row.get("metrics") or [key for key in row if key not in ROW_FIELDS and not key.endswith("_hash")]
    return {metric: row[metric] for metric in metrics}


def _filters(task: TaskResults, rows: Mapping[str, int]) -> Sequence[str | None]:
    """Without a results file, the filters can only be counted, from the rows that each document has."""
    named = [how["name"] for how in task.config.get("filter_list") or []]
    number = min(rows.values(), default=1)
    counted = [str(place + 1) for place in range(number)] if number > 1 else ["none"]
    return named or list(dict.fromkeys(measure.filter for measure in task.scores)) or counted


def _without_padding(rows: Sequence[tuple[Item, Any]]) -> Sequence[tuple[Item, Any]]:
    """Several workers pad their shares with copies of a document. Repeats that differ are no padding."""
    first: dict[str, tuple[Item, Any]] = {}

    def scored(item: Item, value: Any) -> str:
        return repr((item._replace(texts=None), value))

    if len({item.id for item, _ in rows}) == len(rows):
        return rows
    if all(scored(*first.setdefault(item.id, (item, value))) == scored(item, value) for item, value in rows):
        return list(first.values())
    return rows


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
