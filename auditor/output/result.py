"""What every result can do. Each is frozen, and its fields are the keys of its JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from auditor.errors import InputError, OptionError
from auditor.options.values import one_of
from auditor.output.charts import Chart
from auditor.output.page import Page
from auditor.output.rows import Rows, as_data, frame
from auditor_adapters.support.names import suggest

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SCHEMA = 1


class Result:
    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data."""
        return {"schema": SCHEMA, **as_data(self)}

    def page(self) -> Page:
        """What the result says to people, for any writer in `auditor.output`."""
        return []

    def csv_rows(self) -> Rows:
        raise NotImplementedError(f"A {type(self).__name__} has no rows.")

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        """What `plot` can draw, by kind. The first is the default."""
        return {}

    def plot(self, kind: str | None = None, *, benchmark: str | None = None) -> "Figure":
        """A matplotlib figure: an audit's leaderboard, gaps, map or curve, or a comparison's scores or gaps."""
        from auditor.output.plots import to_figure

        if not (charts := self.charts(benchmark)):
            raise OptionError(f"A {type(self).__name__} has nothing to plot.")
        return to_figure(charts[one_of("kind", kind or next(iter(charts)), list(charts))])

    def _repr_html_(self) -> str | None:
        from auditor.output.html import to_notebook

        return to_notebook(page) if (page := self.page()) else None


class TabularResult(Result):
    def to_frame(self) -> "pd.DataFrame":
        """The rows of the CSV format, with its columns."""
        rows = self.csv_rows()
        return frame(rows.records, rows.row_type)


def chosen_benchmark(benchmark: str | None, known: Sequence[str | None]) -> str | None:
    """The benchmark whose charts are asked for. The first is the default."""
    if benchmark is not None and benchmark not in known:
        raise InputError(f"There is no benchmark {benchmark!r}. {suggest(benchmark, {name for name in known if name})}")
    return known[0] if benchmark is None else benchmark
