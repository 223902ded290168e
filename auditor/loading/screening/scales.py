"""Values that are not on the scale of the rest. Size alone refuses nothing: losses and latencies have heavy tails."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from auditor.loading.screening.grid import Grid, Lines, is_graded
from auditor_adapters.support.names import count, listing, number_text, option, quoted
from auditor_adapters.support.sql import double, literal
from auditor_stats.base.arrays import Floats, Ints

Range = tuple[float, float]
# Under so many values, a model that has no 0 or 1, or only small scores, may be chance.
FEWEST_VALUES = 10
# More different values than this are a scale of their own, and no codes for a failure.
MOST_CODES = 3
USUAL_CODES = (-1, -9, -99, -999, -9999)
OTHER_SCALE, TOP_RATING = 10, 10
# A tail starts at SMALL_STEP at most. One value alone is a tail if there are under TAIL 1s for each of its cells.
TAIL, SMALL_STEP = 4, 5
# A share of this many runs, or of a number that divides it, is an honest mean.
RUNS = 240


class Misfit(NamedTuple):
    finding: str
    fix: str
    refused: bool = False


def misfits(grid: Grid, declared: Range | None, *, of_ratio: bool) -> Iterator[Misfit]:
    """A declared range says that such values are meant, so they are then only warned of."""
    if declared and (outside := _outside_declared(grid, declared)):
        yield outside
    elif grid.lines[0].odd is None:
        if of_ratio:
            # One model may well cost a thousand times as much as another.
            yield from (*_usual_codes(grid), *_large_items(grid))
        elif declared is None:
            yield from (*_usual_codes(grid), *(list(_other_scales(grid)) or _shares_and_percent(grid)))
        elif declared == (0, 100):
            yield from _shares_and_percent(grid)
    elif misfit := _outside_unit_range(grid) or _model_without_0_or_1(grid):
        low, high = grid.rows.extremes
        if declared and declared[0] <= low and high <= declared[1]:
            yield Misfit(misfit.finding, "")
        else:
            ends = f"{math.floor(min(low, 0))} {math.ceil(max(high, 1))}"
            yield misfit._replace(fix=f"{misfit.fix} If such scores are meant, add --range {ends}.")
    else:
        yield from _lone_fractional_line(grid)


def _outside_declared(grid: Grid, declared: Range) -> Misfit | None:
    """More different values than a few codes show a wrong range, which the loader refuses."""
    score = grid.rows.score
    if not 0 < len(codes := np.unique(score[(score < declared[0]) | (score > declared[1])])) <= MOST_CODES:
        return None
    finding = f"{_cells_text(grid, codes)}, outside the range {declared[0]:.12g} to {declared[1]:.12g}."
    return Misfit(finding, f"{_blanking(codes)} Otherwise widen --range.", refused=True)


def _outside_unit_range(grid: Grid) -> Misfit | None:
    score, values = grid.rows.score, grid.telling
    codes, outside = np.unique(score[(score < 0) | (score > 1)]), (values < 0) | (values > 1)
    if not len(codes):
        return None
    models, items = (
        np.flatnonzero(np.asarray(lines.odd) & outside.any(axis=axis))
        for lines, axis in zip(grid.lines, (1, 0), strict=True)
    )
    graded, known = is_graded(values), ~np.isnan(values)
    has_no_1 = len(models) and not len(items) and not (values[models] == 1).any()
    if has_no_1 and len(codes) == 1 and codes[0] > 1 and outside.sum() >= MOST_CODES:
        code = number_text(codes[0])
        finding = f"{_lines_text(grid.lines[0], models)} scored 0 or {code}, where the others have 0 or 1."
        return Misfit(finding, f"To read {code} as 1, add {option('--value', f'{code}=1')}.", refused=True)
    whole_lines = all(
        (2 * graded.sum(axis=axis) > known.sum(axis=axis))[chosen].all() for chosen, axis in ((models, 1), (items, 0))
    )
    # Counts of errors are mostly 0 or 1 too, but they go on in small steps, on many items.
    in_part = [
        graded.sum(axis=axis)[chosen] < known.sum(axis=axis)[chosen] for chosen, axis in ((models, 1), (items, 0))
    ]
    spread_out = len(items) > 1 and outside.sum() > MOST_CODES and (in_part[0].any() or in_part[1].sum() > 1)
    if spread_out and 1 < codes[0] <= SMALL_STEP and (len(codes) > 1 or (values == 1).sum() < TAIL * outside.sum()):
        return None
    refused = bool(codes[0] < 0 or codes[0] > SMALL_STEP or 2 * (values == 1).sum() >= FEWEST_VALUES)
    if len(codes) <= MOST_CODES and not (whole_lines and outside.sum() > 1):
        return Misfit(f"{_cells_text(grid, codes)}, where other scores are 0 or 1.", _blanking(codes), refused)
    parts = [(lines, chosen) for lines, chosen in zip(grid.lines, (models, items), strict=True) if len(chosen)]
    span = f"{codes[0]:.12g} to {codes[-1]:.12g}" if len(codes) > 1 else f"{codes[0]:.12g}"
    finding = f"{listing(_lines_text(*part) for part in parts)} scored {span}, where the others have 0 or 1."
    return Misfit(finding, _excluding([name for lines, chosen in parts for name in lines.named(chosen)]), refused)


def _model_without_0_or_1(grid: Grid) -> Misfit | None:
    models, known = grid.lines[0], (~np.isnan(grid.telling)).sum(axis=1)
    never = np.flatnonzero((is_graded(grid.telling).sum(axis=1) == known) & (known >= FEWEST_VALUES))
    # One with the same score on every item is a baseline, such as chance.
    chosen = [i for i in never.tolist() if np.nanmin(models.values[i]) < np.nanmax(models.values[i])]
    if not len(chosen):
        return None
    finding = f"{_lines_text(models, chosen)} never scored 0 or 1, where the others have nothing else."
    return Misfit(finding, _excluding(models.named(chosen)), refused=True)


def _lone_fractional_line(grid: Grid) -> Iterator[Misfit]:
    """Boards mix models that were run once with means of several runs, which are mostly 0 or 1 themselves."""
    odd = [(lines, line) for lines in grid.lines for line in np.flatnonzero(np.asarray(lines.odd))]
    if len(odd) != 1:
        return
    [(lines, line)] = odd
    own, name = lines.values[line], lines.names[line]
    graded = own[is_graded(own)]
    are_shares = np.allclose(RUNS * graded, np.round(RUNS * graded), atol=0.1)
    if not are_shares or (len(graded) > 1 and 3 * len(graded) > 2 * np.count_nonzero(~np.isnan(own))):
        finding = f"only the {lines.kind} {name!r} has fractions, and all other scores are 0 or 1."
        yield Misfit(finding, f"If it is no {lines.kind}, add {option('--exclude', name)}.")


def _usual_codes(grid: Grid) -> Iterator[Misfit]:
    """A lone negative number, or a lone large one among ratings. A loss among wins and ties is too frequent."""
    score, (low, high) = grid.rows.score, grid.rows.extremes
    if low in USUAL_CODES and (score[score < 0] == low).all() and 5 * (score == low).sum() < (score >= 0).sum():
        code = np.array([low])
        yield Misfit(f"{_cells_text(grid, code)}, and no other score is below 0.", _blanking(code))
    if high > TOP_RATING and (low == 1 or -high in USUAL_CODES):
        ratings = score[score < high]
        if len(ratings) > 5 * (score == high).sum() and ratings.max() <= min(TOP_RATING, high / 2):
            code = np.array([high])
            yield Misfit(
                f"{_cells_text(grid, code)}, and no other score is above {ratings.max():.12g}.", _blanking(code)
            )


def _shares_and_percent(grid: Grid) -> Iterator[Misfit]:
    """Fractions, and percentages with next to nothing between the two."""
    score, (low, high) = grid.rows.score, grid.rows.extremes
    if low >= 0 and OTHER_SCALE < high <= 100:
        shares, between, large = (int(((a < score) & (score < b)).sum()) for a, b in ((0, 1), (1, 10), (10, 101)))
        if min(shares, large) >= max(FEWEST_VALUES, 5 * between):
            finding = f"{shares:,} scores are fractions and {large:,} are from 10 to 100, with few between."
            yield Misfit(finding, "If some are percentages, write those with a % sign.")


def _other_scales(grid: Grid) -> Iterator[Misfit]:
    """A model, or a first or last item, whose usual value is many times another's largest, as tokens or percent are."""
    models, items = grid.lines
    if max(map(abs, grid.rows.extremes)) <= 1:
        return
    sampled = np.abs(models.values[:, :: -(-len(items.names) // 1000)])
    sizes = {i: own[own > 0] for i, own in enumerate(sampled) if np.count_nonzero(own > 0) >= FEWEST_VALUES}
    smallest = min(sizes, key=lambda i: sizes[i].max(), default=0)
    if large := [i for i, own in sizes.items() if np.median(own) > max(OTHER_SCALE * sizes[smallest].max(), 1)]:
        few, how = (large, "larger") if 2 * len(large) <= len(sizes) else ([smallest], "smaller")
        yield Misfit(f"{_lines_text(models, few)} scored on a far {how} scale.", _excluding(models.named(few)))
    else:
        yield from _large_items(grid)


def _large_items(grid: Grid) -> Iterator[Misfit]:
    items = grid.lines[1]
    if items.order is not None and len(items.names) > FEWEST_VALUES:
        largest = np.fmax.reduce(np.abs(items.values), axis=1)
        for end in items.order[[0, -1]]:
            if np.fmin.reduce(np.abs(items.values[end])) > OTHER_SCALE * np.fmax.reduce(np.delete(largest, end)) > 0:
                name = items.names[end]
                fix = f"If it is no item, add {option('--exclude', name)}."
                yield Misfit(f"the item {name!r} is on a far larger scale than all others.", fix)


def _lines_text(lines: Lines, chosen: Ints | list[int]) -> str:
    return f"the {lines.kind}{'s' * (len(chosen) > 1)} {quoted(lines.named(chosen), 5)}"


def _blanking(codes: Floats) -> str:
    flags = " ".join(option("--value", f"{number_text(code)}=") for code in codes)
    return f"If that marks a failure or is a slip, read it as a blank with {flags} or put its score after the =."


def _excluding(names: list[str]) -> str:
    flags = " ".join(option("--exclude", name) for name in names[:20])
    return f"If that is no score, leave it out with {flags}{' and so on' * (len(names) > 20)}."


def _cells_text(grid: Grid, values: Floats) -> str:
    """The first cell with one of these values, and how many there are."""
    listed = ", ".join(map(double, values.tolist()))
    [(file, row, model, item, score, cells)] = grid.scores.fetch(
        f"""select file, row, model, item, score, count(*) over () from scores
        where benchmark = {literal(grid.benchmark)} and score in ({listed}) order by all limit 1"""
    )
    more = f", and {count(cells - 1, 'more cell is', 'more cells are')} like it" if cells > 1 else ""
    return f"the model {model!r} has {number_text(score)} on item {item!r} ({grid.scores.place(file, row)}){more}"
