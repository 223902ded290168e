"""The `Account` of gaps that are only bounded, since there are scores and no items. The items would settle them."""

from collections.abc import Iterator, Sequence

from auditor.analyses.answer.bounds import (
    DEPENDS,
    NOT_LUCK,
    SHOWN,
    correlation_sentence,
    likelihood,
    p_bounds,
    rho_text,
)
from auditor.analyses.answer.standing import Standing
from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings
from auditor.output.numbers import ABSENT, q_text
from auditor.rankings.calls import has_winner
from auditor_adapters.support.names import count, listing

LEGEND = (
    "p and q run from the best to the worst way in which the items could have fallen, and other figures are those of "
    "the worst. q is the items there are over the items needed, and a lens needs q = 1. A verdict depends on the "
    "items unless both ends share it."
)
NOT_KNOWN = "not known"
WHY_NOT_KNOWN = (
    '"Not known": to work out a correlation takes a lead that outlasts rounding, and either counts of right answers '
    "on the same items or two errors of like size. A score with a small ± is no such count, but a mean of runs or of "
    "partial credit."
)


def resolution(
    pairs: Sequence[PairResult], benchmark: BenchmarkResult, settings: Settings, which: str
) -> Iterator[str]:
    if not (tested := [pair for pair in pairs if pair.call != "too_few_items"]):
        return
    if len(pairs) == 1:
        yield from _correlation(pairs[0]) if pairs[0].call == "depends" else [SHOWN]
        return
    depends, gaps = sum(pair.call == "depends" for pair in tested), f"{len(pairs):,} gaps {which}"
    if len(tested) < len(pairs):
        gaps = f"{count(len(tested), 'gap')} with enough items"
    if not depends:
        yield f"The scores alone decide each of the {gaps}, however the items fell."
    elif depends == len(tested):
        yield f"The call on each of the {gaps} depends on the items."
    else:
        rest = count(depends, "depends", "depend")
        yield f"The scores alone decide {len(tested) - depends:,} of the {gaps}, and {rest} on the items."


def first_leads(standings: Sequence[Standing]) -> Iterator[str]:
    leads = {str(own.name): own.first_lead for own in standings if own.first_lead}
    if sure := [name for name, lead in leads.items() if lead.not_luck]:
        yield f"On {listing(sure, 4)} the items would decide only whether the first lead is narrow or real."
    if unsure := [name for name, lead in leads.items() if lead.call == "depends" and not lead.not_luck]:
        yield f"On {listing(unsure, 4)} the scores alone cannot tell whether the first lead is luck."
    if few := [name for name, lead in leads.items() if lead.call == "too_few_items"]:
        yield f"On {listing(few, 4)} there are too few items to test the first lead."
    if not (sure or unsure or few):
        yield "The scores alone decide the first lead on each, however the items fell."


def needed_cell(pair: PairResult, benchmark: BenchmarkResult) -> str:
    if pair.call != "depends":
        return ""
    if (rho := pair.multiplicity_rho_needed) is not None:
        return f"{rho_text(rho)} {likelihood(rho)}"
    return "out of reach" if pair.p_low else NOT_KNOWN


def needed_note(pairs: Sequence[PairResult], benchmark: BenchmarkResult) -> Iterator[str]:
    # The answer on a single gap has explained its correlation.
    if len(pairs) > 1 and any(pair.multiplicity_rho_needed is not None for pair in pairs):
        yield benchmark.words.needed_note
    if any(needed_cell(pair, benchmark) == NOT_KNOWN for pair in pairs):
        yield WHY_NOT_KNOWN


def figures(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> dict[str, str]:
    return _bounds(pair)


def figures_legend(benchmark: BenchmarkResult) -> str:
    return LEGEND


def after_call(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    """A call that depends has no usual words, so these take their place."""
    if pair.call == "too_few_items":
        return
    if pair.call == "too_close" and benchmark.family_size > 1 and (pair.p_low or 0) <= settings.alpha:
        yield f"That allows for luck among all {benchmark.family_size:,} pairs, and then holds however the items fell."
        return
    if pair.call != "depends":
        yield SHOWN
        return
    yield NOT_LUCK if has_winner(pair, settings.alpha) else DEPENDS
    if not has_winner(pair, settings.alpha) and (pair.p_high or 0) <= settings.alpha:
        among = count(benchmark.family_size, "pair")
        yield f"Alone it would count as a lead, but among {among} some gaps like this could arise by luck."
    yield from _correlation(pair)


def to_settle(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    if pair.call == "too_few_items":
        yield "Check the number of items, or run both models on more."
    elif pair.call == "real":
        yield f"Nothing more is needed to say that {pair.a} is ahead on items like these."
        yield "The items would show whether that holds across subjects."
    elif pair.call == "depends":
        yield "Audit both models' scores on each item, which settles it with no new run if they were kept."
    else:
        yield "It needs more items. The scores on these ones would not change the call."


def after_lenses(pair: PairResult) -> Iterator[str]:
    said = listing(f"{name} is {text}" for name, text in _bounds(pair).items())
    rho = "" if pair.rho_needed is None else f" q reaches 1 at a correlation of {rho_text(pair.rho_needed)}."
    yield f"As a single test, from the best case to the worst, {said}.{rho}"


def details(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    return after_lenses(pair)


def details_legend(benchmark: BenchmarkResult) -> str:
    return LEGEND


def _correlation(pair: PairResult) -> Iterator[str]:
    if pair.call == "depends" and pair.multiplicity_rho_needed is not None:
        yield correlation_sentence(pair.multiplicity_rho_needed)
    elif pair.call == "depends" and pair.p_low:
        yield "A real lead is out of reach at this size, or nearly so: at best expect a narrow one."


def _bounds(pair: PairResult) -> dict[str, str]:
    if pair.p_high is None:
        return {"p": ABSENT, "q": ABSENT}
    best = "" if pair.fixed_q_high is None or not pair.p_low else f"{q_text(pair.fixed_q_high)} to "
    return {"p": p_bounds(pair.p_low, pair.p_high), "q": f"{best or 'at least '}{q_text(pair.fixed_q_low)}"}
