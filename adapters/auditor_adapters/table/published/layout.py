"""Whether a table holds published scores, and where each one stands.

Without --n a table is taken for published scores only where it could not be read as items.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import duckdb

from auditor_adapters.core.provenance import UNNAMED
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import FOR_ALL, Request
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import option, plain, quoted, suggest
from auditor_adapters.table import headers
from auditor_adapters.table.cells import Cells
from auditor_adapters.table.layout import Layout, find_roles
from auditor_adapters.table.published.figures import leading_figure, unstyled
from auditor_adapters.table.values import as_number

# A standard deviation. Unlike the others, it does not show that a table holds published scores.
SPREAD = "std"
# The columns that say what a score rests on. The name of an error or an interval may also have the score's.
BESIDE = {
    "n": re.compile(r"n|(n|num)_(items|questions|examples|problems)|items|questions|test_cases|sample_size"),
    "se": re.compile(r"se|sem|stderr|std_err(or)?|standard_error"),
    SPREAD: re.compile(r"(std?|standard)_?dev(iation)?(_[sp]|_samp|_pop)?|std|s_?d|sigma|\N{GREEK SMALL LETTER SIGMA}"),
    "ci": re.compile(r"(95_)?ci(_?95)?|moe|margin_of_error"),
    "ci_low": re.compile(r"(ci_)?(low|lower)|lower_(ci|bound)|(rating_)?q025"),
    "ci_high": re.compile(r"(ci_)?(high|upper)|upper_(ci|bound)|(rating_)?q975"),
}
# 'o3 high' is a model of its own beside 'o3', and 'o3 std' is not.
ERRORS = ("se", SPREAD, "ci")
ERROR_WORDS = {"std", "sd", "stdev", "stddev", "deviation", "var", "variance", "spread", "se", "sem", "stderr", "ci"}
MODEL_NAMES = ("method", "eval_name")
METRIC_NAMES = ("metric", "measure")
MOST_ROWS = 200_000
# More than this, in a column such as `task`, are more likely items.
MOST_BENCHMARKS = 30
# In a table of up to so many cells, the columns that hold no score are looked at too.
FEW_CELLS = 500_000


class Entry(NamedTuple):
    """One score's cell, with the cells `beside` it. Its `title` is all that the table calls that score."""

    benchmark: str
    model: str
    column: str
    cell: str
    beside: Mapping[str, str]
    title: str


@dataclass(frozen=True)
class PublishedLayout:
    """`mapping` has the column of each role, and `unread` the cells of the other columns of numbers.

    `stray` are the columns that are named like errors, but belong to no score.
    """

    entries: list[Entry]
    mapping: dict[str, str]
    unread: list[Entry] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)


def published_layout(file: str, cells: Cells, scores: Scores, request: Request) -> PublishedLayout | None:
    asked = bool(request.sizes)
    roles = (_beside(name, name.partition("_")[0]) for name in cells.header)
    if not asked and (request.match or all(role in (None, SPREAD) for role in roles)):
        return None
    columns = [name for name in request.sizes if name and any(plain(name) == plain(own) for own in cells.header)]
    # Beside benchmarks in columns, one called 'score' or 'accuracy' is just another.
    layout = find_roles(file, cells, {"score": "none", **request.columns} if columns else request.columns)
    if reason := _holds_items(layout, request):
        if asked:
            raise SourceError(f"--n is for a table of one score for each model, but {file} {reason}")
        return None
    found = _Table(file, layout, scores, request).read()
    if found is None:
        if asked:
            raise SourceError(f"--n is for a table of one score for each model, but {file} has no such rows.")
        return None
    seen: set[tuple[str, str]] = set()
    for entry in found.entries:
        if entry[:2] in seen or not entry.model:
            fault = f"has {entry.model!r} twice" if entry.model else "has a score with no model"
            if not asked:
                return None
            raise SourceError(
                f"--n is for a table of one score for each model, but {file} {fault}. If its rows are items, leave "
                "out --n. Otherwise tell them apart, with --benchmark-column NAME or --model-column a,b."
            )
        seen.add((entry.benchmark, entry.model))
    return found if asked or not _may_be_items(found) else None


def _beside(name: str, score: str) -> str | None:
    # 'acc_std' goes with 'acc_mean' as with 'acc'.
    stems = plain(score), re.sub("^(mean|avg)_|_(mean|avg)$", "", plain(score))
    own = plain(name)
    after, before = [own, *(own.removeprefix(f"{s}_") for s in stems)], [own.removesuffix(f"_{s}") for s in stems]
    for role, names in BESIDE.items():
        if any(map(names.fullmatch, after + before * (role in ERRORS))):
            return role
    return SPREAD if name.endswith(("±", "+/-")) and plain(name.rstrip("±+/-")) in ("", *stems) else None


def _holds_items(layout: Layout, request: Request) -> str | None:
    for role in ("item", "run"):
        if role in layout.roles:
            name = layout.cells.name(layout.roles[role])
            return f"has the {role} column {name!r}. Leave out --n or, if that is no {role}, add --{role}-column none."
    computed = request.metrics or request.per or request.references
    if computed or request.match or request.repeats or layout.facts or layout.roles.keys() & headers.FLAGS.keys():
        return "is read with options for its items. Leave out either those or --n."
    return None


def _may_be_items(found: PublishedLayout) -> bool:
    benchmarks = list({entry.benchmark for entry in found.entries})
    graded = all(as_number(entry.cell) in (0, 1) for entry in found.entries if entry.cell)
    return graded or len(benchmarks) > MOST_BENCHMARKS or headers.numbered(benchmarks)


class _Table:
    def __init__(self, file: str, layout: Layout, scores: Scores, request: Request) -> None:
        self.file, self.cells, self.sizes = file, layout.cells, request.sizes
        self.roles = {role: i for role, i in layout.roles.items() if role != "cluster"}
        self.free, self.scores = list(layout.free), scores
        self._find_model()
        score = self.cells.name(self.roles["score"]) if "score" in self.roles else ""
        self.beside: dict[str, int] = {}
        self.doubled: list[str] = []
        # A benchmark may well be called SD.
        sized = {plain(name) for name in self.sizes if name and "benchmark" not in self.roles}
        for i in [i for i in self.free if plain(self.cells.name(i)) not in sized]:
            if role := _beside(self.cells.name(i), score):
                if self.beside.setdefault(role, i) != i:
                    self.doubled += map(self.cells.name, (self.beside[role], i))
                self.free.remove(i)

    def read(self) -> PublishedLayout | None:
        long, turned = {"model", "score"} <= self.roles.keys(), self.roles.keys() == {"benchmark"}
        if not self.sizes and not ((long and self.beside.keys() - {SPREAD}) or (turned and "n" in self.beside)):
            return None
        used = range(len(self.cells.header)) if not long else [*self.roles.values(), *self.beside.values()]
        self.texts = self.cells.texts(self.scores, list(used), MOST_ROWS)
        if long and self.free and len(self.texts[self.roles["score"]]) * len(self.cells.header) <= FEW_CELLS:
            # Other columns may be in another encoding than UTF-8.
            with suppress(duckdb.InvalidInputException):
                self.texts = self.cells.texts(self.scores, [*used, *self.free], MOST_ROWS)
        for i, column in self.texts.items():
            # A typed number has no trailing zero of its own.
            if self.cells.types[i] in ("DOUBLE", "FLOAT"):
                self.texts[i] = [cell.removesuffix(".0") for cell in column]
        if not (rows := len(next(iter(self.texts.values())))) or rows == MOST_ROWS:
            return None
        found = self._long() if long else self._turned() if turned else self._wide()
        if self.doubled and (self.sizes or len({entry[:2] for entry in found.entries}) == len(found.entries)):
            raise SourceError(
                f"{self.file}: the columns {quoted(dict.fromkeys(self.doubled))} say the same thing. Remove one, or "
                "start the name of each with that of its score."
            )
        return found if found.entries else None

    def _find_model(self) -> None:
        if "model" in self.roles:
            return
        names = (*MODEL_NAMES, *(("name", "") if self.sizes and "benchmark" not in self.roles else ()))
        fitting = [i for name in names for i in self.free if plain(self.cells.header[i]) == name]
        if fitting:
            self.roles["model"] = fitting[0]
            self.free.remove(fitting[0])

    def _long(self) -> PublishedLayout:
        entries = self._entries(self.roles["score"], self.beside)
        others = [i for i in self._scores() if i != self.roles["score"] and "benchmark" not in self.roles]
        unused = (self.cells.name(i) for i in self.free if i != self.roles["score"] and i not in self.beside.values())
        stray = [name for name in unused if "±" in name or not ERROR_WORDS.isdisjoint(plain(name).split("_"))]
        return PublishedLayout(list(entries), self._mapping(self.beside), self._columns(others), stray)

    def _turned(self) -> PublishedLayout:
        """A row for each benchmark, and a column for each model."""
        beside, models = self._only_sizes(), self._scores()
        cells = (entry for i in models for entry in self._entries(i, beside | self._own(i, ERRORS), is_model=True))
        entries = [entry._replace(model=entry.column) for entry in cells]
        return PublishedLayout(entries, self._mapping(beside) | {"model": f"({len(models):,} columns)"})

    def _wide(self) -> PublishedLayout:
        """A column for each benchmark. Only those that --n names are read, since others may be sizes or means."""
        if "model" not in self.roles:
            raise SourceError(f"{self.file} has no model column. Name it with --model-column.")
        numbers, names = self._scores(), {self.cells.name(i): i for i in self.free}
        if FOR_ALL in self.sizes and len(numbers) == 1 == len(self.sizes):
            self.roles["score"] = numbers[0]
            self.beside |= self._own(numbers[0], ERRORS)
            return self._long()
        if FOR_ALL in self.sizes or "benchmark" in self.roles or "score" in self.roles:
            first = self.cells.name(numbers[0]) if numbers else "NAME"
            raise SourceError(
                f"{self.file} has no score column. Name it, as in {option('--score-column', first)}, or give each "
                f"column that is a benchmark its own size, as in {option('--n', f'{first}=N')}."
            )
        if "n" in self.beside:
            raise SourceError(f"{self.file} has a column of sizes, so name its one score with --score-column.")
        read, chosen = dict[int, list[Entry]](), set[int]()
        for name in self.sizes:
            if not (fitting := [own for own in names if own == name] or [o for o in names if plain(o) == plain(name)]):
                raise SourceError(f"--n: {self.file} has no column {name!r}. {suggest(name, names)}")
            # Beside one benchmark, a bare 'std' or 'se' can only be its own.
            own = (self.beside if len(numbers) == 1 else {}) | self._own(names[fitting[0]], BESIDE.keys() - {"n"})
            chosen |= {names[fitting[0]], *own.values()}
            read[names[fitting[0]]] = self._columns([names[fitting[0]]], own)
        entries = [entry for i in sorted(read) for entry in read[i]]
        unread = self._columns([i for i in numbers if i not in chosen])
        stray = [self.cells.name(i) for i in self.beside.values() if i not in chosen]
        mapping = self._mapping({}) | {"benchmark": "(the columns that --n names)"}
        return PublishedLayout(entries, mapping, unread, stray)

    def _own(self, score: int, roles: Collection[str]) -> dict[str, int]:
        """The columns that are named after a score's, as 'gsm8k std' is."""
        found: dict[str, int] = {}
        for i in self._named_like_errors:
            role = _beside(self.cells.name(i), self.cells.name(score))
            if i != score and role and role in roles and found.setdefault(role, i) != i:
                self.doubled += map(self.cells.name, (found[role], i))
        return found

    @cached_property
    def _named_like_errors(self) -> list[int]:
        """A table may have thousands of columns, which are not all set against each other."""

        def fits(name: str) -> bool:
            words = plain(name).split("_")
            ends = ("_".join(part) for i in range(1, len(words)) for part in (words[i:], words[:i]))
            return name.endswith(("±", "+/-")) or any(_beside(end, "") for end in ends)

        return [i for i in self.free if fits(self.cells.name(i))]

    def _scores(self) -> list[int]:
        """The columns of numbers, without those that are another's errors."""
        numbers = self._numbers()
        errors = {own for i in numbers for own in self._own(i, ERRORS).values()}
        return [i for i in numbers if i not in errors]

    def _only_sizes(self) -> dict[str, int]:
        if others := [self.cells.name(i) for role, i in self.beside.items() if role != "n"]:
            raise SourceError(f"{self.file}: it is not clear whose {others[0]!r} is. Give each model a row.")
        return self.beside

    def _numbers(self) -> list[int]:
        def holds_numbers(i: int) -> bool:
            return any(map(leading_figure, self.texts.get(i, ())))

        return [i for i in self.free if holds_numbers(i) and not headers.INDEX.fullmatch(plain(self.cells.header[i]))]

    def _columns(self, columns: Sequence[int], beside: Mapping[str, int] | None = None) -> list[Entry]:
        """Each as a benchmark."""
        return [entry._replace(benchmark=entry.column) for i in columns for entry in self._entries(i, beside or {})]

    def _entries(self, column: int, beside: Mapping[str, int], *, is_model: bool = False) -> Iterator[Entry]:
        header = unstyled(self.cells.name(column))
        metrics = [texts for i, texts in self.texts.items() if plain(self.cells.header[i]) in METRIC_NAMES]
        for row, cell in enumerate(self.texts[column]):
            names = {role: unstyled(self.texts[i][row]) for role, i in self.roles.items()}
            own = {role: self.texts[i][row] for role, i in beside.items()}
            # A line that only heads a part of the table has no score.
            if cell or names.get("model", cell):
                benchmark = names.get("benchmark", UNNAMED)
                title = ", ".join(filter(None, (benchmark, "" if is_model else header, *(one[row] for one in metrics))))
                yield Entry(benchmark, names.get("model", ""), header, cell, own, title)

    def _mapping(self, beside: Mapping[str, int]) -> dict[str, str]:
        return {role: self.cells.name(i) for role, i in {**self.roles, **beside}.items()}
