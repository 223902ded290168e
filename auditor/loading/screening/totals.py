"""Lines that sum up the others, or only number them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from auditor.loading.screening.grid import Grid, Kind, Lines, is_graded
from auditor.loading.screening.scales import Misfit
from auditor_adapters.support.names import option, plain
from auditor_adapters.support.sql import literal
from auditor_stats.base.arrays import Bools, Floats, Ints, divide

# A name never makes a total. It only settles what a few numbers leave open.
TOTALS = ("total", "totals", "grand_total", "sum", "average", "avg", "mean", "overall", "all")
ROW_NUMBERS = ("#", "n", "no", "nr", "num", "number", "row", "rank", "idx", "index")
# Such as Total, Mean, Std, Min, Max and N.
LONGEST_BLOCK = 6
MOST_ODD_LINES = 300
# So many values of a line decide it, and keep a large board quick.
MOST_VALUES = 400
FEWEST_VALUES, FEWEST_DIFFERENCES = 4, 5
# How likely a line of real scores may be to fit as well, for it to be left out or warned of.
SURE_BESIDE_CORE, SURE, DOUBTFUL = 1e-3, 1e-5, 1e-2


@dataclass(frozen=True)
class Summaries:
    kind: Kind
    names: list[str]
    reason: str


class _Total(NamedTuple):
    """`line` is the `what` of other lines, and `block` goes with it."""

    line: int
    block: list[int]
    what: str
    values: int
    chance: float


def totals_in(grid: Grid) -> Summaries | list[Misfit]:
    """The first lines found that are surely no scores, or else doubts. Others may show once these are gone."""
    doubts = []
    for lines, across in (grid.lines, grid.lines[::-1]):
        if numbering := [i for i in _ends(lines) if _numbers_the_rows(lines, i, across)]:
            return Summaries(lines.kind, lines.named(numbering), f"That only numbers or ranks the {across.kind}s.")
        totals = list(_totals(lines, across))
        if sure := [total for total in totals if _is_sure(total, lines)]:
            names = lines.named(sorted({line for total in sure for line in total.block}))
            reason = f"{lines.names[sure[0].line]!r} is the {sure[0].what} of other {lines.kind}s."
            return Summaries(lines.kind, names, reason)
        for total in [total for total in totals if total.chance < DOUBTFUL][:1]:
            name = lines.names[total.line]
            fix = f"If it is no {lines.kind}, add {option('--exclude', name)}."
            doubts.append(Misfit(f"the {lines.kind} {name!r} equals the {total.what} of the others.", fix))
        if lines.kind == "model" and grid.scores.has_wide_table:
            doubts += _extremes(lines)
        suspects = lines.named(_ends(lines, 1)) if lines.kind == "item" else lines.names
        doubts += [_named_like_a_total(grid, lines.kind, name) for name in suspects if plain(name) in TOTALS]
    return doubts


def _extremes(models: Lines) -> Iterator[Misfit]:
    """A column such as 'solved by any'. It is 0/1 like the rest, so it is only warned of."""
    for line in _ends(models, 1) if len(models.names) > 2 else ():
        own, rest = models.values[line, :MOST_VALUES], np.delete(models.values[:, :MOST_VALUES], line, axis=0)
        # A model that dominates the others still wins some items alone.
        if (rest != own).sum(axis=1).min() < FEWEST_DIFFERENCES or len(np.unique(own)) < 2:
            continue
        for what, extreme in (("best", np.fmax), ("worst", np.fmin)):
            if np.array_equal(own, extreme.reduce(rest), equal_nan=True):
                name = models.names[line]
                finding = f"the model {name!r} has the {what} of the others' scores on every item."
                yield Misfit(finding, f"If it is no model, add {option('--exclude', name)}.")


def _named_like_a_total(grid: Grid, kind: Kind, name: str) -> Misfit:
    fix, refused = f"Leave it out with {option('--exclude', name)}.", grid.scores.has_wide_table
    if kind == "model":
        fix += f" If it is a model, add {option('--rename', f'{name}={name} model')}."
        return Misfit(f"every model is ranked, even {name!r}, which is named like a total.", fix, refused)
    [(row,)] = grid.scores.fetch(f"select min(row) from scores where item = {literal(name)}")
    return Misfit(f"row {row}: {name!r} sums up the other items, to judge by its name.", fix, refused)


def _ends(lines: Lines, depth: int = 3) -> list[int]:
    return [] if lines.order is None else list(dict.fromkeys([*lines.order[:depth], *lines.order[-depth:]]))


def _is_sure(total: _Total, lines: Lines) -> bool:
    if plain(lines.names[total.line]) in TOTALS:
        return True
    if lines.odd is not None:
        return total.chance < SURE_BESIDE_CORE
    return total.values >= FEWEST_VALUES and total.chance < SURE


def _totals(lines: Lines, across: Lines) -> Iterator[_Total]:
    values = lines.values[:, _telling_places(across)]
    if lines.odd is not None and 0 < lines.odd.sum() <= MOST_ODD_LINES:
        found = list(_beside_core(values, lines))
        # Among many lines that are not 0/1, one may fit by chance.
        if 2 * len({line for total in found for line in total.block}) >= lines.odd.sum():
            yield from found
    if lines.order is None:
        return
    for order in (lines.order, lines.order[::-1]):
        for size in range(1, min(LONGEST_BLOCK, len(order) - 2) + 1):
            block, rest = order[:size].tolist(), _Rest(values[order[size:]])
            if fits := [_Total(line, block, *fit) for line in block if (fit := rest.fit(values[line]))]:
                best = min(fits, key=lambda total: total.chance)
                # A longer block has more lines that could fit, and more to lose.
                yield best._replace(chance=best.chance * size**2)
                break


def _telling_places(across: Lines) -> Ints:
    """Where a line is held against the rest. The corner of two totals may hold anything, so it is avoided."""
    places = np.arange(len(across.names)) if across.order is None else across.order
    if across.odd is not None and (~across.odd).sum() >= FEWEST_VALUES:
        places = places[~across.odd[places]]
    elif margin := min(LONGEST_BLOCK, len(places) // 8):
        places = places[margin:-margin]
    return places[:: -(-len(places) // MOST_VALUES)]


def _beside_core(values: Floats, lines: Lines) -> Iterator[_Total]:
    """Anywhere among 0/1 lines: a total of all of them, or a subtotal of those just before it."""
    assert lines.odd is not None
    core, odd = _Rest(values[~lines.odd]), np.flatnonzero(lines.odd)
    if lines.order is None:
        stretches = [(core, [line]) for line in odd.tolist()]
    else:
        parts = np.split(lines.order, np.flatnonzero(np.diff(lines.odd[lines.order])) + 1)
        stretches = [(core, part.tolist()) for part in parts if lines.odd[part[0]]]
        stretches += [
            (_Rest(values[before]), part.tolist())
            for before, part in pairwise(parts)
            if lines.odd[part[0]] and len(before) > 1
        ]
    for rest, block in stretches:
        for line in block:
            if fit := rest.fit(values[line]):
                # Any of the odd lines could have fitted by chance.
                yield _Total(line, block, fit[0], fit[1], fit[2] * len(odd))


class _Rest:
    """The lines that another may sum up."""

    def __init__(self, values: Floats) -> None:
        self.values, self.count = values, (~np.isnan(values)).sum(axis=0)
        self.total = np.nansum(values, axis=0)
        first = values[:MOST_VALUES]
        self.rounding = _rounding(first[~np.isnan(first)][:MOST_VALUES], of_whole_numbers=0)

    def fit(self, line: Floats) -> tuple[str, int, float] | None:
        """What `line` is of these, to its printed decimals; on how many values; and the chance of such a fit."""
        known = ~np.isnan(line) & (self.count > 0)
        line, total, count = line[known], self.total[known], self.count[known]
        if not is_graded(line).any() or np.ptp(line) == 0:
            return None
        # The total may have been taken before the scores were rounded.
        drift, own = self.rounding * 2 * np.sqrt(count), _rounding(line) + 1e-6 * np.abs(line)
        # A blank is passed over, as in a spreadsheet's AVERAGE, or counts as 0.
        ways = [("sum", 1), *(("mean", unit / n) for unit in (1, 100) for n in (count, len(self.values)))]
        for what, factor in ways:
            tolerance = own + drift * factor
            if (np.abs(line - total * factor) <= tolerance).all():
                values = self.values[:, known]
                if any((values * unit == line).all(axis=1).any() for unit in (1, 100)):
                    return None
                return what, len(line), _chance(values, line, tolerance)
        return None


def _rounding(values: Floats, of_whole_numbers: float = 0.5) -> float:
    """Half a unit in the last decimal that any of the values shows."""
    scaled = values * 10.0 ** np.arange(7)[:, None]
    # Single precision shows about seven digits.
    decimals = int(np.append((np.abs(scaled - np.round(scaled)) <= 2e-7 * np.abs(scaled)).all(axis=1), True).argmax())
    return 0.5 * 10.0**-decimals if decimals else of_whole_numbers


def _chance(rest: Floats, line: Floats, tolerance: Floats) -> float:
    """That a line like the rest comes this near: at each place, the share that do, or more by a normal curve."""
    count = (~np.isnan(rest)).sum(axis=0)
    share = (np.abs(rest - line) <= tolerance).sum(axis=0) / count
    spread = np.nanstd(rest, axis=0)
    density = divide(np.exp(-0.5 * divide(line - np.nanmean(rest, axis=0), spread) ** 2), spread * np.sqrt(2 * np.pi))
    return float(np.minimum(np.fmax(share, 2 * tolerance * density), 1).prod())


def _numbers_the_rows(lines: Lines, line: int, across: Lines) -> bool:
    """Whether a line counts up from 0, 1 or 2, as no line of scores would."""
    if across.order is None or len(lines.names) < 3 or not _counts_up(values := lines.values[line, across.order]):
        return False
    if plain(lines.names[line]) in ROW_NUMBERS:
        return True
    values = values[~np.isnan(values)]
    others = lines.values[:: -(-len(lines.names) // MOST_VALUES)]
    others = others[~_counts_up(others)]
    # Where the scores are ranks, every item counts up.
    if len(values) < 3 or 2 * len(others) < min(len(lines.names), MOST_VALUES // 2):
        return False
    others, in_order = others[~np.isnan(others)], (np.diff(values) == 1).all()
    is_beyond = values.min() < others.min(initial=np.inf) or values.max() > others.max(initial=-np.inf)
    among_fractions = in_order and 2 * np.count_nonzero(others % 1) > len(others) and (is_beyond or len(values) > 4)
    return bool(others.max(initial=0) <= 1 or among_fractions or len(values) >= (6 if in_order else 12))


def _counts_up(values: Floats) -> Bools:
    """For one line, or for each of several. Blanks are sorted last, and passed over."""
    known = np.sort(values)
    steps = np.diff(known)
    in_steps = ((steps == 1) | np.isnan(steps)).all(axis=-1)
    return np.asarray(in_steps & np.isin(known[..., 0], (0, 1, 2)) & (known[..., 1:] > 1).any(axis=-1))
