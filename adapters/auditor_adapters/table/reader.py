"""Reading score tables into `Scores`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import duckdb

from auditor_adapters.core.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, LocalFile, Plan, Request
from auditor_adapters.support import sql
from auditor_adapters.support.errors import RateLimitError, SourceError, cause_of
from auditor_adapters.support.names import listing, option, plain, quoted
from auditor_adapters.support.progress import counting
from auditor_adapters.table import filetypes, folders, repeats
from auditor_adapters.table.advice import missing_roles_error
from auditor_adapters.table.cells import Cells, EmptyTableError, LayoutError
from auditor_adapters.table.counted import Counted, unlike_references
from auditor_adapters.table.folders import AddedTable, Place, UnreadTable
from auditor_adapters.table.frames import open_frame
from auditor_adapters.table.headers import (
    CLUSTER_NOUNS,
    FACT,
    FILE_NAME,
    NEEDED,
    PLAIN_SCORES,
    QUESTIONS,
    TEXT_NAMES,
    roles_named,
)
from auditor_adapters.table.in_memory import held_table, one_model_table, score_vector
from auditor_adapters.table.item_ids import pair_items
from auditor_adapters.table.layout import Layout, find_roles, has_column
from auditor_adapters.table.published.layout import published_layout
from auditor_adapters.table.published.reader import read_published
from auditor_adapters.table.rows import TableRows, TooFewColumnsError
from auditor_adapters.table.votes.layout import CANDIDATE, COUNTED_IF, against_one, between_two
from auditor_adapters.table.votes.reader import VoteReader
from auditor_adapters.table.votes.sided import ARENA_COLUMN
from auditor_adapters.table.wide import as_predictions, as_wide

TABLE = Provenance("table")
# More files than this share one display of progress, since starting one takes as long as reading a small file.
MOST_SHOWN = 10


@dataclass(frozen=True)
class _Input:
    """A file or a frame. Its tables can be queried until the next is opened."""

    name: str
    revision: Callable[[], str | None]
    tables: Callable[[Scores], Iterable[Cells]]
    # A stranger's file, which the user cannot mend.
    remote: bool = False


def plan_tables(files: Sequence[File], request: Request, about: Provenance = TABLE) -> Plan:
    """`about` has the name, title and credit of the source that the tables are from."""

    def input_of(file: File) -> _Input:
        test = partial(roles_named, named=request.columns)
        tables = partial(filetypes.open_tables, file=file, saved=request.saved, test=test, named=request.columns)
        return _Input(file.name, lambda: file.revision, tables, remote=not isinstance(file, LocalFile))

    _refuse_harness_options(request)
    if len(files) == 1 and filetypes.suffix(Path(files[0].name)) in filetypes.YAML and not request.one_model:
        from auditor_adapters.table.published.aider import read_aider

        return Plan(files, lambda scores: read_aider(files[0], request, scores, about))
    return Plan(files, lambda scores: _TableReader(list(map(input_of, files)), request, scores).read(about))


def plan_in_memory(target: object, called: str, request: Request) -> Plan:
    _refuse_harness_options(request)
    if request.one_model and (vector := score_vector(target)) is not None:
        table, request = one_model_table(vector, request)
    else:
        # Only once, since a stream cannot be read again.
        table = held_table(target, called, request)
    texts = {FACT + name: name for names in TEXT_NAMES.values() for name in names if request.texts}
    # Arena's own columns hold objects, which are written out only where they are named.
    texts |= {FACT + name: name for name in (*COUNTED_IF, *[ARENA_COLUMN] * bool(request.traits))}
    given = _Input(
        called, lambda: None, lambda scores: [open_frame(scores, table, called, {**texts, **request.columns})]
    )
    return Plan((), lambda scores: _TableReader([given], request, scores).read(TABLE))


def _refuse_harness_options(request: Request) -> None:
    given = {"filter": request.filters, "items": request.items}
    if unused := [f"--{name}" for name, value in given.items() if value]:
        raise SourceError(f"A score table takes no {listing(unused)}. Choose its score with --score-column.")


def _question_columns(layout: Layout) -> set[str]:
    columns = (i for i in (layout.question, layout.roles.get("item")) if i is not None)
    return {plain(layout.cells.name(i)) for i in columns} & set(QUESTIONS)


class _TableReader:
    """All the tables of a target. A table's number in `self.tables` is its `file` in the scores."""

    def __init__(self, inputs: Sequence[_Input], request: Request, scores: Scores) -> None:
        self.inputs, self.scores = inputs, scores
        self.input_of = {given.name: given for given in inputs}
        self.by_file = {role for role in ("model", "benchmark") if request.columns.get(role) == FILE_NAME}
        self.request = replace(request, columns={**request.columns, **dict.fromkeys(self.by_file, "none")})
        self.counted = Counted.asked(request)
        self.where = listing((given.name for given in inputs), 2)
        self.tables: list[AddedTable] = []
        self.unread: list[UnreadTable] = []
        self.faults: dict[str, SourceError] = {}
        self.published: Callable[[Provenance], Provenance] | None = None
        self.votes = VoteReader(self.request, scores, several=len(inputs) > 1)

    def read(self, about: Provenance) -> Provenance:
        if self.request.sizes and (len(self.inputs) > 1 or self.request.one_model):
            raise SourceError("--n is for one table with every model's published score. Give that table alone.")
        self._add_inputs()
        if self.published:
            return self.published(about)
        if self.votes.mappings and not self.tables:
            return self._with_votes(about)
        if self.faults and not self.tables:
            raise next(iter(self.faults.values()))
        passed = folders.sidecars_unread(self.unread, self.tables, self.scores, self._refuse)
        passed |= folders.sidecars_added(self.tables, self.scores)
        kept = [table for table in self.tables if table.name not in passed]
        notices = [notice for table in kept for notice in table.notices]
        notices += [
            Notice("unavailable", f"{name} is left out. {cause_of(fault)}") for name, fault in self.faults.items()
        ]
        if passed:
            message = f"Passed over, since they hold no item scores: {listing(sorted(passed), 100)}."
            notices.append(Notice("unknown_files", message))
        if voted := [file for file, _ in self.votes.mappings]:
            message = f"Passed over, since votes cannot join item scores: {listing(voted)}. Audit those alone."
            notices.append(Notice("unknown_files", message))
        folders.refuse_unlike_scores(kept)
        notices += self._name_models(kept)
        notices += self._check_benchmarks(kept)
        rules, said_of_counts = self.counted.settle(self.scores, kept[0].layout) if self.counted else (Scoring(), [])
        notices += said_of_counts
        questions = {name for table in kept for name in _question_columns(table.layout)}
        notices += pair_items(self.scores, self.request, self.where, questions)
        notices += unlike_references(self.scores, self.counted.metric if self.counted else None)
        self.scores.advise_on_repeat = self._advise_on_repeat
        origins = tuple(Origin(table.file, self.input_of[table.file].revision(), table.mapping) for table in kept)
        noun = CLUSTER_NOUNS.get(plain(origins[0].columns.get("cluster", "")), "clusters")
        scoring = {name: replace(rules, cluster_noun=noun) for name in self.scores.distinct("benchmark")}
        # An empty file may be a run that is still being written.
        unfinished = bool(self.faults) or any(isinstance(one.error, EmptyTableError) for one in self.unread)
        said = tuple(dict.fromkeys(notices))
        return replace(about, origins=origins, scoring=scoring, notices=said, partial=unfinished)

    def _with_votes(self, about: Provenance) -> Provenance:
        voted = [file for file, _ in self.votes.mappings]
        found = self.votes.finish(about, self.where, [self.input_of[file].revision() for file in voted])
        said = [Notice("unavailable", f"{name} is left out. {cause_of(fault)}") for name, fault in self.faults.items()]
        if self.unread:
            names = listing(sorted(one.name for one in self.unread), 100)
            said.append(Notice("unknown_files", f"Passed over, since they hold no votes: {names}."))
        unfinished = bool(self.faults) or any(isinstance(one.error, EmptyTableError) for one in self.unread)
        return replace(found, notices=(*found.notices, *said), partial=unfinished)

    def _add_inputs(self) -> None:
        many = len(self.inputs) > MOST_SHOWN
        together = counting(f"Reading {self.where}", len(self.inputs)) if many else nullcontext(lambda _: None)
        with together as advance:
            for given in self.inputs:
                self._add_input(given)
                advance(1)

    def _add_input(self, given: _Input) -> None:
        try:
            with filetypes.reading(given.name), self.scores.working(f"Reading {given.name}"):
                for cells in given.tables(self.scores):
                    self._add_or_note(given, cells)
        except LayoutError as error:
            self.unread.append(UnreadTable(given.name, given.name, error))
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
        if cells.has_siblings and self.request.sizes:
            raise SourceError(f"--n is for one table, and {given.name} has several. Choose one with --worksheet.")
        if cells.has_siblings and self.request.exclude.among([cells.worksheet or ""], "worksheet"):
            return
        if not self.counted and (layout := between_two(name, cells, self.request, self.scores)):
            self.votes.add(given.name, name, layout)
            return
        try:
            self._add(given, name, cells)
        except SourceError as error:
            # Wins and losses are no scores, so only a table that has failed as one is looked at for them.
            stem = Place.of(given.name, cells.worksheet).stem if self._is_one_of_many(cells) else CANDIDATE
            with suppress(LayoutError):
                if not self.request.one_model and (layout := against_one(name, cells, self.request, self.scores, stem)):
                    self.votes.add(given.name, name, layout)
                    return
            # A config's words and blanks are no fault.
            no_table = cells.from_object or isinstance(error, LayoutError)
            if not (no_table and self._is_one_of_many(cells)):
                raise
            self.unread.append(UnreadTable.of(name, given.name, error, self.scores, cells, self.request))

    def _add(self, given: _Input, name: str, cells: Cells) -> None:
        if not self._is_one_of_many(cells) and (published := published_layout(name, cells, self.scores, self.request)):
            origin = Origin(given.name, given.revision())
            self.published = partial(read_published, origin, published, self.request, self.scores)
            return
        layout = self._layout(name, cells)
        place = Place.of(given.name, cells.worksheet if cells.has_siblings else None)
        filled = {"benchmark": place.stem} if "benchmark" in self.by_file else {}
        alone = not self._is_one_of_many(cells)
        try:
            table = self._table(name, layout, filled, in_place=alone)
        except TooFewColumnsError:
            raise missing_roles_error(name, layout, self._missing(layout), self.scores) from None
        by_name = [*filled, *(() if "model" in (*layout.roles, layout.wide) or self.request.one_model else ["model"])]
        mapping = dict.fromkeys(by_name, "(worksheet)" if cells.has_siblings else "(file name)") | table.mapping()
        self.tables.append(AddedTable(len(self.tables), name, given.name, place, layout, mapping, table.notices))

    def _table(self, name: str, layout: Layout, filled: Mapping[str, str], *, in_place: bool) -> TableRows:
        table = TableRows(name, layout, self.request, self.scores)
        try:
            table.add(filled, in_place=in_place)
        except duckdb.InvalidInputException:
            if layout.question is None or self.request.match == "question":
                raise
            # The questions only serve a check, and may be in another encoding than UTF-8.
            return self._table(name, replace(layout, question=None), filled, in_place=in_place)
        return table

    def _is_one_of_many(self, cells: Cells) -> bool:
        return len(self.inputs) > 1 or cells.has_siblings or self.request.one_model

    def _missing(self, layout: Layout) -> list[str]:
        """One of many tables may lack a model column: it then holds one model's scores."""
        excused = {
            "model": self._is_one_of_many(layout.cells) or "model" in self.by_file,
            "item": self.request.match == "row",
        }
        return [role for role in NEEDED if role not in layout.roles and not excused.get(role)]

    def _layout(self, name: str, cells: Cells) -> Layout:
        many, asked = self._is_one_of_many(cells), self.request.columns.get("score")
        if self.counted:
            keyed = None if many or self.by_file else self.counted.key_of_wide(name, cells, self.request.columns)
            if keyed and (predicted := as_predictions(name, keyed, self.scores, self.request)):
                return predicted
            layout = self.counted.layout(name, cells, self.request.columns)
            if missing := self._missing(layout):
                raise missing_roles_error(name, layout, missing, self.scores)
            return layout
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

    def _name_models(self, tables: Sequence[AddedTable]) -> Iterator[Notice]:
        unnamed = [table for table in tables if "model" not in (*table.layout.roles, table.layout.wide)]
        if not unnamed:
            return
        if self.request.one_model and len(unnamed) == len(tables):
            self.scores.rewrite(model="''")
            return
        if wide := [table for table in tables if table.layout.wide == "model"]:
            names = quoted(wide[0].layout.cells.name(i) for i in wide[0].layout.spread)
            yield Notice("columns_as_models", f"{wide[0].name} has no score column, so these are models: {names}.")
        places = [table.place for table in unnamed]
        names_given = folders.model_names(places, self.where, stems_are_benchmarks="benchmark" in self.by_file)
        names_given = folders.without_marks(names_given, folders.SHARD_MARK)
        joined = folders.without_marks(names_given, folders.RUN_MARK)
        if joined != names_given and not self.request.repeats:
            runs = listing((name for name, one in zip(names_given, joined, strict=True) if name != one), 3)
            message = f"{runs} are ranked as separate models. If they are runs of the same models, add --repeats runs."
            yield Notice("runs_as_models", message)
        chosen = dict(zip((t.number for t in unnamed), joined if self.request.repeats else names_given, strict=True))
        listed = ", ".join(sql.literal(chosen.get(number)) for number in range(len(self.tables)))
        self.scores.rewrite(model=f"coalesce(model, [{listed}][file + 1])")

    def _check_benchmarks(self, tables: Sequence[AddedTable]) -> Iterator[Notice]:
        if not (lacking := [table.name for table in tables if "benchmark" not in table.mapping]):
            return
        if len(lacking) < len(tables):
            raise SourceError(
                f"There is no benchmark column in {listing(lacking)}, though other files have one. If all are one "
                "benchmark, add --benchmark-column none. Otherwise add that column."
            )
        pooled = "min(file) < max(file) and count(distinct item) = count(*)"
        several = len(tables) > 1 and not self.request.batches
        if several and self.scores.fetch(f"select 1 from scores group by model, run having {pooled}"):
            message = "A model's items from several files are pooled as one benchmark. If each file is a benchmark, add"
            yield Notice("pooled_files", f"{message} --benchmark-column {FILE_NAME}.")

    def _advise_on_repeat(self, first: int, second: int) -> str:
        one = self.tables[first]
        if first != second:
            return repeats.across_tables(self.scores, one, self.tables[second], self.request)
        with filetypes.reading(one.file):
            tables = self.input_of[one.file].tables(self.scores)
            cells = next(cells for cells in tables if cells.worksheet == one.layout.cells.worksheet)
            try:
                return repeats.within_table(self.scores, self._layout(one.name, cells))
            except duckdb.InvalidInputException:
                # Columns that were not needed may be in another encoding than UTF-8.
                return repeats.AS_RUNS
