"""What a report shows. Every figure in it is one of an audit's."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from auditor.analyses.audit.records import BenchmarkResult, ClusterGap, Explanation, ModelResult, PairResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.records import Band
from auditor.analyses.judge.results import Alignment
from auditor.analyses.marks import marked, marked_audit, ranking_footnotes, unmarked

# A map of more models than this has cells too small to read.
MOST_MAPPED = 30


@dataclass(frozen=True)
class Card:
    """`earlier` has the pair at each of the section's snapshots, or None where that lacks a model."""

    pair: PairResult
    said: Explanation
    clusters: Sequence[ClusterGap]
    earlier: Sequence[PairResult | None]

    @property
    def anchor(self) -> str:
        return anchor(self.pair)


@dataclass(frozen=True)
class Section:
    """One ranking. `mapped` has the pairs of its first models, by their ranks."""

    benchmark: BenchmarkResult
    models: Sequence[ModelResult]
    cards: Sequence[Card]
    mapped: Mapping[tuple[int, int], PairResult]
    bands: Sequence[Band]
    alignment: Alignment | None

    @property
    def pairs(self) -> list[PairResult]:
        return [card.pair for card in self.cards]

    @property
    def footnotes(self) -> list[str]:
        return ranking_footnotes(self.benchmark, self.models)


@dataclass(frozen=True)
class Contents:
    audit: Audit
    sections: Sequence[Section]
    snapshots: Sequence[int]
    one_pair: bool


def marked_contents(report: Contents) -> Contents:
    def marked_section(section: Section) -> Section:
        far = section.benchmark.far_from_published
        return replace(marked(section, far), mapped={at: marked(pair, far) for at, pair in section.mapped.items()})

    return replace(report, audit=marked_audit(report.audit), sections=list(map(marked_section, report.sections)))


def anchor(pair: PairResult) -> str:
    """From the names and not the ranks, so that a link still finds its pair in a later report."""
    names = repr((pair.benchmark, sorted(map(unmarked, (pair.a, pair.b)))))
    return "pair-" + hashlib.sha256(names.encode()).hexdigest()[:10]


def mark(pair: PairResult | None) -> str:
    """A verdict as a sign. A fragile gap has the initials of the lenses that it fails."""
    if pair is None:
        return ""
    if pair.fragile_under:
        return "".join(lens[0].upper() for lens in pair.fragile_under.split(","))
    return {"resolved": "●", "unresolved": "○", "too_few_items": "?"}[pair.verdict]
