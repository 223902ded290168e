"""Reading score tables into `Scores`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import duckdb

from auditor_adapters.core.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, LocalFile, Plan, Request
from auditor_adapters.support import sql
from auditor_adapters.support.errors import RateLimitError, SourceError
from auditor_adapters.support.names import listing, option, plain, quoted
from auditor_adapters.table import filetypes, repeats
from auditor_adapters.table.advice import LayoutError, missing_roles_error
from auditor_adapters.table.cells import Cells, EmptyTableError
from auditor_adapters.table.frames import FRAME, open_frame
from auditor_adapters.table.headers import CLUSTER_NOUNS, FILE_NAME, NEEDED, PLAIN_SCORES, QUESTIONS, roles_named
from auditor_adapters.table.item_ids import pair_items
from auditor_adapters.table.layout import Layout, NoSuchColumnError, find_roles, has_column
from auditor_adapters.table.model_names import RUN_MARK, SHARD_MARK, Place, model_names, without_marks
from auditor_adapters.table.rows import Table, TooFewColumnsError
from auditor_adapters.table.sidecars import Read, Unread, refuse_unlike_scores, sidecars_among, sort_unread
from auditor_adapters.table.wide import as_wide

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class _Input:
    """A file or a frame. Its tables can be queried until the next is opened."""

    name: str
    revision: Callable[[], str | None]
    tables: Callable[[Scores], Iterable[Cells]]
    # A stranger's file, which the user cannot mend.
    remote: bool = False


def plan_tables(files: Sequence[File], request: Request) -> Plan:
    def input_of(file: File) -> _Input:
        test = partial(roles_named, named=request.columns)
        tables = partial(filetypes.open_tables, file=file, saved=request.saved, test=test, named=request.columns)
        return _Input(file.name, lambda: file.revision, tables, remote=not isinstance(file, LocalFile))

    _refuse_harness_options(request)
    return Plan(files, lambda scores: _Tables(list(map(input_of, files)), request, scores).read())


def plan_frame(frame: "pd.DataFrame", request: Request) -> Plan:
    _refuse_harness_options(request)
    given = _Input(FRAME, lambda: None, lambda scores: [open_frame(scores, frame, request.columns)])
    return Plan((), lambda scores: _Tables([given], request, scores).read())


def _refuse_harness_options(request: Request) -> None:
    given = {"metric": request.metrics, "filter": request.filters, "items": request.items}
    if unused := [f"--{name}" for name, value in given.items() if value]:
        score = option("--score-column", request.metrics[0][1]) if request.metrics else "--score-column"
        raise SourceError(f"A score table takes no {listing(unused)}. Choose its score with {score}.")


def _question_columns(layout: Layout) -> set[str]:
    columns = (i for i in (layout.question, layout.roles.get("item")) if i is not None)
    return {plain(layout.cells.name(i)) for i in columns} & set(QUESTIONS)


def _cause(error: SourceError) -> str:
    """Its first sentence, and any that offers an option. The rest is advice for the file's owner."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", str(error))
    return " ".join([first, *(sentence for sentence in rest if " --" in sentence)])


class _Tables:
    """All the tables of a target. A table's number in `self.tables` is its `file` in the scores."""

    def __init__(self, inputs: Sequence[_Input], request: Request, scores: Scores) -> None:
        self.inputs, self.scores = inputs, scores
        self.by_file = {role for role in ("model", "benchmark") if request.columns.get(role) == FILE_NAME}
        self.request = replace(request, columns={**request.columns, **dict.fromkeys(self.by_file, "none")})
        self.where = listing((given.name for given in inputs), 2)
        self.tables: list[Read] = []
        self.sources: list[_Input] = []
        self.unread: list[Unread] = []
        self.faults: dict[str, SourceError] = {}

    def read(self) -> Provenance:
        for given in self.inputs:
            self._add_input(given)
        if self.faults and not self.tables:
            raise next(iter(self.faults.values()))
        passed = sort_unread(self.unread, self.tables, self.scores, self._refuse) | sidecars_among(
            self.tables, self.scores
        )
        kept = [table for table in self.tables if table.name not in passed]
        notices = [notice for table in kept for notice in table.notices]
        notices += [
            Notice("unavailable", f"{name} is left out. {_cause(fault)}") for name, fault in self.faults.items()
        ]
        if passed:
            message = f"Passed over, since they hold no item scores: {listing(sorted(passed), 100)}."
            notices.append(Notice("unknown_files", message))
        refuse_unlike_scores(kept)
        notices += self._name_models(kept)
        notices += self._check_benchmarks(kept)
        questions = {name for table in kept for name in _question_columns(table.layout)}
        notices += pair_items(self.scores, self.request, self.where, questions)
        self.scores.advise_on_repeat = self._advise_on_repeat
        origins = tuple(Origin(table.file, self.sources[table.number].revision(), table.mapping) for table in kept)
        noun = CLUSTER_NOUNS.get(plain(origins[0].columns.get("cluster", "")), "clusters")
        scoring = {name: Scoring(cluster_noun=noun) for name in self.scores.distinct("benchmark")}
        # An empty file may be a run that is still being written.
        unfinished = bool(self.faults) or any(isinstance(one.error, EmptyTableError) for one in self.unread)
        said = tuple(dict.fromkeys(notices))
        return Provenance("table", origins=origins, scoring=scoring, notices=said, partial=unfinished)

    def _add_input(self, given: _Input) -> None:
        try:
            with filetypes.reading(given.name), self.scores.working(f"Reading {given.name}"):
                for cells in given.tables(self.scores):
                    self._add_or_note(given, cells)
        except (EmptyTableError, LayoutError) as error:
            self.unread.append(Unread(given.name, given.name, error))
        except SourceError as error:
            if len(self.inputs) == 1 or isinstance(error, RateLimitError):
                raise
            self._refuse(error, given.name)

    def _refuse(self, error: SourceError, name: str) -> None:
        """One of several tables is faulty. One's own is an error, and a stranger's is left out."""
        if not all(given.remote for given in self.inputs):
            raise SourceError(f"{error} To go on without it, add {option('--exclude', name)}") from error
        self.faults[name] = error

    def _add_or_note(self, given: _Input, cells: Cells) -> None:
        name = f"{given.name}, worksheet {cells.worksheet!r}" if cells.has_siblings else given.name
        if cells.has_siblings and self.request.exclude.among([cells.worksheet or ""], "worksheet"):
            return
        try:
            self._add(given, name, cells)
        except SourceError as error:
            # A config's words and blanks are no fault.
            no_table = cells.from_object or isinstance(error, LayoutError | NoSuchColumnError | EmptyTableError)
            if not (no_table and self._is_one_of_many(cells)):
                raise
            self.unread.append(Unread.of(name, given.name, error, self.scores, cells, self.request))

    def _add(self, given: _Input, name: str, cells: Cells) -> None:
        layout = self._layout(name, cells)
        place = Place.of(given.name, cells.worksheet if cells.has_siblings else None)
        filled = {"benchmark": place.stem} if "benchmark" in self.by_file else {}
        alone = not self._is_one_of_many(cells)
        try:
            table = self._table(name, layout, filled, in_place=alone)
        except TooFewColumnsError:
            raise missing_roles_error(name, layout, self._missing(layout), self.scores) from None
        by_name = [*filled, *(() if "model" in (*layout.roles, layout.wide) else ["model"])]
        mapping = dict.fromkeys(by_name, "(worksheet)" if cells.has_siblings else "(file name)") | table.mapping()
        self.tables.append(Read(len(self.tables), name, given.name, place, layout, mapping, table.notices))
        self.sources.append(given)

    def _table(self, name: str, layout: Layout, filled: Mapping[str, str], *, in_place: bool) -> Table:
        table = Table(name, layout, self.request, self.scores)
        try:
            table.add(filled, in_place=in_place)
        except duckdb.InvalidInputException:
            if layout.question is None or self.request.match == "question":
                raise
            # The questions only serve a check, and may be in another encoding than UTF-8.
            return self._table(name, replace(layout, question=None), filled, in_place=in_place)
        return table

    def _is_one_of_many(self, cells: Cells) -> bool:
        return len(self.inputs) > 1 or cells.has_siblings

    def _missing(self, layout: Layout) -> list[str]:
        """One of many tables may lack a model column: it then holds one model's scores."""
        excused = {
            "model": self._is_one_of_many(layout.cells) or "model" in self.by_file,
            "item": self.request.match == "row",
        }
        return [role for role in NEEDED if role not in layout.roles and not excused.get(role)]

    def _layout(self, name: str, cells: Cells) -> Layout:
        many, asked = self._is_one_of_many(cells), self.request.columns.get("score")
        # One file may call its score 'f1' and the next 'score'. Any other name could be another measure.
        own = next((column for column in PLAIN_SCORES if column in cells.header), None)
        if many and asked and own and not has_column(cells, asked):
            layout = find_roles(name, cells, {**self.request.columns, "score": own})
            message = f"{name} has no column {asked!r}, so its column {own!r} is taken."
            layout = replace(layout, notices=(*layout.notices, Notice("other_score_column", message)))
        else:
            layout = find_roles(name, cells, self.request.columns)
        wide = None if "model" in self.by_file else as_wide(name, layout, self.scores, self.request, one_of_many=many)
        if wide is None and (missing := self._missing(layout)):
            raise missing_roles_error(name, layout, missing, self.scores)
        return wide or layout

    def _name_models(self, tables: Sequence[Read]) -> Iterator[Notice]:
        unnamed = [table for table in tables if "model" not in (*table.layout.roles, table.layout.wide)]
        if not unnamed:
            return
        if wide := [table for table in tables if table.layout.wide == "model"]:
            names = quoted(wide[0].layout.cells.name(i) for i in wide[0].layout.spread)
            yield Notice("columns_as_models", f"{wide[0].name} has no score column, so these are models: {names}.")
        places = [table.place for table in unnamed]
        names_given = model_names(places, self.where, stems_are_benchmarks="benchmark" in self.by_file)
        names_given = without_marks(names_given, SHARD_MARK)
        joined = without_marks(names_given, RUN_MARK)
        if joined != names_given and not self.request.repeats:
            runs = listing((name for name, one in zip(names_given, joined, strict=True) if name != one), 3)
            message = f"{runs} are ranked as separate models. If they are runs of the same models, add --repeats runs."
            yield Notice("runs_as_models", message)
        chosen = dict(zip((t.number for t in unnamed), joined if self.request.repeats else names_given, strict=True))
        listed = ", ".join(sql.literal(chosen.get(number)) for number in range(len(self.tables)))
        self.scores.rewrite(model=f"coalesce(model, [{listed}][file + 1])")

    def _check_benchmarks(self, tables: Sequence[Read]) -> Iterator[Notice]:
        if not (lacking := [table.name for table in tables if "benchmark" not in table.mapping]):
            return
        if len(lacking) < len(tables):
            raise SourceError(
                f"There is no benchmark column in {listing(lacking)}, though other files have one. If all are one "
                "benchmark, add --benchmark-column none. Otherwise add that column."
            )
        pooled = "min(file) < max(file) and count(distinct item) = count(*)"
        if len(tables) > 1 and self.scores.fetch(f"select 1 from scores group by model, run having {pooled}"):
            message = "A model's items from several files are pooled as one benchmark. If each file is a benchmark, add"
            yield Notice("pooled_files", f"{message} --benchmark-column {FILE_NAME}.")

    def _advise_on_repeat(self, first: int, second: int) -> str:
        one, other = self.tables[first], self.tables[second]
        if (
            one.layout.wide == "model"
            and len(self.tables) > 1
            and (fix := repeats.as_measures(self.scores, one.layout))
        ):
            return fix
        if first != second:
            worksheets = [one.place.stem, other.place.stem] if one.file == other.file else []
            files, places = [one.file, other.file], [one.place, other.place]
            return repeats.across_tables(self.scores, files, places, worksheets, wide=bool(one.layout.wide))
        with filetypes.reading(one.file):
            tables = self.sources[first].tables(self.scores)
            cells = next(cells for cells in tables if cells.worksheet == one.layout.cells.worksheet)
            try:
                return repeats.within_table(self.scores, self._layout(one.name, cells))
            except duckdb.InvalidInputException:
                # Columns that were not needed may be in another encoding than UTF-8.
                return repeats.AS_RUNS
