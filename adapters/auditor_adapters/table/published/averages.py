"""Which scores of a published table are averages of its others. No number of items bounds those as a plain mean."""

from collections.abc import Collection, Sequence
from statistics import fmean

from auditor_adapters.table.published import figures, titles
from auditor_adapters.table.published.figures import Figure
from auditor_adapters.table.published.layout import Entry


class Averages:
    """`names` are the averages, among the benchmarks and the `unread` columns alike."""

    def __init__(self, entries: Sequence[Entry], unread: Sequence[Entry]) -> None:
        self.columns: dict[str, dict[str, Figure]] = {}
        self.titles = {entry.benchmark: entry.title for entry in (*entries, *unread)}
        for entry in (*entries, *unread):
            if found := figures.leading_figure(entry.cell):
                self.columns.setdefault(entry.benchmark, {})[entry.model] = found
        self.names = self._by_name()
        self.names += [name for name in self.columns if name not in self.names and self._by_value(name)]

    def parts_of(self, average: str) -> list[str]:
        """The columns whose mean it is, as far as the figures show it."""
        others = [name for name in self.columns if name != average and name not in self.names]
        scores = [name for name in others if not titles.says(name, titles.NO_SCORE)]
        upward = [n for n in scores if not (titles.says_lower_is_better(n) or titles.hints_lower_is_better(n))]
        return next((parts for parts in (others, scores, upward) if self.is_mean_of(average, parts)), [])

    def is_mean_of(self, average: str, parts: Collection[str]) -> bool:
        own = self.columns.get(average, {})
        complete = [model for model in own if all(model in self.columns[part] for part in parts)]

        def fits(model: str) -> bool:
            row = [self.columns[part][model] for part in parts]
            slack = own[model].rounding + fmean(one.rounding for one in row)
            return abs(fmean(one.value for one in row) - own[model].value) <= slack * (1 + 1e-9)

        return len(parts) > 1 and len(complete) > 1 and all(map(fits, complete))

    def _by_name(self) -> list[str]:
        words = (titles.AVERAGE, *[titles.SUMMARY] * (len(self.columns) > 2))
        # A score column that all benchmarks share, such as 'avg_score', says nothing of any one of them.
        named = {name: name or title for name, title in self.titles.items()}
        return [name for name, title in named.items() if titles.says(title, *words)]

    def _by_value(self, name: str) -> bool:
        """Columns that are all alike are each other's means."""
        parts, own = self.parts_of(name), self.columns[name]
        return any(
            abs(other.value - own[model].value) > 2 * (other.rounding + own[model].rounding)
            for part in parts
            for model, other in self.columns[part].items()
            if model in own
        )
