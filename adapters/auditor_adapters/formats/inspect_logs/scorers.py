"""The scores of an Inspect log's samples, under each scorer and reducer, and what the log publishes of them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.runs.published import in_unit, recompute
from auditor_adapters.runs.run import Measure, Measured, Published, as_cluster

GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
MEAN = "mean"
MEANS = ("accuracy", "mean")
SPREAD = re.compile(r"std|stderr|var\b|(\b|_)ci(\b|_)")
Json = Mapping[str, Any]


def measures_of(
    log: Json, samples: Sequence[Json], items: Sequence[Item], cluster: str | None
) -> dict[Measure, Measured]:
    """Epochs are kept as runs where the log takes their mean. Under any other reducer its own values are taken.

    `cluster` is the metadata that the user asked to cluster by.
    """
    measured = _measured(items, [dict(_values(sample.get("scores") or {})) for sample in samples])
    reported = []
    for result in results_of(log):
        measure = _measure(result, samples)
        if (found := measured.get(Measure(measure.metric, MEAN))) is None:
            continue
        if measure.filter != MEAN:
            found = _reduced(log, result, measure.metric, found)
        measured[measure] = _with_published(found, log, result, samples, cluster)
        reported.append(measure)
    for name in {measure.metric for measure in measured if measure.filter != MEAN}:
        if Measure(name, MEAN) not in reported:
            del measured[Measure(name, MEAN)]
    # In the log's order, whose first is the default.
    return {measure: measured[measure] for measure in (*reported, *measured)}


def headline_of(log: Json, samples: Sequence[Json]) -> Measure | None:
    result = _headline_result(log)
    return None if result is None else _measure(result, samples)


def results_of(log: Json) -> list[Json]:
    return (log.get("results") or {}).get("scores") or []


def cluster_of(sample: Json, key: str | None) -> str | None:
    return as_cluster((sample.get("metadata") or {}).get(key))


def _headline(log: Json) -> Json:
    return (log.get("results") or {}).get("headline") or log["eval"].get("headline_metric") or {}


def _headline_result(log: Json) -> Json | None:
    """As in Inspect, each field that is set narrows the scores, and the first that is left counts."""
    headline = _headline(log)
    fields = {"scorer": headline.get("scorer"), "name": headline.get("score"), "reducer": headline.get("reducer")}
    fitting = (
        result
        for result in results_of(log)
        if all(wanted in (None, result.get(key)) for key, wanted in fields.items())
        and headline.get("metric") in (None, *(result.get("metrics") or {}))
    )
    return next(fitting, None) if headline else None


def _measure(result: Json, samples: Sequence[Json]) -> Measure:
    scorer, reducer = result.get("scorer", result["name"]), result.get("reducer") or MEAN
    name = scorer if result["name"] == scorer else f"{scorer}.{result['name']}"
    # The best of 8 is another measure than the best of 2. Only pass@k means the same for any number.
    if reducer == MEAN or reducer.startswith("pass_at"):
        return Measure(name, reducer)
    return Measure(name, f"{reducer}_of_{len({sample.get('epoch', 1) for sample in samples})}")


def _values(scores: Json) -> Iterator[tuple[str, Any]]:
    """A scorer that gives an object has a score for each key."""
    for scorer, score in scores.items():
        value = score["value"]
        for name, part in value.items() if isinstance(value, dict) else [("", value)]:
            yield f"{scorer}.{name}" if name else scorer, part


def _measured(items: Sequence[Item], values: Sequence[Json]) -> dict[Measure, Measured]:
    """A sample that ended in an error has no value, and one that is unscored has NaN. Both stay as blank scores."""
    names = dict.fromkeys(name for sample in values for name in sample)
    scored = {name for sample in values for name, value in sample.items() if not _is_blank(value)}
    # NaN in place of a scorer's object is no measure of its own.
    keyed = {name for name in names if name not in scored and any(other.startswith(f"{name}.") for other in names)}
    measured = {Measure(name, MEAN): Measured() for name in names if name not in keyed}
    for measure, found in measured.items():
        for item, sample in zip(items, values, strict=True):
            found.add(item, sample.get(measure.metric), GRADES)
    return measured


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _reduced(log: Json, result: Json, name: str, epochs: Measured) -> Measured:
    scorer, reducer = result.get("scorer", result["name"]), result["reducer"]
    items = {item.id: item._replace(run=None) for item in epochs.items}
    reductions = log.get("reductions") or []
    reduced = [part for part in reductions if (part["scorer"], part.get("reducer")) == (scorer, reducer)]
    rows = [row for part in reduced for row in part["samples"]]
    found = _measured([items[str(row["sample_id"])] for row in rows], [dict(_values({scorer: row})) for row in rows])
    return found.get(Measure(name, MEAN)) or Measured(unusable=f"the log has no {reducer} values")


def _with_published(found: Measured, log: Json, result: Json, samples: Sequence[Json], cluster: str | None) -> Measured:
    """The headline's metric is what the log publishes. Without one, it is the first mean."""
    metrics = result.get("metrics") or {}
    name = _headline(log).get("metric") if result is _headline_result(log) else None
    if name is None or SPREAD.search(name):
        plain = (name for name in MEANS if name in metrics)
        name = next(plain, None) or next((name for name, one in metrics.items() if _is_mean(name, one)), None)
    if name is None:
        return found
    params, task = metrics[name].get("params") or {}, log["eval"]["task"]
    found = replace(found, published=Published.of(metrics[name].get("value")))
    if not _is_mean(name, metrics[name]):
        shown, mean = in_unit(found.published, found.items), recompute(found.items, Scoring())
        if shown is None or mean is None or shown.agrees(mean):
            return found
        message = f"The headline of {task} is {name!r}, which is not the mean of its samples. This ranks that mean."
        plain_mean = next((metrics[other].get("value") for other in MEANS if other in metrics), None)
        published = Published.of(plain_mean) or found.published
        return replace(found, published=published, notices=[Notice("not_the_site", message)])
    if params.get("all") != "groups":
        return found
    key = params["group_key"]
    if cluster not in (None, key):
        message = (
            f"The headline of {task} is a mean of its groups by {key!r}. With --cluster-column, samples are pooled."
        )
        return replace(found, published=None, notices=[Notice("not_the_site", message)])
    # Inspect makes a group of the samples whose key is empty.
    groups = {str(s["id"]): cluster_of(s, key) or "None" for s in samples}
    return replace(found, average="macro", items=[item._replace(cluster=groups[item.id]) for item in found.items])


def _is_mean(name: str, metric: Json) -> bool:
    """A plain mean, or what `grouped` gives for all the groups of one."""
    params = metric.get("params") or {}
    if "group_key" not in params:
        return name in MEANS
    inner = params.get("metric")
    of_means = str(inner.get("name") if isinstance(inner, dict) else MEAN).rpartition("/")[2] in MEANS
    return of_means and metric.get("name", name) == params.get("all_label", "all")
