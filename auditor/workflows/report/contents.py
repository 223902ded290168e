"""What a report shows. Every figure in it is one of an audit's."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import ClusterGap, PairResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.records import Band
from auditor.analyses.judge.result import Alignment


@dataclass(frozen=True)
class Card:
    """`earlier` has the pair at each of the report's snapshots, or None where that lacks a model. No name is marked."""

    pair: PairResult
    clusters: Sequence[ClusterGap]
    earlier: Sequence[PairResult | None]


@dataclass(frozen=True)
class Section:
    """One ranking, with a card for each pair that is shown. `mapped` has the pairs of its first models."""

    shown: Leaderboard
    cards: Sequence[Card]
    mapped: Sequence[PairResult]
    bands: Sequence[Band]
    alignment: Alignment | None


@dataclass(frozen=True)
class Contents:
    audit: Audit
    sections: Sequence[Section]
    snapshots: Sequence[int]
    one_pair: bool


def anchor(pair: PairResult) -> str:
    """From the names and not the ranks, so that a link still finds its pair in a later report."""
    names = repr((pair.benchmark, sorted((pair.a, pair.b))))
    return "pair-" + hashlib.sha256(names.encode()).hexdigest()[:10]
