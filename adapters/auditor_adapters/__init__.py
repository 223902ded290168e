"""Sources of per-item results. Each gives item scores and their provenance, and computes no statistic.

What is exported here is all that another package needs to add one.
"""

from auditor_adapters.errors import SourceError, UnavailableError
from auditor_adapters.provenance import Check, Notice, Origin, Provenance, Scoring
from auditor_adapters.scores import Item, Scores
from auditor_adapters.source import File, LocalFile, Plan, Request, Source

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
