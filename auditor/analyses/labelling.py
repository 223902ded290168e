"""What a result that human labels correct says of their rounds, and the next step: stop, or label more."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from auditor.model.kinds import WORDS, Kind
from auditor.model.rounds import Rounds
from auditor.output.page import Lines, Page, Paragraph
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count

NOT_RANDOM = "labels_not_random"


@dataclass(frozen=True)
class Labelling:
    """`level` is that of a single test in this `round`. `more` is the items to label next, and 0 says to stop."""

    rounds: tuple[int, ...]
    round: int
    labelled: int
    level: float
    error_rate_held: bool
    more: int
    next_step: str
    command: str | None
    kind: Kind = field(default="items", repr=False, compare=False)

    @classmethod
    def of(
        cls,
        rounds: Rounds | None,
        alpha: float,
        unsettled: int | None,
        noun: str = "gap",
        notices: Sequence[Notice] = (),
    ) -> "Labelling | None":
        """`unsettled` counts the result's open questions, and is None for a result that asks none."""
        if rounds is None:
            return None
        more = 0 if unsettled == 0 and rounds.complete else rounds.due
        said = _go_on(rounds, unsettled, noun) if more else f"stop. {_why_stop(rounds, unsettled, noun)}"
        if not more and any(notice.code == NOT_RANDOM for notice in notices):
            said = "check how the labels were chosen. They do not look random, so this result may be wrong."
        where = rounds.totals, rounds.number, rounds.labelled, rounds.level(alpha), rounds.held
        return cls(*where, more, f"Next: {said}", rounds.command if more else None, rounds.kind)

    @property
    def method(self) -> str:
        if len(self.rounds) < 2:
            return ""
        return (
            f"This is round {self.round} of {len(self.rounds)}, planned at {', '.join(map(str, self.rounds))} "
            f"labelled {WORDS[self.kind].items}. Intervals, adjusted p-values and verdicts allow for every round; "
            f"any other p-value counts only up to {self.level:.3g}."
        )


def next_step(labelling: Labelling | None) -> Page:
    if labelling is None:
        return []
    said = Lines([line for line in (labelling.method, labelling.next_step) if line])
    return [said, Paragraph(labelling.command, "command")] if labelling.command else [said]


def _go_on(rounds: Rounds, unsettled: int | None, noun: str) -> str:
    more = f"label {count(rounds.due, f'more random {WORDS[rounds.kind].item}')}"
    if not rounds.complete:
        return f"{more} to finish round {rounds.number}, and only then look again. Fill in any blank rows first."
    more += f", for round {rounds.next_number} of {len(rounds.totals)}."
    if unsettled is None:
        return f"stop if `auditor compare` shows the gaps that you care about. Otherwise {more}"
    return f"{more} {count(unsettled, f'{noun} is', f'{noun}s are')} still open."


def _why_stop(rounds: Rounds, unsettled: int | None, noun: str) -> str:
    if rounds.labelled >= rounds.items:
        return f"Every {WORDS[rounds.kind].item} has a label."
    if not rounds.planned or rounds.beyond:
        return "Each further look makes a false finding more likely."
    if unsettled == 0:
        return f"No {noun} is left open."
    if rounds.totals:
        return "That was the plan's last round, and more labels would not hold the error rate."
    return (
        "With no plan these labels are one round, and adding to them now would not hold the error rate. "
        "To label in steps, start with `auditor label --rounds`."
    )
