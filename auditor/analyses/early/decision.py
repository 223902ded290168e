"""A diff that decides its gate from the start of an order, and otherwise writes the next batch."""

from pathlib import Path

from auditor.analyses.audit.claims import margin_in_units
from auditor.analyses.audit.records import ClaimStatus
from auditor.analyses.diff.differ import BESIDE_THE_POINT
from auditor.analyses.diff.differences import differences
from auditor.analyses.diff.doubts import doubt_of_runs
from auditor.analyses.diff.gates import check_margin
from auditor.analyses.diff.items import Counts, ItemChanges
from auditor.analyses.diff.records import Change, ChangedItem, DiffSettings, GateResult, Outcome, Rule
from auditor.analyses.diff.result import Diff
from auditor.analyses.early.baseline import check_baseline, scored_items
from auditor.analyses.early.batches import write_batch
from auditor.analyses.early.contest import Contest
from auditor.analyses.early.order_file import read_order
from auditor.analyses.early.result import Early, EarlyBenchmark, NextBatch
from auditor.analyses.early.sentences import Wording
from auditor.errors import InputError
from auditor.loading.sides import Sides
from auditor.model.board import UNIT_RANGE
from auditor.options.criteria import Criteria, DiffGate
from auditor.rankings.standings import rankings_of
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import listing

STATUS: dict[int, ClaimStatus] = {1: "supported", -1: "refuted", 0: "undecided"}


class EarlyDiffer:
    """If the board is `narrowed` to some benchmarks, the order may have others."""

    def __init__(self, sides: Sides, criteria: Criteria, gate: DiffGate, path: Path, *, narrowed: bool) -> None:
        self.sides, self.criteria, self.gate, self.path = sides, criteria, gate, path
        check_baseline(sides.board)
        benchmarks = [own for own in sides.board.benchmarks if sides.old in own.models]
        items = {own.name: scored_items(own, sides.old) for own in benchmarks}
        self.order = read_order(path, items, narrowed=narrowed, renamed=sides.formats[0] != sides.formats[1])
        if not any(set(scored_items(own, sides.new)).intersection(items[own.name]) for own in benchmarks):
            raise InputError(
                f"{sides.names[1]} has none of the items of {path}. Run the order's first items, on the same "
                "benchmarks and under the same ids as the baseline."
            )
        rankings = [own for own in rankings_of(sides.board, criteria)[0] if own.name in items]
        check_margin(gate.margin, rankings)
        self.margin = margin_in_units(gate.margin or 0.0, rankings)
        # Passing needs every benchmark, and so no correction. Any one can fail, so they share α for that.
        alphas = criteria.alpha, criteria.alpha / len(benchmarks)
        self.contests = [Contest(own, sides, self.order[own.name], self.margin, alphas) for own in benchmarks]
        self.doubt = doubt_of_runs(sides)
        self.items = {own: ItemChanges(own.used, sides.old, sides.new) for own in self.contests if own.stop.items}

    def diff(self) -> Diff:
        sides, stops = self.sides, [own.stop for own in self.contests]
        if self.doubt:
            # Neither answer holds, and more items would not mend that.
            stops = [stop._replace(side=0, certain=False) for stop in stops]
        status = STATUS[min(stop.side for stop in stops)]
        has_errors = any(notice.code in ("scored_errors", "many_errors") for notice in sides.board.notices)
        wording = Wording(self.contests, status, self.margin, self.criteria.alpha, has_errors)
        sentence = f"Gate undecided: {self.doubt}" if self.doubt else wording.answer()
        rule: Rule = "require better" if self.gate.require == "better" else "require not-worse"
        gate = GateResult(rule, self.margin, status, status == "supported", sentence)
        early = Early(
            status=status,
            items_used=sum(stop.items for stop in stops),
            items_total=sum(len(own.ids) for own in self.contests),
            items_run=sum(len(own.ids) - len(own.lacking) for own in self.contests),
            caution=wording.caution(),
            benchmarks=tuple(
                EarlyBenchmark(own.benchmark.name or None, STATUS[side], items, len(own.ids), certain, own.helpers)
                for own, (side, items, certain) in zip(self.contests, stops, strict=True)
            ),
            next_batch=self._next_batch() if status == "undecided" and not self.doubt else None,
        )
        return Diff(
            source=sides.board.source,
            old=sides.names[0],
            new=sides.names[1],
            settings=DiffSettings(self.criteria.alpha, None, sides.board.missing),
            differences=differences(sides),
            benchmarks=tuple(map(self._row, self.contests)),
            overall=None,
            cluster_noun=self.contests[0].benchmark.scoring.cluster_noun,
            clusters=(),
            gate=gate,
            warnings=self._notices(),
            early=early,
            checked_gate=gate,
            has_items=True,
            right_or_wrong=all(own.benchmark.binary for own in self.contests),
        )

    def changed_items(self) -> list[ChangedItem]:
        return [item for own in self.items.values() for item in own.changed()]

    def _next_batch(self) -> NextBatch:
        items = {own.benchmark.name: own.next_items() for own in self.contests if not own.stop.side}
        return write_batch(self.path, self.order, items, self.sides.board.source)

    def _row(self, contest: Contest) -> Change:
        """There is no interval, since the usual one does not hold where the results chose when to stop."""
        benchmark, used = contest.benchmark, contest.stop.items
        old, new = contest.scores_so_far() if used else (None, None)
        is_better = contest.stop.side > 0 and not self.margin
        outcome: Outcome = "better" if is_better else "worse" if contest.is_worse else "too_close"
        return Change(
            benchmark=benchmark.name or None,
            cluster=None,
            n=used,
            old=old,
            new=new,
            change=None if old is None or new is None else benchmark.sign * (new - old) + 0.0,
            ci_low=None,
            ci_high=None,
            p_value=None,
            p_adjusted=None,
            outcome="too_close" if self.doubt else outcome,
            old_lacks=0,
            new_lacks=len(contest.lacking),
            over_runs=False,
            in_points=benchmark.range == UNIT_RANGE,
            lower_is_better=benchmark.scoring.lower_is_better,
            **(self.items[contest].counts() if used else Counts(None, None))._asdict(),
        )

    def _notices(self) -> tuple[Notice, ...]:
        board = self.sides.board
        notices = [notice for notice in board.notices if notice.code not in BESIDE_THE_POINT]
        if further := [own.name for own in board.benchmarks if own.name not in self.order]:
            notices.append(Notice("one_model", f"Not compared, since OLD has no scores there: {listing(further)}."))
        return (*notices, *(notice for own in self.contests for notice in own.notices()))
