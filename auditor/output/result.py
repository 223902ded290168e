"""What every result can do. Each is frozen, and its fields are the keys of its JSON."""

from typing import TYPE_CHECKING, Any

from auditor.output.rows import as_data

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCHEMA = 1


class Result:
    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data."""
        return {"schema": SCHEMA, **as_data(self)}

    def plot(self, kind: str | None = None, *, benchmark: str | None = None) -> "Figure":
        """A matplotlib figure: an audit's leaderboard, gaps, map or curve, or a comparison's scores or gaps."""
        from auditor.workflows.report.notebook import figure_of

        return figure_of(self, kind, benchmark)

    def _repr_html_(self) -> str | None:
        from auditor.workflows.report.notebook import as_html

        return as_html(self)
