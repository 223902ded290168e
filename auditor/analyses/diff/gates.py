"""The gates of a diff: --fail-if worse, which needs a loss to be shown, and --require, which needs a claim to be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan

from auditor.analyses.audit.claims import IF_DELIBERATE, decide, withheld
from auditor.analyses.audit.records import ClaimResult
from auditor.analyses.diff.changes import Contrast, Tested, tested
from auditor.analyses.diff.doubts import doubt_of_direction, doubt_of_runs
from auditor.analyses.diff.records import GateResult, Rule
from auditor.errors import OptionError
from auditor.loading.sides import Sides
from auditor.model.claim import Claim, ClaimKind
from auditor.options.amounts import Points
from auditor.options.criteria import Criteria, DiffGate
from auditor.output.numbers import Units
from auditor.rankings.cautions import MOST_BARE_SHARE, range_option
from auditor.rankings.protocol import Ranking
from auditor_adapters.support.names import count, listing


def check_margin(margin: float | None, rankings: Sequence[Ranking]) -> None:
    bare = margin is not None and not isinstance(margin, Points)
    if bare and margin and margin >= MOST_BARE_SHARE and any(ranking.in_points for ranking in rankings):
        raise OptionError(
            f"--margin {margin:g} would be {margin * 100:g} points, since a bare number is in score units. "
            f"Write {margin:g}pt for {Units(True).amount(margin / 100, 6)}"
            + (f", or {margin * 100:g}pt if you mean that many." if margin < 1 else ".")
        )


@dataclass(frozen=True)
class Gatekeeper:
    """`rankings` are all that either model is on, and `contrasts` those that both are, with their `tests`.

    `tests_here` leave out the variation between whole runs.
    """

    sides: Sides
    rankings: Sequence[Ranking]
    contrasts: Sequence[Contrast]
    tests: Sequence[Tested]
    tests_here: Sequence[Tested]
    criteria: Criteria

    def result(self, gate: DiffGate) -> GateResult:
        """With no rule given, the one that a team leaves on."""
        kind: ClaimKind = "beats" if gate.require == "better" else "not_worse_than"
        claim = Claim(self.sides.new, kind, self.sides.old, gate.margin or 0.0, None, "fixed", self.criteria.alpha)
        decided = decide(claim, self.rankings, self.sides.board, self.criteria).result
        if (unknown := withheld(decided, self.sides.board.unread)) is not None:
            decided = unknown
        result = self._required(decided) if gate.require else self._unless_worse(decided)
        direction = doubt_of_direction(self.sides)
        if (doubt := direction or doubt_of_runs(self.sides)) is None:
            return result
        if result.passed or direction or (gate.require and doubt == decided.reason):
            return replace(result, status="undecided", passed=False, sentence=f"Gate undecided: {doubt}")
        return replace(result, sentence=f"{result.sentence} {doubt}")

    def _required(self, claim: ClaimResult) -> GateResult:
        better, several = claim.kind == "beats", len(self.contrasts) > 1
        rule: Rule = "require better" if better else "require not-worse"
        asked = "better" if better else f"within {self._amount(claim.margin)} of OLD"
        if claim.passed:
            shown = f"{asked} on every benchmark" if several else asked
            if not better:
                shown += ", or better"
            said = [f"Gate passed: NEW is shown to be {shown}."]
            if better and any(test.outcome == "too_close" for test in self.tests):
                said.append("A gate that needs all benchmarks takes no correction for their number, as the table does.")
        elif claim.status == "refuted":
            said = [f"Gate failed: NEW is worse{_on([claim.decided_on])}{self._beyond(claim.margin)}."]
        else:
            where = _on([claim.decided_on]) if several and claim.decided_on and not claim.reason else ""
            said = [f"Gate failed: NEW is not shown to be {asked}{where}.", self._advice(claim)]
            if here := self._worse_here(claim.margin):
                said.append(here)
            elif claim.over_runs:
                said.append("This allows for variation between whole runs, which --lenses fixed leaves out.")
        return GateResult(rule, claim.margin, claim.status, claim.passed, " ".join(filter(None, said)))

    def _unless_worse(self, claim: ClaimResult) -> GateResult:
        margin, beyond = claim.margin, self._beyond(claim.margin)
        own = zip(self.contrasts, self.tests, strict=True)
        if worse := [contrast.ranking.name for contrast, test in own if test.is_worse_by(margin)]:
            return GateResult(
                "fail-if worse", margin, "refuted", False, f"Gate failed: NEW is worse{_on(worse)}{beyond}."
            )
        if hidden := self._lost_benchmarks() or self._lost_items(margin):
            return GateResult("fail-if worse", margin, "undecided", False, f"Gate failed: {hidden}")
        said = f"Gate passed: NEW is not shown to be worse{beyond}."
        if here := self._worse_here(margin):
            said += f" {here}"
        if few := [own.ranking.name for own, test in zip(self.contrasts, self.tests, strict=True) if isnan(test.p)]:
            said += f" There are too few items{_on(few)} to show it, whatever their scores."
        return GateResult("fail-if worse", margin, "supported" if claim.passed else "undecided", True, said)

    def _advice(self, claim: ClaimResult) -> str:
        ways = ["If the subset is deliberate, add --missing pairwise."]
        if any(contrast.lacks[1] for contrast in self.contrasts):
            ways.insert(0, "If NEW is the first batches of an order, add --order with that order's file.")
        return (claim.reason or claim.to_pass or "").replace(IF_DELIBERATE, " ".join(ways))

    def _worse_here(self, margin: float) -> str | None:
        own = zip(self.contrasts, self.tests_here, strict=True)
        if worse := [contrast.ranking.name for contrast, test in own if test.is_worse_by(margin)]:
            return (
                f"These runs of NEW are worse{_on(worse)}{self._beyond(margin)}, and only the variation between runs "
                "leaves that open. To gate on these very runs, add --lenses fixed."
            )
        return None

    def _lost_benchmarks(self) -> str | None:
        if lost := [own.name for own in self.sides.board.benchmarks if self.sides.new not in own.models]:
            return f"NEW has no scores{_on(lost)}. If that is deliberate, choose the others with --benchmark."
        return None

    def _lost_items(self, margin: float) -> str | None:
        """A run must not pass by losing the items that it broke, so it is tested again as if it had broken them."""
        short = [contrast for contrast in self.contrasts if contrast.lacks[1]]
        if self.sides.board.missing_chosen or not short:
            return None
        if failing := [contrast for contrast in short if not contrast.ranking.range]:
            why = f"with no known range{range_option(failing[0].ranking)}, those could hide any loss"
        else:
            worst = tested(
                [own.gaps.worst_case() if own.lacks[1] else own.gaps for own in self.contrasts],
                self.criteria,
                short[0].ranking.looks,
            )
            failing = [
                own
                for own, test in zip(self.contrasts, worst, strict=True)
                if test.is_worse_by(margin) or (own.lacks[1] and test.unreconciled_high < -margin)
            ]
            why = f"if the missing items go against it, it is worse{self._beyond(margin)}"
        if not failing:
            return None
        lacks = count(sum(contrast.lacks[1] for contrast in short), "item")
        return (
            f"NEW lacks {lacks} that OLD has, and {why}{_on([own.ranking.name for own in failing])}. "
            "Finish the run or, if the subset is deliberate, add --missing pairwise. "
            "The first batches of an order need --order and --require."
        )

    def _amount(self, margin: float) -> str:
        return Units(all(contrast.ranking.in_points for contrast in self.contrasts)).amount(margin, 6)

    def _beyond(self, margin: float) -> str:
        return f" by more than {self._amount(margin)}" if margin else ""


def _on(benchmarks: Sequence[str | None]) -> str:
    return f" on {listing(filter(None, benchmarks), 3)}" if any(benchmarks) else ""
