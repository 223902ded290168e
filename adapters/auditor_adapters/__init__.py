"""Sources of per-item results. Each gives item scores and their provenance, and computes no statistic.

What is exported here is all that another package needs to add one.
"""

from auditor_adapters.core.provenance import Check, Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Item, Scores
from auditor_adapters.core.source import File, LocalFile, Plan, Request, Source
from auditor_adapters.support.errors import SourceError, UnavailableError

__all__ = [
    "Check",
    "File",
    "Item",
    "LocalFile",
    "Notice",
    "Origin",
    "Plan",
    "Provenance",
    "Request",
    "Scores",
    "Scoring",
    "Source",
    "SourceError",
    "UnavailableError",
]
