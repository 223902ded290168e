"""A diff in plain words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.analyses.answer.sentences import NOT_EQUAL
from auditor.analyses.diff.records import Change, Difference, Outcome
from auditor.output.numbers import Units, finest_step, interval_name
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

MOST_NAMED = 3
# In points. Intervals as wide as this need no decimals.
WIDE = 0.15
AS_ONE = "To test and gate the benchmarks as one, add --group 'all=*'."


def units_of(row: Change, among: Sequence[Change]) -> Units:
    """Rows in points share their decimals, which the narrowest interval sets. Other scales have their own."""
    alike = [own for own in among if own.in_points] if row.in_points else [row]
    widths = [own.ci_high - own.ci_low for own in alike if own.ci_low is not None and own.ci_high is not None]
    width = min(filter(None, widths), default=0)
    if not row.in_points:
        scores = ((score, None, None) for score in (row.old, row.new) if score is not None)
        return Units.fitting(False, width or abs(row.change or 0)).showing(finest_step(scores, ()))
    return Units(True, 0 if width >= WIDE else max(1, -math.floor(math.log10(width * 100))) if width else 1)


def direction_lines(rows: Sequence[Change]) -> list[str]:
    lower = [row.benchmark or "" for row in rows if row.lower_is_better]
    where = f" on {listing(lower, MOST_NAMED)}" if len(lower) < len(rows) else ""
    return [f"Lower scores are better{where}, so a score that rose has a negative change."] if lower else []


def settings_sentence(differences: Sequence[Difference]) -> str:
    def said(own: Sequence[Difference]) -> str:
        first = own[0]
        where = listing(sorted({name for one in own for name in one.benchmarks}), MOST_NAMED)
        # A long or private value is known only by its digest.
        spelt = len(own) == 1 and not any((value or "").startswith("#") for value in (first.old, first.new))
        values = f" ({first.old or 'not set'} to {first.new or 'not set'})" if spelt else ""
        return f"{first.setting}{values}{where and f' on {where}'}"

    return f"The runs differ in {listing(map(said, grouped(differences, lambda one: one.setting).values()))}."


@dataclass(frozen=True)
class Findings:
    """The figures of a diff, and what they say."""

    benchmarks: Sequence[Change]
    overall: Change | None
    clusters: Sequence[Change]
    noun: str
    alpha: float
    right_or_wrong: bool
    offers_items: bool

    def answer(self) -> str:
        """Every loss comes first, also one that no test settles."""
        worse, better = (_with(outcome, self.benchmarks) for outcome in ("worse", "better"))
        unsettled = list(self._unsettled_losses())
        if worse:
            gain = f", and better{self._where(better)}" if better else ""
            return " ".join([f"NEW is worse{self._where(worse)}{gain}.", *unsettled])
        if unsettled:
            return " ".join([*unsettled, *([f"NEW is better{self._where(better)}."] if better else [])])
        return self._with_none_worse(better)

    def _unsettled_losses(self) -> Iterator[str]:
        if here := [row for row in self.benchmarks if row.worse_here]:
            yield f"These runs of NEW are worse{self._where(here)}, but that may be the luck of the runs."
        if rows := self._mostly_broken:
            broken, items = sum(row.broken or 0 for row in rows), sum(row.n for row in rows)
            where = (
                f" on {listing((row.benchmark or '' for row in rows), MOST_NAMED)}" if len(self.benchmarks) > 1 else ""
            )
            share = "All" if broken == items > 1 else f"{broken:,} of"
            yield f"{share} {count(items, 'item')} broke{where}, though there are too few items for a test."

    @property
    def _mostly_broken(self) -> list[Change]:
        untested = (row for row in self.benchmarks if row.p_value is None and row.broken)
        return [row for row in untested if 2 * ((row.broken or 0) - (row.fixed or 0)) >= row.n]

    def _with_none_worse(self, better: Sequence[Change]) -> str:
        if self.overall and self.overall.outcome == "worse":
            on_average = f"NEW is worse on average, by {self._size(self.overall)}"
            also = f", and better{self._where(better)}" if better else ""
            return f"{on_average}, though no one benchmark shows it{also}."
        if dropped := _with("worse", self.clusters):
            whole = f"NEW is better{self._where(better)}" if better else "The change as a whole is too close to call"
            return f"{whole}, but {'it' if better else 'NEW'} is worse in {self._clusters(dropped)}."
        if better:
            others = ", and not shown to be worse on any other" if len(better) < len(self.benchmarks) else ""
            return f"NEW is better{self._where(better)}{others}."
        if all(row.p_value is None for row in self.benchmarks):
            return "There are too few items to say whether NEW is better or worse."
        if all(map(_unchanged, self.benchmarks)):
            return f"Nothing changed on the {count(self.items, 'item')} that both runs have: each has the same score."
        if self.overall and self.overall.outcome == "better":
            return f"NEW is better on average, by {self._size(self.overall)}, though no one benchmark shows it."
        return "The change is too close to call: NEW is not shown to be better or worse."

    def next_step(self, *, advised: bool) -> str:
        """Where a strict gate has `advised` already, only how to see the items is left."""
        broken = sum(row.broken or 0 for row in self.benchmarks)
        look = (
            f"To read the {count(broken, 'item')} that broke, add -o diff.html." if broken and self.offers_items else ""
        )
        if self._mostly_broken and len(self.benchmarks) > 1:
            return f"{AS_ONE} {look}".rstrip()
        if any(row.worse_here for row in self.benchmarks) and not advised:
            return f"To tell a loss from the luck of the runs, run more seeds. {look}".rstrip()
        if advised or _with("worse", [*self.benchmarks, *self.clusters, *filter(None, [self.overall])]):
            return look
        open_rows = [row for row in self.benchmarks if (row.ci_low or 0) < 0 and not _unchanged(row)]
        if not open_rows:
            return look
        row = min(open_rows, key=lambda row: (not row.in_points, row.ci_low))
        where = f" on {row.benchmark}" if len(self.benchmarks) > 1 else ""
        loss = f"A loss of up to {self._amount(row, -(row.ci_low or 0))}{where} is not ruled out."
        # What to do about labels depends on their rounds, and has a sentence of its own.
        more = "" if row.n_labels else f" If that matters, run more {'seeds' if row.over_runs else 'items'}."
        return f"{loss}{more} {look}".rstrip()

    def flips(self) -> Iterator[str]:
        if any(row.broken is None for row in self.benchmarks):
            return
        broken, fixed, unsteady = (
            sum(getattr(row, kind) or 0 for row in self.benchmarks) for kind in ("broken", "fixed", "unsteady")
        )
        if not broken + fixed + unsteady:
            return
        ways = f"{broken:,} broke and {fixed:,} {'was' if fixed == 1 else 'were'} fixed"
        repeated = any(row.unsteady is not None for row in self.benchmarks)
        if not self.right_or_wrong and not repeated:
            ways = f"{broken:,} scored worse (broken) and {fixed:,} better (fixed)"
        share = f"{broken + fixed:,} of {count(self.items, 'item')} ({(broken + fixed) / self.items:.1%})"
        if any(row.n_labels for row in self.benchmarks):
            yield "The scores and changes are corrected by human labels. Broken and fixed go by the judge alone."
        if not repeated:
            yield f"{share} {'flipped' if self.right_or_wrong else 'changed'}: {ways}."
            return
        by_chance = sum(row.by_chance or 0 for row in self.benchmarks)
        yield f"{share} changed steadily over the runs: {ways}. Luck alone would give about {by_chance:,.0f}."
        yield f"Another {count(unsteady, 'item differs', 'items differ')} only as answers do from run to run."

    def of_overall(self) -> Iterator[str]:
        if (row := self.overall) and row.ci_low is not None:
            units = units_of(row, [row])
            change = f"{units.gap(row.change)}{' points' * row.in_points} ({units.interval(row.ci_low, row.ci_high)})"
            words = "too close to call" if row.outcome == "too_close" else row.outcome
            yield f"The mean of the benchmarks changed by {change}: {words}."
            if row.outcome == "worse" and not _with("worse", self.benchmarks) and not self._mostly_broken:
                yield AS_ONE

    def of_clusters(self) -> str:
        moved, total = sum(row.outcome != "too_close" for row in self.clusters), f"{len(self.clusters):,} {self.noun}"
        if not moved:
            return f"None of the {total} is shown to have moved."
        return f"{moved:,} of the {total} moved by more than luck explains among so many:"

    def legend(self) -> str:
        tested = sum(row.p_value is not None for row in self.benchmarks)
        unit = " in points," if all(row.in_points for row in self.benchmarks) else ""
        held = (
            "corrected for their number"
            if tested > 1 or any(row.outcome != "too_close" for row in self.clusters)
            else ""
        )
        over = "allowing for whole runs" if any(row.over_runs for row in self.benchmarks) else ""
        interval = ", ".join(filter(None, (f"{interval_name(self.alpha)}s", held, over)))
        close = any(row.p_value is not None for row in _with("too_close", self.benchmarks))
        further = f" Could be: {interval}." if tested else ""
        if close:
            further += f" {NOT_EQUAL}"
        return f"Changes are{unit} positive where NEW is better.{further}"

    @property
    def items(self) -> int:
        return sum(row.n for row in self.benchmarks)

    def _where(self, rows: Sequence[Change]) -> str:
        if len(self.benchmarks) == 1:
            return f" by {self._size(rows[0])}"
        if len(rows) == 1:
            return f" on {rows[0].benchmark}, by {self._size(rows[0])}"
        if len(rows) > MOST_NAMED:
            return f" on {len(rows):,} of {len(self.benchmarks):,} benchmarks"
        return f" on {listing(row.benchmark or '' for row in rows)}"

    def _clusters(self, rows: Sequence[Change]) -> str:
        return listing(row.cluster or "" for row in rows) if len(rows) <= MOST_NAMED else f"{len(rows):,} {self.noun}"

    def _size(self, row: Change) -> str:
        return self._amount(row, abs(row.change or 0))

    def _amount(self, row: Change, size: float) -> str:
        text = units_of(row, [row] if row is self.overall else self.benchmarks).score(size)
        return f"{text} {'point' if text == '1' else 'points'}" if row.in_points else text


def _unchanged(row: Change) -> bool:
    return row.broken == row.fixed == 0 and not row.unsteady


def _with(outcome: Outcome | str, rows: Sequence[Change]) -> list[Change]:
    return [row for row in rows if row.outcome == outcome]
