"""Asking for human labels: what a budget buys, and the sheet to fill in."""

import csv
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from auditor.analyses.judge.results import Sheet
from auditor.errors import InputError, OptionError
from auditor.loading.labels import CELL, SEAL
from auditor.loading.targets import open_items
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike, whole_number
from auditor.output.data import spreadsheet_text
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.files import replacing
from auditor_adapters.support.names import count, plain
from auditor_adapters.table.label_sheets import KEY, LABEL
from auditor_stats.base.inputs import MIN_LABELS


def make_sheet(
    target: Any, output: PathLike, items: int, show: tuple[str, ...], seed: int, reading: ReadOptions
) -> Sheet:
    path, items, seed = Path(output), whole_number("n", items, least=1), whole_number("seed", seed, least=0)
    if path.exists():
        raise InputError(f"{path} exists and may hold labels, so it is left as it is. Choose another name with -o.")
    if path.suffix.lower() != ".csv":
        raise OptionError(f"A sheet is a CSV file, so its name must end in .csv, unlike {path}.")
    if taken := [name for name in show if plain(name) in (KEY, LABEL)]:
        raise OptionError(f"--show {taken[0]} would be confused with the sheet's own column. Rename it in the table.")
    with open_items(target, replace(reading, facts=show)) as (scores, provenance, source):
        hidden = {plain(o.columns.get(role, "")) for o in provenance.origins for role in ("model", "score", "human")}
        if revealing := [name for name in show if plain(name) in hidden]:
            raise OptionError(f"--show {revealing[0]} would tell the labeller the model or a score. Leave it out.")
        rows, drawn = draw_sheet(scores, items, seed)
    write_sheet(path, show, rows)
    warnings = []
    if not show:
        message = "The sheet shows nothing to judge. Name the columns with the question and the answer with --show."
        warnings.append(Notice("nothing_shown", message))
    if items < MIN_LABELS and not reading.judged:
        warnings.append(Notice("few_labels", f"A correction needs {MIN_LABELS} labelled items, and 30 are better."))
    return Sheet(source, str(path), drawn, len(rows), show, seed, tuple(warnings))


def draw_sheet(scores: Scores, items: int, seed: int) -> tuple[list[list[str]], int]:
    """The same random items for every model, from each benchmark, in shuffled rows. Also how many items that is.

    Items that have labels already are left out. Of an item's runs, one is drawn.
    """
    rows = scores.fetch(
        f"""select benchmark, item, model, level, {CELL} as cell, {SEAL}, coalesce(facts, []) from scores
        qualify count(human) over (partition by benchmark, item) = 0 and score is not null order by all"""
    )
    # Where no two models share an item, each is a sample of its own.
    apart = not scores.fetch("select 1 from scores group by benchmark, item having count(distinct model) > 1 limit 1")
    pools: dict[tuple[str, str], dict[str, dict[Any, list[list[str]]]]] = {}
    for benchmark, item, model, level, cell, seal, facts in rows:
        items_of_pool = pools.setdefault((benchmark, model if apart else ""), {})
        runs = items_of_pool.setdefault(item, {}).setdefault((model, level), [])
        runs.append([f"{cell}-{seal}", *(spreadsheet_text(fact or "", lines=True) for fact in facts), ""])
    if (fewest := min(map(len, pools.values()), default=0)) < items:
        raise InputError(f"Only {count(fewest, 'item is', 'items are')} left to label. Lower --n.")
    # Data of the same shape get different draws, so that a default seed favours no position.
    data = hashlib.sha256("".join(row[4] for row in rows).encode()).digest()
    random = np.random.default_rng([seed, int.from_bytes(data[:8])])
    sheet = []
    for pool in map(list, map(dict.values, pools.values())):
        for drawn in random.choice(len(pool), items, replace=False):
            sheet += [runs[random.integers(len(runs))] for runs in pool[drawn].values()]
    return [sheet[i] for i in random.permutation(len(sheet))], items * len(pools)


def write_sheet(path: Path, shown: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([[KEY, *map(spreadsheet_text, shown), LABEL], *rows])
