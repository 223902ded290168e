"""A batch of items, written beside its order in the forms that harnesses take."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from auditor.analyses.early.order_file import Ids, write_items
from auditor.analyses.early.result import NextBatch
from auditor.model.source import Source
from auditor_adapters.formats import lm_eval
from auditor_adapters.support.files import replacing

DOCUMENT_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


def write_batch(order_path: Path, order: Ids, items: Ids, source: Source) -> NextBatch:
    """A harness gets a file if its ids are the baseline's: if it made the baseline, or a table's ids could be its."""

    def beside(ending: str) -> Path:
        return order_path.with_name(f"{order_path.stem}.{ending}")

    def written(ending: str, text: str) -> str:
        with replacing(beside(ending)) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
        return str(beside(ending))

    write_items(beside("next.csv"), items)
    is_table = not any(origin.task for origin in source.origins)
    samples = _samples(order, items, source) if is_table or lm_eval.NAME in source.adapter else None
    lists = dict(_sample_ids(order, items)) if is_table or "inspect" in source.adapter else {}
    return NextBatch(
        size=sum(map(len, items.values())),
        items={name: tuple(own) for name, own in items.items()},
        path=str(beside("next.csv")),
        lm_eval=written("lm-eval.json", json.dumps(samples)) if samples else None,
        inspect={name: written(*file) for name, file in lists.items()} if len(lists) == len(items) else {},
    )


def _samples(order: Ids, items: Ids, source: Source) -> dict[str, list[int]] | None:
    """The value of lm-evaluation-harness's --samples, if every item is one of its documents."""
    tasks = {origin.task: lm_eval.task_of(origin) for origin in source.origins if origin.task}
    # A table's benchmarks may be tasks.
    tasks = tasks or {name: name for name in order}
    samples: dict[str, list[int]] = {}
    first: dict[str, int] = {}
    for name, ids in order.items():
        chosen = set(items.get(name, ()))
        for item in ids:
            part, _, number = item.rpartition("/")
            # Under --group, an id starts with the benchmark that it came from.
            task = tasks.get(f"{name}/{part}") or tasks.get(part or name)
            if not task or not DOCUMENT_NUMBER.fullmatch(number):
                return None
            first.setdefault(task, int(number))
            if item in chosen:
                samples.setdefault(task, []).append(int(number))
    # The harness runs all of a task for which it has no ids, and it labels its documents as if the ids were sorted.
    return {task: sorted(samples.get(task, [first[task]])) for task in sorted(first)}


def _sample_ids(order: Ids, items: Ids) -> Iterator[tuple[str, tuple[str, str]]]:
    """For each task, a file's ending and the value of Inspect's --sample-id, which splits at commas and trims."""
    for number, name in enumerate(order, 1):
        if name in items and all("," not in item and item == item.strip() for item in items[name]):
            yield name, (f"inspect-{number}.txt" if len(order) > 1 else "inspect.txt", ",".join(items[name]))
