"""The item scores that a source hands over, gathered in DuckDB."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType
from typing import Any, NamedTuple, Self

from auditor_adapters.core.provenance import UNNAMED
from auditor_adapters.core.texts import Texts
from auditor_adapters.support import sql
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.progress import stage

# A null score is an item that the model was given and has no score for. `digest` identifies the question
# behind an item id. `human` is a person's label, or the mean of several people's `ratings`. `level` is a second
# factor, `second` a second metric, and `facts` other columns that were asked for. `file`, `row` and in a wide table
# `col` say where a score was read. `counts` are what a corpus metric sums, and `score` is then that of the item alone.
# A row with a `rival` stands for that many `votes`: its score is the model's points
# in each, its cluster a number, and its `traits` say by how much the model's answer had more of each thing.
COLUMNS = {
    "benchmark": "varchar",
    "model": "varchar",
    "item": "varchar",
    "cluster": "varchar",
    "run": "varchar",
    "score": "double",
    "digest": "varchar",
    "human": "double",
    "ratings": "double[]",
    "level": "varchar",
    "second": "double",
    "facts": "varchar[]",
    "file": "integer",
    "row": "bigint",
    "col": "integer",
    "counts": "double[]",
    "rival": "varchar",
    "votes": "bigint",
    "traits": "double[]",
}


class Item(NamedTuple):
    """A score, or None for a blank. `digest` is 'KIND:HASH' of the question: of one kind, equal questions hash alike.

    `question` is set where the source itself says that several items are one question. `texts` are for a
    label sheet, and `counts` for a corpus metric.
    """

    id: str
    score: float | None
    digest: str | None = None
    cluster: str | None = None
    run: str | None = None
    question: str | None = None
    texts: Texts | None = None
    counts: tuple[float, ...] | None = None


class Scores:
    """A scratch database whose view `scores` has one row for each model, item and run.

    Sources add to it, and the application reads or stores it. Closing it leaves nothing behind.
    """

    def __init__(self) -> None:
        self._held = ExitStack()
        self.folder = Path(self._held.enter_context(TemporaryDirectory(prefix="auditor-")))
        self.connection = self._held.enter_context(sql.scratch(self.folder / "spill"))
        self.connection.execute(f"create table copied ({', '.join(f'{c} {t}' for c, t in COLUMNS.items())})")
        self._files: list[str] = []
        self._show("from copied")
        self.has_wide_table = self.has_votes = False
        # What the `facts` of votes are called.
        self.fact_names: tuple[str, ...] = ()
        # The names of the tables' columns that the digests are of.
        self.question_columns: set[str] = set()
        # Given the numbers of two files with a repeated score, a reader may know the option that mends it.
        self.advise_on_repeat: Callable[[int, int], str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._held.close()

    def add(self, file: str, rows: str, columns: dict[str, str], *, in_place: bool = False) -> None:
        """Add the scores of one file. `rows` is what follows FROM, and `columns` are SQL expressions on it.

        With `in_place` the rows are read again whenever they are needed, which saves the memory of a copy.
        """
        query = self._as_next_file(rows, dict.fromkeys(COLUMNS.keys() - {"benchmark", "file"}, "null") | columns)
        self._files.append(file)
        self.has_wide_table |= "col" in columns
        self.has_votes |= "rival" in columns
        if in_place:
            self._show(f"{self._query} union all {query}")
        else:
            self.connection.execute(f"insert into copied {query}")

    def add_if_all(self, condition: str, file: str, rows: str, columns: dict[str, str]) -> bool:
        """As `add`, in one query, if there are rows and all meet the condition. Otherwise nothing is added."""
        # Not at the top, since `--help` imports this module.
        import duckdb

        query = f"{self._as_next_file(rows, columns)} where if({condition}, true, error('unmet'))"
        try:
            [(added,)] = self.fetch(f"insert into copied by name {query}")
        except duckdb.InvalidInputException:
            return False
        if added:
            self._files.append(file)
        return bool(added)

    def _as_next_file(self, rows: str, columns: dict[str, str]) -> str:
        given = {"benchmark": sql.literal(UNNAMED), "file": str(len(self._files))} | columns
        chosen = (f"({given[c]})::{t} as {c}" for c, t in COLUMNS.items() if c in given)
        return f"select {', '.join(chosen)} from {rows}"

    def add_items(
        self, file: str, benchmark: str, model: str, items: Iterable[Item], texts: Sequence[str] = ()
    ) -> None:
        """Add one model's scores on one benchmark. `texts` names those of the items' texts that become `facts`."""
        shape = dict.fromkeys(Item._fields, "varchar") | {"score": "double", "texts": "varchar[]", "counts": "double[]"}
        rows = sql.listed([item._asdict() for item in items], shape)
        names = {"benchmark": sql.literal(benchmark), "model": sql.literal(model), "item": "id"}
        if texts:
            names["facts"] = f"[{', '.join(f'texts[{Texts._fields.index(name) + 1}]' for name in texts)}]"
        self.add(file, rows, names | {name: name for name in ("score", "digest", "cluster", "run", "counts")})

    def absorb(self, other: "Scores") -> None:
        """Add all of another's scores. It must stay open for its advice on a repeat."""
        first, earlier, advise = len(self._files), self.advise_on_repeat, other.advise_on_repeat
        path = other.folder / "absorbed.parquet"
        other.connection.execute(f"copy scores to {sql.literal(str(path))} (format parquet)")
        self.connection.execute(
            f"insert into copied select {', '.join(COLUMNS)} from "
            f"(select * replace (file + {first} as file) from {sql.parquet(path)})"
        )
        self._files += other._files
        self.has_wide_table |= other.has_wide_table
        self.question_columns |= other.question_columns

        def advice(one: int, another: int) -> str:
            own, start = (advise, first) if one >= first else (earlier, 0)
            return own(one - start, another - start) if own else ""

        self.advise_on_repeat = advice

    def copy(self, query: str, *, large: bool, part: int | str = 0) -> str:
        """SQL for a copy of a query's rows, with each one's `position` from 0. The next of that `part` replaces it."""
        if not large:
            self.connection.execute(f"create or replace table copy_{part} as {query}")
            return f"(select *, rowid as position from copy_{part})"
        # Parquet is slower to write, but holds each distinct text once, and on disk.
        path = self.folder / f"copy_{part}.parquet"
        options = "format parquet, parquet_version v2, compression uncompressed, write_bloom_filter false"
        self.connection.execute(f"copy ({query}) to {sql.literal(str(path))} ({options})")
        return f"(select *, file_row_number as position from {sql.parquet(path)})"

    @contextmanager
    def every_column(self) -> Iterator[None]:
        """More memory, for a look at whole rows: DuckDB cannot spill a count of distinct values."""
        self.connection.execute("set memory_limit = '4GB'")
        # A block that fails closes this database, so there is then nothing to restore.
        yield
        self.connection.execute(f"set memory_limit = '{sql.SETTINGS['memory_limit']}'")

    def working(self, what: str) -> AbstractContextManager[None]:
        """A stage whose progress is that of the query under way."""
        return stage(what, lambda: percent / 100 if (percent := self.connection.query_progress()) >= 0 else None)

    def rewrite(self, **columns: str) -> None:
        """Replace columns by SQL expressions on the present ones."""
        replaced = ", ".join(f"{expression} as {column}" for column, expression in columns.items())
        self._show(f"select * replace ({replaced}) from ({self._query})")

    def settle(self, **columns: str) -> None:
        """As `rewrite`, for expressions that are too slow to work out again in every query."""
        self.rewrite(**columns)
        self.connection.execute("create or replace table settled as from scores")
        self._show("from settled")

    def keep(self, condition: str) -> None:
        self._show(f"from ({self._query}) where {condition}")

    def qualify(self, condition: str) -> None:
        """As `keep`, for a condition with window functions."""
        self._show(f"from ({self._query}) qualify {condition}")

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def size(self) -> int:
        return int(self.fetch("select count(*) from scores")[0][0])

    def distinct(self, column: str) -> list[str]:
        rivals = " union from (select distinct rival from scores)" if self.has_votes and column == "model" else ""
        return sorted(name for (name,) in self.fetch(f"select distinct {column} from scores{rivals}"))

    def keep_models(self, models: Iterable[str]) -> None:
        names = list(models)
        self.keep(sql.among("model", names) + f" and {sql.among('rival', names)}" * self.has_votes)

    def repeat_error(self) -> SourceError:
        """The error for a board on which some model has two scores for one item and run."""
        [(model, item, run, places)] = self.fetch(
            """select model, item, run, list((file, row) order by file, row)[:2] as places from scores
            group by benchmark, model, level, item, run having count(*) > 1 order by places, min(col) limit 1"""
        )
        both = "" if run is None else f" Both are run {run!r}."
        said = f"{self._places(places)}: model {model!r} has two scores for item {item!r}.{both}"
        fix = self.advise_on_repeat(places[0][0], places[1][0]) if self.advise_on_repeat else None
        return SourceError(f"{said} {fix or 'Give each run its own number, and each model its own name.'}")

    def cluster_error(self, benchmark: str, item: str | None) -> SourceError:
        """The error for an item in two clusters or, with no item given, for one that lacks its cluster."""
        which = "cluster is null" if item is None else f"item = {sql.literal(item)}"
        found = self.fetch(
            f"""select cluster, min((file, row)) as place, arg_min(item, (file, row)) from scores
            where benchmark = {sql.literal(benchmark)} and {which} group by cluster order by place limit 2"""
        )
        places = self._places([place for _, place, _ in found])
        if item is None:
            return SourceError(
                f"{places}: item {found[0][2]!r} has no cluster, though others have one. "
                "Ignore clusters with --cluster-column none, or fill it in."
            )
        repeated = self.fetch(
            f"""select list(file order by file, row)[:2] from scores where benchmark = {sql.literal(benchmark)}
            and {which} group by model, level, run having count(*) > 1 order by 1 limit 1"""
        )
        fix = "Ignore clusters with --cluster-column none, or give it one."
        if repeated and self.advise_on_repeat:
            fix = self.advise_on_repeat(*repeated[0][0])
        return SourceError(f"{places}: item {item!r} is in two clusters, {found[0][0]!r} and {found[1][0]!r}. {fix}")

    def place(self, file: int, row: int | None = None) -> str:
        return self._files[file] + ("" if row is None else f", row {row}")

    def _places(self, places: list[tuple[int, int | None]]) -> str:
        return " and ".join(dict.fromkeys(self.place(*place) for place in places))

    def _show(self, query: str) -> None:
        self._query = query
        self.connection.execute(f"create or replace view scores as {query}")
