"""AlpacaEval's annotations. An instruction is an item, and its score is the judge's preference over the baseline."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.passing import unlike_passing
from auditor_adapters.runs.paths import beside, folders_of, names_of
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, as_cluster, preloaded, score_of
from auditor_adapters.runs.trials import Models, as_trials
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import ContentError, expecting
from auditor_adapters.support.groups import grouped

NAME = "alpacaeval"
PRECEDENCE = 25
LAYOUT = "AlpacaEval's annotations"
FILE_NAME = re.compile(r"annotations\.json")
OUTPUTS = ("model_outputs.json", "reference_outputs.json")
# The judge of AlpacaEval 2.
JUDGE = "weighted_alpaca_eval_gpt4_turbo"
RAW, CONTROLLED = "win_rate", "length_controlled_winrate"
SCORING = Scoring(cluster_noun="data sets")
# Each model's published rates, in percent.
Table = Mapping[str, Mapping[str, float]]


class Annotation(NamedTuple):
    model: str
    judge: str
    baseline: str
    item: Item


def recognises(file: File, keys: set[str]) -> bool:
    named = bool(keys & {"generator_1", "generator_2", "annotator"})
    return named and {"instruction", "output_2", "preference"} <= keys and jsonfiles.is_json(file)


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    return [file for file in others if base_name(file) in OUTPUTS or _is_table(file)]


def find_runs(files: Sequence[File], request: Request, others: Sequence[File] = ()) -> FoundRuns:
    found, tables = FoundRuns(), {file: read_table(file) for file in others if _is_table(file)}
    for file, path_name in zip(files, names_of(files), strict=True):
        with found.opening(file, files, LAYOUT):
            groups = grouped(_annotations(file, request), lambda row: (row.model, row.judge, row.baseline))
            for (model, judge, baseline), rows in groups.items():
                table, folders = _table_for(file, judge, tables), folders_of(file)
                # The board knows a model by its folder, whatever the rows say.
                if len(groups) == 1 and folders[-1:] == (judge,) and (not model or folders[-2] in table):
                    model = folders[-2]
                measured = _measured(rows, table.get(model, {}))
                run = Run(
                    model=model or path_name,
                    benchmark=NAME if judge in (JUDGE, "") else judge.replace("/", "."),
                    file=file,
                    load=preloaded(measured),
                    settings={"baseline": baseline},
                    size=len({row.item.id for row in rows}),
                    scoring=SCORING,
                    remarks=_remarks,
                )
                found.runs.append(run)
    return found


def listed_run(model: str, file: File, table: Table, request: Request) -> Run:
    """The run of a model on the public board, whose file is read only if it is chosen."""
    load = partial(_load, file, table.get(model, {}), request)
    return Run(model, NAME, file, load, scoring=SCORING, remarks=_remarks, fixed_items=True)


def read_table(file: File) -> Table:
    """The first column has the models, and no name."""
    text = file.fetch().read_text(encoding="utf-8-sig", errors="replace")
    table: dict[str, dict[str, float]] = {}
    with suppress(csv.Error):
        header, *rows = [*filter(None, csv.reader(io.StringIO(text)))] or [[]]
        for row in rows:
            for column, cell in zip(header[1:], row[1:], strict=False):
                with suppress(ValueError):
                    table.setdefault(row[0], {})[column] = float(cell)
    return table


def _is_table(file: File) -> bool:
    return file.name.endswith(".csv") and RAW.encode() in jsonfiles.head(file).partition(b"\n")[0]


def _table_for(file: File, judge: str, tables: Mapping[File, Table]) -> Table:
    """The run's own, or else its judge's, or else one that is named after no judge and lies above it."""
    if own := beside(file, "leaderboard.csv"):
        return read_table(own)
    folders = folders_of(file)
    above = (t for t in tables if "_leaderboard" not in base_name(t) and folders[: len(folders_of(t))] == folders_of(t))
    named = (table for table in tables if base_name(table) == f"{judge}_leaderboard.csv")
    return next((tables[table] for table in (*named, *(above if judge == JUDGE else ()))), {})


def _load(file: File, shown: Mapping[str, float], request: Request) -> dict[Measure, Measured]:
    with expecting(file.name, LAYOUT):
        return _measured(_annotations(file, request), shown)


def _annotations(file: File, request: Request) -> list[Annotation]:
    field, rows = request.columns.get("cluster", "dataset"), []
    for row in jsonfiles.records(file):
        question = hash_of(row["instruction"])
        texts = Texts.of(row["instruction"], row.get("output_2"), row.get("output_1")) if request.texts else None
        score, cluster = _score(row["preference"]), as_cluster(row.get(field))
        item = Item(question[:12], score, f"instruction:{question}", cluster, texts=texts)
        model, judge, baseline = (str(row.get(key) or "") for key in ("generator_2", "annotator", "generator_1"))
        rows.append(Annotation(model, judge, baseline, item))
    if not rows:
        raise ContentError(f"{file.name} holds no annotations.")
    return rows


def _score(preference: Any) -> float | None:
    """1 is the baseline and 2 the model. Old files write a draw as 0, and any other number marks a failed judgment."""
    if (value := score_of(preference)) == 0:
        return 0.5
    return value - 1 if value is not None and 1 <= value <= 2 else None


def _measured(rows: Sequence[Annotation], shown: Mapping[str, float]) -> dict[Measure, Measured]:
    # Win rates compare only against one baseline.
    rules = {row.item.id: [(f"a win over {row.baseline}", "")] for row in rows if row.baseline}
    notes = {"rules": rules, "shown": shown}
    measured = Measured(as_trials(row.item for row in rows), Published.of(shown.get(RAW), 100), notes=notes)
    measured.range = 0.0, 1.0
    return {Measure(RAW): measured}


def _remarks(models: Models) -> Iterator[Notice]:
    shown = [(model, one.notes["shown"]) for model, one in models if {RAW, CONTROLLED} <= one.notes["shown"].keys()]
    example = ""
    if shown:
        model, rates = max(shown, key=lambda pair: abs(pair[1][RAW] - pair[1][CONTROLLED]))
        example = f" {model} has {rates[RAW]:.1f} raw and {rates[CONTROLLED]:.1f} there."
    yield Notice(
        "not_the_site",
        "This is the raw win rate. AlpacaEval's site ranks by the length-controlled win rate, which comes from a "
        f"regression and is no mean of item scores, so its order can differ.{example}",
    )
    yield from unlike_passing(models, "leave out those with another baseline, with --exclude")
