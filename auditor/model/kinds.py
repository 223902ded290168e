"""The kinds of ranking, and the words in which pages speak of each. No caller asks which kind it has."""

from dataclasses import dataclass
from typing import Literal

from auditor.model.correlation import USUAL
from auditor_adapters.support.names import count

Kind = Literal["items", "votes", "corpus", "published"]


@dataclass(frozen=True, kw_only=True)
class Words:
    """The defaults are for scores on items. An empty sentence is not said, and [brackets] mark a report's terms."""

    # One piece of evidence, what holds them all, several of those, and the unit of a score that is no share.
    item: str = "item"
    whole: str = "benchmark"
    wholes: str = "benchmarks"
    score: str = "score"
    unit: str = ""

    # Whether the scores of several rankings can stand in one table.
    one_scale: bool = True
    # Whether a model can lack some of its ranking's items.
    can_lack: bool = True

    # A leaderboard.
    open_lead: str = "too close to call"
    open_against: str = "too close to call against"
    needed: str = "items needed"
    as_observed: str = (
        "{Items} needed assume the gap is as observed. Plan for more: even that many fail over half the time."
    )
    real_lead: str = "a real lead"
    qualified: str = "{figure}"
    scale_note: str = ""
    labelled: str = "{labels} items"
    corrected_note: str = "Each lead is corrected by itself, so it need not equal the difference of the scores."
    # In a table for a paper. Without it, no model is marked there.
    lacks_note: str = "The model lacks some of the items, and is compared on those that it has."

    # One pair, or a claim about it.
    rests_on: str = "on the {size} they share"
    unjoined: str = "{a!r} and {b!r} have no shared items. Run both on the same items."
    to_test: str = "Run both models on at least {least} of the same items{each}."
    to_test_by_labels: str = "Label both models on at least {least} of the same items{each}."
    claim_test: str = "{test}"

    # The lenses. `no_lens` and `no_anytime` take the place of a lens's own reason for not applying.
    lens_outcome: str = "{outcome}"
    q_means: str = "q is the {items} there are over the {items} needed."
    no_lens: str = ""
    no_anytime: str = ""

    # A report's key and methods. With no `basis`, pairs are compared on the items that --missing leaves.
    item_term: str = "An [item] is one question or task."
    judge_term: str = "The [judge] scored every item, and a [label] is a person's score of one."
    needed_means: str = "about how many it takes to show a lead of that size"
    verdict_term: str = ""
    basis: str = ""
    test_method: str = ""
    call_method: str = ""

    # A stored board. Its size stands in a column of items.
    size: str = "{number:,}"
    evidence: str = "scores"
    pair_shows: str = "has the gap in each"
    history_note: str = ""

    # A sheet to label.
    sheet_hides: str = "the model nor the judge's score"
    sheet_takes: str = "on the judge's scale"
    sheet_note: str = "If that scale is 0 to 1, yes and no will do."
    sheet_readers: str = "compare, alignment, audit or pair"

    @property
    def items(self) -> str:
        return f"{self.item}s"

    @property
    def needed_note(self) -> str:
        """What the column of what is `needed` assumes."""
        return self.as_observed.format(Items=self.items.capitalize())

    def count(self, number: int) -> str:
        return count(number, self.item)


ITEMS = Words()
VOTES = Words(
    item="vote",
    whole="board",
    wholes="rankings",
    score="rating",
    unit="rating point",
    one_scale=False,
    can_lack=False,
    needed="votes needed",
    scale_note="A lead of 10 in rating wins 51% of the votes, and a lead of 100 wins 64%.",
    labelled="{labels} votes of each model",
    corrected_note="",
    lacks_note="",
    rests_on="on {size} in all",
    unjoined="no chain of votes joins {a!r} and {b!r}. Let the two meet.",
    to_test="Each model needs at least {least} votes.",
    to_test_by_labels="Each model needs at least {least} labelled votes.",
    no_anytime="claims use the spending test",
    item_term="",
    judge_term="The [judge] gave every vote, and a [label] is a person's vote on the same two answers.",
    basis="their ratings",
    size="{number:,} votes",
    evidence="votes",
    pair_shows="says more",
    history_note="q and the call hold for one look. A claim in a watchlist holds over all snapshots.",
    sheet_hides="the models nor the judge's vote. The sides are shuffled",
    sheet_takes="with A, B or tie",
    sheet_note="",
    sheet_readers="audit or pair",
)
PUBLISHED = Words(
    can_lack=False,
    open_lead="not settled",
    open_against="not shown to differ from",
    needed="correlation needed",
    as_observed=(
        "The correlation says how far two models get the same items right. A lead is real if theirs is as needed. "
        + USUAL
    ),
    real_lead="a real lead on the scores alone",
    lacks_note="",
    rests_on="on {size}",
    claim_test="worst-case",
    qualified="{figure} at worst",
    lens_outcome="{outcome} in the worst case",
    q_means="q is the {items} there are over the {items} needed, at worst.",
    no_lens="it needs the items",
    needed_means="what it takes to make a lead real",
    verdict_term="Where the best and the worst case differ, the verdict [depends] on the items.",
    basis="their published scores",
    test_method=(
        "Only the scores were known, so each pair was tested in the worst case: as if the two models differed on as "
        "many of the same items as their scores allow, or as if any stated errors added up."
    ),
    call_method="A call or a verdict is given only where the best case has it too, and otherwise depends on the items.",
)
WORDS: dict[Kind, Words] = {"items": ITEMS, "votes": VOTES, "corpus": ITEMS, "published": PUBLISHED}
