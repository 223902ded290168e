"""Human labels that cannot be on the judge's scale, such as 33 for 3."""

import math
from collections.abc import Iterator, Mapping

from auditor.errors import DataError
from auditor.loading.screening.scales import Misfit, Range
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import count, number_text, option
from auditor_adapters.support.sql import double, literal

# Penalties have long tails, so there a label must be this many times as far.
LONG_TAIL = 10
MOST_SLIPS = 0.25
# A mean of several people's labels would hide one's slip.
EACH_LABEL = "(select benchmark, file, row, unnest(coalesce(ratings, [human])) as human from scores)"


def far_labels(scores: Scores, declared: Range | None, sheet_rows: Mapping[float, str]) -> Iterator[Misfit]:
    """Far is beyond all of the judge's scores by the size of their scale. `sheet_rows` has each label's first place."""
    for benchmark, low, high, median, labelled in scores.fetch(
        """select benchmark, min(score), max(score), median(score),
        sum(coalesce(len(ratings), (human is not null)::int)) from scores
        group by 1 having min(score) < max(score) order by 1"""
    ):
        reach = max(high - low, abs(low), abs(high))
        # Penalties run down from 0, or crowd near it and run up.
        if high <= 0 or (low == 0 and high > 1 and 3 * median <= high):
            reach *= LONG_TAIL
        for file, row, label, labels in scores.fetch(
            f"""select file, row, human, count(*) over () from {EACH_LABEL} where benchmark = {literal(benchmark)}
            and (human <= {low - reach!r} or human >= {high + reach!r}) order by all limit 1"""
        ):
            # So many are a scale of their own, which the correction allows for and warns of.
            if labels > max(1, MOST_SLIPS * labelled):
                continue
            more = f", as {count(labels - 1, 'more is', 'more are')}" if labels > 1 else ""
            finding = (
                f"the label {number_text(label)} ({sheet_rows.get(label) or scores.place(file, row)}) is far outside "
                f"the judge's scores, which run from {low:.12g} to {high:.12g}{more}."
            )
            if declared and declared[0] <= label <= declared[1]:
                yield Misfit(finding, "")
                continue
            ends = f"{math.floor(min(low, label))} {math.ceil(max(high, label))}"
            fix = (
                f"Read it as a blank with {option('--value', f'{number_text(label)}=')} or put the label that was "
                f"meant after the =. If it is on the scale, add --range {ends}."
            )
            yield Misfit(finding, fix, refused=True)


def check_in_range(scores: Scores, declared: Range, sheet_rows: Mapping[float, str]) -> None:
    """Where the judge's scores fit the range, the message can name the labels that do not."""
    low, high = map(double, declared)
    for file, row, label, labels in scores.fetch(
        f"""select file, row, human, count(*) over () from {EACH_LABEL} where human not between {low} and {high}
        and not exists (from scores where score not between {low} and {high}) order by all limit 1"""
    ):
        more = f", as {count(labels - 1, 'more is', 'more are')}" if labels > 1 else ""
        raise DataError(
            f"The label {number_text(label)} ({sheet_rows.get(label) or scores.place(file, row)}) is outside the range "
            f"{declared[0]:.12g} to {declared[1]:.12g}{more}. Correct the labels or, if they have a scale of their "
            "own, such as yes and no, give a --range that covers both or none."
        )
