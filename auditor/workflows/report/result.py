"""What `report` returns."""

from dataclasses import dataclass

from auditor.analyses.audit.result import Audit
from auditor.output.page import Page
from auditor.output.result import Result


@dataclass(frozen=True)
class Report(Result):
    """A report that was written, with its figures' files and the audit that it shows."""

    path: str
    plots: tuple[str, ...]
    audit: Audit

    def page(self) -> Page:
        return self.audit.page()
