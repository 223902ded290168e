"""What every result can do. Each is frozen, its fields are the keys of its JSON, and its rows are its CSV."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args, get_type_hints

from auditor.errors import InputError, OptionError
from auditor.options.values import one_of
from auditor.output.charts import Chart
from auditor.output.frames import with_warnings
from auditor.output.page import Heading, Lines, Page, Table, plain, printable
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import suggest

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SCHEMA = 1
TextFormat = Literal["table", "markdown", "latex"]
# Rows of a result as columns: a list of values for each field, in the fields' order.
Batch = dict[str, list[Any]]


class Rows(NamedTuple):
    """The flat records of a result, as its CSV has them. CSV has no room for `warnings`, which go beside it."""

    records: Sequence[object]
    row_type: type
    warnings: Sequence[Notice] = ()


class Result:
    def __init_subclass__(cls) -> None:
        # A dataclass that has no repr of its own is given one that holds every row.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        first = next((block for block in plain(self.page()) if isinstance(block, Heading) or _lines(block)), None)
        about = first.text if isinstance(first, Heading) else _lines(first)
        about = about or ", ".join(f"{key}={value!r}" for key, value in vars(self).items() if isinstance(value, str))
        return f"<{type(self).__name__}: {textwrap.shorten(printable(about), 160, placeholder=' ...')}>"

    def __str__(self) -> str:
        return self.text().rstrip("\n") or repr(self)

    def text(self, format: TextFormat = "table", *, details: bool = False) -> str:
        """What the command prints with this --format, and with --details or without."""
        from click import unstyle

        from auditor.output.latex import to_latex
        from auditor.output.markdown import to_markdown
        from auditor.output.terminal import terminal_width, to_terminal

        if one_of("format", format, get_args(TextFormat)) == "latex":
            return to_latex(self.paper_table())
        page = self.details() if details else self.page()
        return to_markdown(page) if format == "markdown" else unstyle(to_terminal(page, terminal_width()))

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data."""
        return {"schema": SCHEMA, **as_data(self)}

    def page(self) -> Page:
        """What the result says to people, for any writer in `auditor.output`."""
        return []

    def details(self) -> Page:
        """The page with all its statistics."""
        return self.page()

    def paper_table(self) -> Table:
        raise OptionError(f"A {type(self).__name__} has no table for a paper.")

    def csv_rows(self) -> Rows:
        raise NotImplementedError(f"A {type(self).__name__} has no rows.")

    def model_rows(self) -> Rows:
        raise NotImplementedError(f"A {type(self).__name__} has no models.")

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        """What `plot` can draw, by kind. The first is the default."""
        return {}

    def plot(self, kind: str | None = None, *, benchmark: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """A matplotlib figure: an audit's leaderboard, gaps, map or curve, or a comparison's scores or gaps.

        With `ax` it is drawn there, and the figure is that of `ax`.
        """
        from auditor.output.plots import to_figure

        if not (charts := self.charts(benchmark)):
            raise OptionError(f"A {type(self).__name__} has nothing to plot.")
        if kind and kind not in charts:
            raise OptionError(f"`kind` cannot be {kind!r}. {suggest(str(kind), charts)}")
        return to_figure(charts[kind or next(iter(charts))], ax)

    def _repr_html_(self) -> str | None:
        from auditor.output.html import to_notebook

        return to_notebook(page) if (page := self.page()) else None


class TabularResult(Result):
    def to_frame(self) -> "pd.DataFrame":
        """The rows of the CSV format, with its columns."""
        rows = self.csv_rows()
        return self._frame(rows.records, rows.row_type)

    def _frame(self, rows: Sequence[object], row_type: type) -> "pd.DataFrame":
        return with_warnings(frame(rows, row_type), self._left_out(), lambda said: said.replace("--top 0", "top=0"))

    def _left_out(self) -> list[Notice]:
        """What its frames lack, and do not show that they lack."""
        return []


def _lines(block: object) -> str:
    return " ".join(block.lines) if isinstance(block, Lines) else ""


def chosen_benchmark(benchmark: str | None, known: Sequence[str | None]) -> str | None:
    """The benchmark whose charts are asked for. The first is the default."""
    if benchmark is not None and benchmark not in known:
        raise InputError(f"There is no benchmark {benchmark!r}. {suggest(benchmark, {name for name in known if name})}")
    return known[0] if benchmark is None else benchmark


def as_data(value: Any) -> Any:
    """Dataclasses as dicts and tuples as lists, all the way down. A field that is not in the repr is for drawing."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        # A field that a base class gained is keyword-only, and goes after those of its subclass.
        ordered = sorted(fields(value), key=attrgetter("kw_only"))
        return {about.name: as_data(getattr(value, about.name)) for about in ordered if about.repr}
    if isinstance(value, Mapping):
        return {key: as_data(entry) for key, entry in value.items()}
    return [as_data(entry) for entry in value]


@cache
def field_types(row_type: type) -> dict[str, type]:
    """Whether each field of a flat result is a bool, an int, a float or else text."""
    hints = get_type_hints(row_type)
    return {
        f.name: next((t for t in (bool, int, float) if t in (hints[f.name], *get_args(hints[f.name]))), str)
        for f in fields(row_type)
        if f.name != "warnings"
    }


def frame(rows: Sequence[object], row_type: type) -> "pd.DataFrame":
    """Rows as a DataFrame with nullable columns, so that None stays missing and does not become NaN."""
    import pandas as pd

    def column(name: str, kind: type) -> Any:
        cells = [getattr(row, name) for row in rows]
        # A tiny gap can need more items than 64 bits count.
        fits = kind is not int or all(cell is None or cell < 2**63 for cell in cells)
        fits &= not any(isinstance(cell, tuple) for cell in cells)
        dtype = {bool: "boolean", int: "Int64", float: "Float64", str: "string"}[kind] if fits else object
        return pd.Series(cells, dtype=dtype)

    return pd.DataFrame({name: column(name, kind) for name, kind in field_types(row_type).items()})
