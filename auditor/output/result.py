"""What every result can do. Each is frozen, and its fields are the keys of its JSON."""

from typing import TYPE_CHECKING, Any

from auditor.output.page import Page
from auditor.output.rows import Rows, as_data, frame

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

    def plot(self, kind: str | None = None, *, benchmark: str | None = None) -> "Figure":
        """A matplotlib figure: an audit's leaderboard, gaps, map or curve, or a comparison's scores or gaps."""
        from auditor.workflows.report.notebook import figure_of

        return figure_of(self, kind, benchmark)

    def _repr_html_(self) -> str | None:
        from auditor.output.html import to_html

        return to_html(page) if (page := self.page()) else None


class TabularResult(Result):
    def to_frame(self) -> "pd.DataFrame":
        """The rows of the CSV format, with its columns."""
        rows = self.csv_rows()
        return frame(rows.records, rows.row_type)
