"""What `label` returns."""

from dataclasses import dataclass

from auditor.model.source import Source
from auditor.output.notices import warnings
from auditor.output.page import Lines, Page
from auditor.output.result import Result
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count


@dataclass(frozen=True)
class Sheet(Result):
    """A label sheet that was written."""

    source: Source
    path: str
    items: int
    rows: int
    show: tuple[str, ...]
    seed: int
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        lines = [
            f"Wrote {self.path}: {count(self.rows, 'row')} in random order, for {count(self.items, 'random item')}.",
            "Fill in the column 'label' on the judge's scale, and leave 'sheet_id' as it is.",
            f"Then add --labels {self.path} to compare, alignment, audit or pair.",
        ]
        return [Lines(lines), warnings(self.warnings)]
