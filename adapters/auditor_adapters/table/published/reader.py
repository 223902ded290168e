"""From the cells of a table of published scores to each benchmark's scale, sizes and errors."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from auditor_adapters.core.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.core.published import AVERAGE_COLUMN, UNROUNDED, ItemScale, PublishedScore, add_published
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import FOR_ALL, Request
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing, option, plain, quoted, suggest
from auditor_adapters.table.published import figures, titles
from auditor_adapters.table.published.averages import Averages
from auditor_adapters.table.published.brackets import AS_SPREAD, bracketed
from auditor_adapters.table.published.figures import Figure
from auditor_adapters.table.published.layout import SPREAD, Entry, PublishedLayout

# Whole numbers under such a name may be counts as well as percentages.
COUNTS = ("correct", "resolved", "passed", "solved", "success", "n_correct", "num_correct", "count")
# An error is in doubt if it would take more items than this or, where their number is known, so many times that.
# Either way, a hundred times the error would still fit: 10 items or more, or a twenty-fifth of their number.
MOST_ITEMS, MOST_TIMES = 100_000, 400
# Graded items can vary a tenth as much as right-or-wrong ones, which is as good as so many times the items.
GRADED_LEEWAY = 100


@dataclass(frozen=True)
class _Typed:
    """A score and its error in the table's own unit."""

    entry: Entry
    score: Figure
    n: int
    error: float | None
    # What follows a ±. It is often the spread between seeds, which says nothing of the items.
    spread: Figure | None
    # Whether it is a mean of items that have a range, so that their number limits its error.
    bounded: bool
    # How the brackets in its cell were read.
    brackets: str


def read_published(
    origin: Origin, layout: PublishedLayout, request: Request, scores: Scores, about: Provenance
) -> Provenance:
    file, sizes = origin.file, _sizes(origin.file, layout.entries, request.sizes)
    unwanted = request.exclude.among({entry.model for entry in layout.entries}, "model")
    entries = [entry for entry in layout.entries if entry.model not in unwanted]
    averages = Averages(entries, layout.unread)
    entries, dropped = _without_averages(file, entries, averages)
    typed = [
        _typed(file, entry, sizes.get(entry.benchmark, 0), bounded=_is_bounded(entry, averages, request))
        for entry in entries
    ]
    if not (benchmarks := grouped(filter(None, typed), lambda own: own.entry.benchmark)):
        raise SourceError(f"{file} has no scores{' that --exclude leaves' * bool(unwanted)}.")
    ranges = {name: request.limits or _scale(file, own) for name, own in benchmarks.items()}
    if {(0, 1), (0, 100)} <= {ends for name, ends in ranges.items() if benchmarks[name][0].bounded}:
        small = quoted((name for name, ends in ranges.items() if ends == (0, 1)), 3)
        raise SourceError(
            f"{file} has percentages, but no score of {small} is above 1. If those are percentages too, add "
            "--range 0 100. If they are fractions, multiply them by 100."
        )
    overall = next((name for name in averages.names if averages.is_mean_of(name, benchmarks.keys() - {name})), None)
    overall = None if overall in benchmarks else overall
    unsized = [entry.benchmark for entry in layout.unread if entry.benchmark not in averages.names]
    rows, scoring = list[PublishedScore](), {}
    notices = list(_left_out(unsized if "score" not in layout.mapping else [], entries, typed))
    notices += _readings([own for own in typed if own], layout.stray)
    for name in averages.names:
        if name != overall and name not in benchmarks and (name in dropped or "score" not in layout.mapping):
            notices.append(Notice("average_column", f"Left out: {_no_plain_mean(name, averages)}"))
    for name, own in benchmarks.items():
        found, scoring[name] = _benchmark(file, own, ranges[name])
        rows += found
        if request.limits in (None, (0, 100)):
            notices += _error_units(file, own, ranges[name])
        notices += _doubtful_direction(name, own[0].entry.title)
        notices += _mixed_units(own) if ranges[name] == (0, 100) and not request.limits else ()
    add_published(scores, file, rows)
    mapping = layout.mapping | ({AVERAGE_COLUMN: overall} if overall else {})
    origin = replace(origin, columns=mapping | {"unit": listing(sorted(set(map(_unit, ranges.values()))))})
    return replace(about, origins=(origin,), scoring=scoring, notices=tuple(notices), published=True)


def _without_averages(file: str, entries: Sequence[Entry], averages: Averages) -> tuple[list[Entry], set[str]]:
    """One that has errors of its own stays, and is judged by those."""
    with_errors = {
        entry.benchmark
        for entry in entries
        if any(cell.lower() not in figures.BLANKS for role, cell in entry.beside.items() if role not in ("n", SPREAD))
    }
    dropped = set(averages.names) & {entry.benchmark for entry in entries} - with_errors
    kept = [entry for entry in entries if entry.benchmark not in dropped]
    if dropped and not kept:
        raise SourceError(f"{file}: {_no_plain_mean(min(dropped), averages)}")
    return kept, dropped


def _no_plain_mean(average: str, averages: Averages) -> str:
    said = (
        f"{average or averages.titles[average]!r} is an average, and a small benchmark can sway it, so no N bounds it."
    )
    if parts := averages.parts_of(average):
        sizes = " ".join(option("--n", f"{part}=N") for part in parts[:6]) + (" and so on" if len(parts) > 6 else "")
        return f"{said} To audit it as overall, give sizes to its benchmarks and to no others: {sizes}."
    return (
        f"{said} It is audited as overall where it is the mean of the columns that have a size, as in --n COLUMN=N. "
        "Or give its standard error in a column se. If it is a plain mean of N items, name it after its benchmark."
    )


def _is_bounded(entry: Entry, averages: Averages, request: Request) -> bool:
    no_limit = titles.says(entry.title, titles.NO_LIMIT) and not request.limits
    return not (no_limit or titles.says(entry.title, titles.NO_MEAN) or entry.benchmark in averages.names)


def _doubtful_direction(benchmark: str, title: str) -> Iterator[Notice]:
    if titles.says_lower_is_better(title) is None and titles.hints_lower_is_better(title):
        said = f"A higher {title!r} counts as better. If it is worse, add ↓ to its header, and otherwise ↑."
        yield Notice("doubtful_direction", f"{benchmark}: {said}" if benchmark else said)


def _unit(ends: tuple[float, float] | None) -> str:
    if ends is None:
        return "its own"
    return "fractions" if ends == (0, 1) else "percentages" if ends == (0, 100) else f"{ends[0]:g} to {ends[1]:g}"


def _sizes(file: str, entries: Sequence[Entry], given: Mapping[str, int]) -> dict[str, int]:
    names = {entry.benchmark for entry in entries}
    sizes = dict.fromkeys(names, given[FOR_ALL]) if FOR_ALL in given else {}
    for asked in filter(None, given):
        if not (fitting := names & {asked} or {name for name in names if name and plain(name) == plain(asked)}):
            hint = suggest(asked, names) if any(names) else f"It is one benchmark, so write --n {given[asked]}."
            raise SourceError(f"--n: {file} has no benchmark {asked!r}. {hint}")
        sizes |= dict.fromkeys(fitting, given[asked])
    return sizes


def _place(file: str, entry: Entry) -> str:
    return f"{file}, {entry.model!r}" + f" on {entry.benchmark!r}" * bool(entry.benchmark)


def _typed(file: str, entry: Entry, given: int, *, bounded: bool) -> _Typed | None:
    place, beside = _place(file, entry), entry.beside
    parts = figures.parts_of(entry.cell)
    if (score := figures.figure(parts.score, place)) is None:
        return None
    own = figures.size(beside.get("n", ""), place)
    if own and given and own != given:
        raise SourceError(f"{place}: the table gives {own:,} items, and --n {given:,}. Correct one of them.")
    after, std, stated = (
        figures.figure(figures.PLUS_MINUS.sub("", text), place)
        for text in (parts.spread, beside.get(SPREAD, ""), beside.get("se", ""))
    )
    if any(found and found.value < 0 for found in (after, std, stated)):
        raise SourceError(f"{place}: a standard error cannot be negative.")
    errors = [stated.value + stated.rounding] if stated else []
    if ends := [end for role in ("ci_low", "ci_high") if (end := figures.figure(beside.get(role, ""), place))]:
        errors.append(figures.error_of_interval(ends, score.value, place))
    elif margin := figures.error_of_margin(beside.get("ci", ""), score.value, place):
        errors.append(margin)
    inside = bracketed(parts, score, place)
    errors += [inside.error] if inside.error else []
    if not (own or given or errors):
        on = f"{entry.benchmark}=" if entry.benchmark else ""
        raise SourceError(
            f"{place}: the score has no number of items and no standard error. Give one, as in --n {on}N."
        )
    # Beside an error, a std is what that error was worked out from.
    spread = max(filter(None, (after, inside.spread, None if errors else std)), default=None)
    score = score._replace(percent=score.percent or any(one and one.percent for one in (after, inside.spread)))
    return _Typed(entry, score, own or given, max(errors, default=None), spread, bounded, inside.taken)


def _scale(file: str, typed: Sequence[_Typed]) -> tuple[float, float] | None:
    """Fractions, percentages, or None for scores that only their errors can judge."""
    values, marked = [own.score.value for own in typed], [own for own in typed if own.score.percent]
    if marked and len(marked) < len(typed):
        bare = next(own.entry for own in typed if not own.score.percent)
        raise SourceError(
            f"{_place(file, bare)}: {bare.cell!r} has no %, though other scores do. Write them in one way."
        )
    if marked:
        return 0, 100
    if titles.says(typed[0].entry.title, titles.NO_SHARE, titles.NO_LIMIT):
        return None
    if min(values) >= 0 and max(values) <= 1:
        return 0, 1
    sized = all(own.n for own in typed)
    whole = sized and all(0 <= own.score.value <= own.n and not own.score.decimals for own in typed)
    counts = f"If they count right answers, add --range 0 {typed[0].n}."
    if whole and plain(typed[0].entry.column) in COUNTS and {own.n for own in typed} != {100}:
        raise SourceError(
            f"{file}: the whole numbers in {typed[0].entry.column!r} could be counts or percentages. {counts} "
            "If they are percentages, add --range 0 100."
        )
    is_percent = min(values) >= 0 and max(values) <= 100
    if all(own.error for own in typed) and not (is_percent and any(own.n for own in typed)):
        return None
    if is_percent:
        return 0, 100
    if not typed[0].bounded:
        return None
    fix = counts if whole else "Give the limits of an item's score with --range, or each score's error in a column se."
    raise SourceError(
        f"{file}: the scores of {typed[0].entry.benchmark or typed[0].entry.column!r} run from {min(values):g} to "
        f"{max(values):g}, so they are neither fractions nor percentages. {fix}"
    )


def _benchmark(
    file: str, typed: Sequence[_Typed], ends: tuple[float, float] | None
) -> tuple[list[PublishedScore], Scoring]:
    """Fractions, percentages and counts become shares. Other scores keep their unit."""
    for own in typed:
        if ends and not ends[0] <= own.score.value <= ends[1]:
            raise SourceError(
                f"{_place(file, own.entry)}: {own.entry.cell!r} is outside the range {ends[0]:g} to {ends[1]:g}. "
                "Correct it, or --range."
            )
    counts = all(ends == (0, own.n) and not own.score.decimals for own in typed) and ends != (0, 100)
    unit = ends[1] if ends and (counts or ends in ((0, 1), (0, 100))) else None
    roundings = [UNROUNDED] * len(typed) if counts else figures.roundings([own.score for own in typed], unit)
    rows = []
    for own, rounding in zip(typed, roundings, strict=True):
        scale, error = _basis(own, ends, shares=bool(unit))
        score, rounding, error = own.score.value / (unit or 1), rounding / (unit or 1), error and error / (unit or 1)
        rows.append(PublishedScore(own.entry.benchmark, own.entry.model, score, rounding, own.n, scale, error))
    lower = bool(titles.says_lower_is_better(typed[0].entry.title))
    return rows, Scoring(range=(0.0, 1.0) if unit else ends, lower_is_better=lower)


def _basis(typed: _Typed, ends: tuple[float, float] | None, *, shares: bool) -> tuple[ItemScale, float | None]:
    """What its items can score, and its error. One that is called an error is trusted, and a ± can only widen it."""
    spread, score = typed.spread, typed.score.value
    widest = max(typed.error or 0, spread.value + spread.rounding if spread else 0)
    if not (ends and typed.n and typed.bounded):
        return "unknown", typed.error and widest
    zero_or_one = shares and not titles.says(typed.entry.title, titles.PARTIAL)
    if typed.error:
        return "right_or_wrong" if zero_or_one else "unknown", widest
    if spread:
        of_items = math.sqrt((score - ends[0]) * (ends[1] - score))
        allowed = of_items / math.sqrt(max(typed.n - 1, 1))
        # The standard deviation of right-or-wrong items says nothing that their score does not.
        if zero_or_one and abs(spread.value - of_items) <= min(spread.rounding + of_items / typed.n, of_items / 20):
            return "right_or_wrong", None
        if spread.value - spread.rounding > allowed:
            return "in_range", widest
        # A smaller one than that of right-or-wrong items is a sign of several runs or of partial credit.
        zero_or_one &= spread.value + spread.rounding >= allowed * math.sqrt(1 - 1 / typed.n)
    return "right_or_wrong" if zero_or_one else "in_range", None


def _error_units(file: str, typed: Sequence[_Typed], ends: tuple[float, float] | None) -> Iterator[Notice]:
    """An error that is a hundred times too small makes every lead real, so one that may be is refused."""
    title, scores = typed[0].entry.title, [own.score.value for own in typed]
    leeway = GRADED_LEEWAY if titles.says(title, titles.GRADED) else 1
    if ends == (0, 1):
        _refuse_points(file, typed)
    elif titles.says(title, titles.NO_SHARE, titles.NO_LIMIT) or not 0 <= min(scores) <= max(scores) <= 100:
        return
    else:
        # Small scores of no known unit may be ratings.
        _refuse_fractions(file, typed, 10 if ends is None and max(scores) <= 10 else 100, leeway)
    small = [own.entry for own in typed if not own.n and _items_for(own, ends[1] if ends else 100) > MOST_ITEMS]
    if small and leeway == 1:
        yield Notice(
            "small_errors",
            f"{f'{small[0].benchmark}: ' * bool(small[0].benchmark)}The errors of "
            f"{listing((entry.model for entry in small), 3)} would take over {MOST_ITEMS:,} right-or-wrong items. "
            "The calls hold only if they are errors over items, in the unit of the scores. If they are the spread "
            "between seeds, call their column std and give --n.",
        )


def _items_for(typed: _Typed, top: float) -> float:
    """The number of items that would give its stated error, if each scored 0 or `top`."""
    return typed.score.value * (top - typed.score.value) / typed.error**2 if typed.error else 0


def _refuse_fractions(file: str, typed: Sequence[_Typed], top: float, leeway: int) -> None:
    """Of scores from 0 to `top`."""
    # An interval's ends show their unit by holding the score.
    cells = [own.entry.beside.get("se", "") + own.entry.beside.get("ci", "") for own in typed]
    stated = [(own, cell) for own, cell in zip(typed, cells, strict=True) if cell and "%" not in cell]
    # Beside other errors, a 0 is that of the baseline of a win rate.
    stated = [(own, cell) for own, cell in stated if re.search("[1-9]", cell)] or stated
    doubted = (own for own, _ in stated if _items_for(own, top) > leeway * (MOST_TIMES * own.n or MOST_ITEMS))
    if own := next(doubted, None):
        raise SourceError(
            f"{_place(file, own.entry)}: the error is too small for a score of {own.score.value:g}%. It would "
            f"take {_items_for(own, 100):,.0f} right-or-wrong items or more{f', not {own.n:,}' * bool(own.n)}. "
            "If the errors are fractions, multiply them by 100. If they are in points, end each with %. "
            "If they are the spread between seeds, call their column std. For scores on another scale, add --range."
        )


def _refuse_points(file: str, typed: Sequence[_Typed]) -> None:
    """Of fractions. No share has a spread over a half, and half of that as an error would mean under four items."""

    def too_large(own: _Typed) -> bool:
        limit = min(0.25, math.sqrt(MOST_TIMES * 0.25 / max(own.n, 1)))
        return (own.error or 0) > limit or bool(own.spread and own.spread.value > 0.55)

    # The rounding of a lone 0 or 1 can be that large too.
    if 2 * len(large := list(filter(too_large, typed))) > len(typed):
        raise SourceError(
            f"{_place(file, large[0].entry)}: the error is too large for a fraction such as {large[0].score.value:g}. "
            "If the errors are in points, divide them by 100. Otherwise give the scores' limits with --range."
        )


def _readings(typed: Sequence[_Typed], stray: Sequence[str]) -> Iterator[Notice]:
    """How the figures beside the scores were taken, where that was a choice."""
    for taken, same in grouped((own for own in typed if own.brackets), lambda own: own.brackets).items():
        yield Notice("doubtful_column", f"In cells such as {same[0].entry.cell!r}, what is in brackets is {taken}.")
    with_std = [own for own in typed if own.entry.beside.get(SPREAD, "").lower() not in figures.BLANKS]
    if any(not own.error for own in with_std):
        yield Notice(
            "doubtful_column",
            f"A standard deviation is {AS_SPREAD}. If it is that of the item scores, give it over √N in a column se.",
        )
    if any(own.error for own in with_std):
        yield Notice("doubtful_column", "A standard deviation is not used where its score has an error or an interval.")
    if stray:
        yield Notice(
            "doubtful_column",
            f"Not read, though a wider error could change a call: {quoted(stray, 6)}. Name such a column after its "
            "score, as in 'acc std' for a spread or 'acc se' for a standard error.",
        )


def _mixed_units(typed: Sequence[_Typed]) -> Iterator[Notice]:
    """A fraction among percentages would be last by a wide and false margin."""
    large = [own.score.value for own in typed if own.score.value > 1]
    small = [own.entry for own in typed if 0 < own.score.value <= 1 and not own.score.percent]
    if small and large and min(large) > 10:
        on = f"{small[0].benchmark}: " if small[0].benchmark else ""
        names = listing((f"{entry.model} ({entry.cell})" for entry in small), 3)
        yield Notice("odd_scores", f"{on}Read as percentages like the others, though they may be fractions: {names}.")


def _left_out(unsized: Sequence[str], entries: Sequence[Entry], typed: Sequence[_Typed | None]) -> Iterator[Notice]:
    if unsized:
        yield Notice("unsized_columns", f"Not read, since --n gives them no size: {quoted(dict.fromkeys(unsized), 6)}.")
    blank = (entry for entry, own in zip(entries, typed, strict=True) if own is None)
    if names := [entry.model + f" on {entry.benchmark}" * bool(entry.benchmark) for entry in blank]:
        yield Notice("no_published_score", f"Left out, since the table gives no score: {listing(names, 3)}.")
