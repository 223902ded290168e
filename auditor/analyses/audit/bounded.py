"""What an audit says where its gaps are only bounded, since it has scores and no items."""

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
from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings
from auditor.output.numbers import ABSENT, q_text
from auditor.rankings.calls import has_winner
from auditor_adapters.support.names import count, listing

METHOD = (
    "Only the scores were known, so each pair was tested in the worst case: as if the two models differed on as many "
    "of the same items as their scores allow, or as if any stated errors added up."
)
LEGEND = (
    "p and q run from the best to the worst way in which the items could have fallen, and other figures are those of "
    "the worst. q is the items there are over the items needed, and a lens needs q = 1. A verdict depends on the "
    "items unless both ends share it."
)


def needed_cell(pair: PairResult) -> str:
    if pair.call != "depends":
        return ""
    if (rho := pair.multiplicity_rho_needed) is not None:
        return f"{rho_text(rho)} {likelihood(rho)}"
    return "out of reach" if pair.p_low else "not known"


def calls_line(pairs: Sequence[PairResult], which: str) -> str:
    """`which` says which gaps these are."""
    if not (tested := [pair for pair in pairs if pair.call != "too_few_items"]):
        return ""
    if len(pairs) == 1:
        return " ".join(correlation(pairs[0])) or SHOWN
    depends, gaps = sum(pair.call == "depends" for pair in pairs), f"{len(pairs):,} gaps {which}"
    if len(tested) < len(pairs):
        pairs, gaps = tested, f"{count(len(tested), 'gap')} with enough items"
    if not depends:
        return f"The scores alone decide each of the {gaps}, however the items fell."
    if depends == len(pairs):
        return f"The call on each of the {gaps} depends on the items."
    rest = count(depends, "depends", "depend")
    return f"The scores alone decide {len(pairs) - depends:,} of the {gaps}, and {rest} on the items."


def several_line(first_leads: Sequence[PairResult]) -> str:
    if depends := [str(pair.benchmark) for pair in first_leads if pair.call == "depends"]:
        return f"On {listing(depends, 4)} the scores alone cannot call the first lead: it depends on the items."
    return "The scores alone decide the first lead on each, however the items fell."


def call_sentences(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    """What follows the call's usual words, or takes their place where it depends."""
    if pair.call != "depends":
        yield from [SHOWN] * (pair.call != "too_few_items")
        return
    yield NOT_LUCK if has_winner(pair, settings.alpha) else DEPENDS
    if not has_winner(pair, settings.alpha) and (pair.p_high or 0) <= settings.alpha:
        among = count(benchmark.family_size, "pair")
        yield f"Alone it would count as a lead, but among {among} some gaps like this could arise by luck."
    yield from correlation(pair)


def correlation(pair: PairResult) -> Iterator[str]:
    if pair.call == "depends" and pair.multiplicity_rho_needed is not None:
        yield correlation_sentence(pair.multiplicity_rho_needed)
    elif pair.call == "depends" and pair.p_low:
        yield "A real lead is out of reach at this size, or nearly so: at best expect a narrow one."


def to_settle(pair: PairResult) -> Iterator[str]:
    if pair.call == "too_few_items":
        yield "Check the number of items, or run both models on more."
    elif pair.call == "real":
        yield f"Nothing more is needed to say that {pair.a} is ahead on items like these."
        yield "The items would show whether that holds across subjects."
    elif pair.call == "depends":
        yield "Audit both models' scores on each item, which settles it with no new run if they were kept."
    else:
        yield "It needs more items. The scores on these ones would not change the call."


def bounds_of(pair: PairResult) -> dict[str, str]:
    if pair.p_high is None:
        return {"p": ABSENT, "q": ABSENT}
    best = "" if pair.fixed_q_high is None or not pair.p_low else f"{q_text(pair.fixed_q_high)} to "
    return {"p": p_bounds(pair.p_low, pair.p_high), "q": f"{best or 'at least '}{q_text(pair.fixed_q_low)}"}


def bounds_line(pair: PairResult) -> str:
    said = listing(f"{name} is {text}" for name, text in bounds_of(pair).items())
    rho = "" if pair.rho_needed is None else f" q reaches 1 at a correlation of {rho_text(pair.rho_needed)}."
    return f"As a single test, from the best case to the worst, {said}.{rho}"
