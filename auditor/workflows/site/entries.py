"""A board as the site lists it: the few things that its row, its badge and the picture say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from auditor.analyses.answer.key import label
from auditor.analyses.answer.standing import Lead
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.result import Audit
from auditor.analyses.audit.sentences import own_benchmarks, size_of
from auditor.analyses.marks import MARK, footnotes
from auditor.model.source import OVERALL
from auditor.rankings.calls import BEATS
from auditor.rankings.lenses import RUNS
from auditor.workflows.site.names import Files, files_of
from auditor.workflows.site.result import SiteBoard
from auditor.workflows.watch.memory import Memory
from auditor_adapters.core.provenance import BROKEN_OFF, FAILED_RUN, MANY_ERRORS, UNLIKE_PASSING
from auditor_adapters.support.names import count, listing

MOST_NAMED = 2
# Warnings that can turn a ranking round, and so go wherever it is quoted.
CAVEATS = {
    MANY_ERRORS: "errors may decide it",
    UNLIKE_PASSING: "checks differ",
    "doubtful_direction": "lower may be better",
    **dict.fromkeys((BROKEN_OFF, FAILED_RUN), "a run may have crashed"),
}


@dataclass(frozen=True)
class Entry:
    """`memory` is that of a watched board's checks. One that failed is `stale`, or has no `audit` at all."""

    name: str
    audit: Audit | None
    taken_at: str | None = None
    stale: bool = False
    error: str | None = None
    memory: Memory = field(default_factory=Memory)

    @property
    def files(self) -> Files:
        return files_of(self.name)

    @property
    def title(self) -> str:
        return (self.audit and self.audit.source.title) or self.name

    @property
    def caveats(self) -> list[str]:
        codes = {notice.code for notice in self.audit.warnings} if self.audit else set()
        return list(dict.fromkeys(words for code, words in CAVEATS.items() if code in codes))

    @property
    def refuted(self) -> int:
        return sum(status == "refuted" for status, _ in self.memory.decided)

    @cached_property
    def top(self) -> "Top | None":
        if self.audit is None:
            return None
        return Top(self.audit.leaderboards()[0], len(own_benchmarks(self.audit.benchmarks)))

    def record(self) -> SiteBoard:
        if (top := self.top) is None:
            return SiteBoard(self.name, error=self.error)
        benchmark = top.shown.benchmark
        return SiteBoard(
            name=self.name,
            page=self.files.page,
            title=self.title,
            benchmark=benchmark.benchmark,
            models=benchmark.models,
            could_be_first=len(top.could_be_first) or None,
            gaps=len(top.shown.pairs),
            real_gaps=len(top.real),
            mde=benchmark.summary.mde,
            taken_at=self.taken_at if (self.taken_at or "")[:4].isdigit() else None,
            stale=self.stale,
            error=self.error,
        )


@dataclass(frozen=True)
class Top:
    """The top of a board's first ranking, which is the overall one if its `benchmarks` have that."""

    shown: Leaderboard
    benchmarks: int

    @property
    def part(self) -> str:
        """The benchmark that stands for the board, where others do not count."""
        name = self.shown.benchmark.benchmark
        return name or "" if self.benchmarks > 1 and name != OVERALL else ""

    @property
    def size(self) -> str:
        size = size_of(self.shown.benchmark)
        if self.part:
            return f"{self.part} alone, of {self.benchmarks:,} benchmarks: {size}"
        return f"{size}, {self.benchmarks:,} benchmarks" if self.benchmarks > 1 else size

    @property
    def could_be_first(self) -> Sequence[str]:
        return self.shown.standing.best_set if self.shown.standing.tested else ()

    @property
    def first(self) -> str:
        standing, best = self.shown.standing, self.could_be_first
        if not best:
            return f"too few {standing.words.items} to tell"
        if len(best) == 1 and not standing.first_is_settled:
            return f"very likely {best[0]}"
        return listing(best, last="or") if len(best) <= MOST_NAMED else f"any of {count(len(best), standing.kind)}"

    @property
    def about_first(self) -> str:
        """What `first` leaves unsaid."""
        standing, best = self.shown.standing, self.could_be_first
        if (tied := sum(model.shared_rank == 1 for model in standing.every_model)) > 1:
            return f"{tied:,} tie for the top score"
        if len(best) > MOST_NAMED or standing.name_at(1) not in best:
            return f"{standing.name_at(1)} ranks first"
        return "but that is not settled" if len(best) == 1 and not standing.first_is_settled else ""

    @property
    def footnotes(self) -> list[str]:
        named = [self.shown.standing.name_at(1), *self.could_be_first[:MOST_NAMED]]
        return footnotes(self.shown.benchmark.far_from_published, [name.removesuffix(f" {MARK}") for name in named])

    @property
    def real(self) -> list[Lead]:
        """Not a lead that may be the luck of the runs, nor one that goes against the ranking."""
        leads = self.shown.standing.leads
        return [x for x in leads if x.call in ("real", "real_here") and RUNS not in x.varies and not _reversed(x)]

    @property
    def unknown(self) -> int:
        return sum(lead.call in ("depends", "too_few_items") for lead in self.shown.standing.leads)

    @property
    def real_share(self) -> str:
        return f"{len(self.real):,} of {len(self.shown.pairs):,}"

    @property
    def calls(self) -> list[str]:
        """How many gaps have each call, in the words of the board's page."""
        standing = self.shown.standing
        # A page explains the mark on a lead that is no luck but depends on the items, and the index has no key.
        plain = (lead._replace(not_luck=False) for lead in standing.leads)
        leads = sorted(plain, key=lambda lead: (*BEATS, lead.call).index(lead.call))
        words = Counter(label(standing, lead) + " but reversed" * _reversed(lead) for lead in leads)
        return [f"{number:,} {call}" for call, number in words.items()]

    @property
    def detects(self) -> str:
        benchmark = self.shown.benchmark
        if not (mde := benchmark.summary.mde):
            return "not known"
        return benchmark.words.qualified.format(figure=benchmark.units.amount(mde, 2))

    @property
    def verdict(self) -> str:
        """For a badge, which stands alone and so carries its own limits."""
        standing = self.shown.standing
        if not standing.tested:
            return self.first
        here = next((lead for lead in self.real if lead.call == "real_here"), None)
        said = f"{self.real_share} top gaps {standing.call_words(here) if here else 'real'}"
        return f"{said}, {self.unknown:,} not known" if self.unknown else said


def _reversed(lead: Lead) -> bool:
    return lead.call in BEATS and (lead.gap or 0) < 0
