"""The `Account` of gaps whose errors are measured from items or votes. More of those would settle them."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

from auditor.analyses.answer.standing import Standing
from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings
from auditor.analyses.audit.shortfall import failed_lenses, may_be_tie, needed_text
from auditor.model.kinds import Words
from auditor.model.source import OVERALL
from auditor.output.numbers import ABSENT, interval_name, q_text, rough_size, significant
from auditor.rankings.calls import BEATS, varies_under
from auditor.rankings.lenses import CLUSTER, FIXED, RUNS
from auditor_adapters.support.names import listing
from auditor_stats.base.least import MIN_ITEMS

MUCH_STRICTER = 1.5
NOISY = "Plan for more: the true gap may be smaller, so a {whole} of that size settles it under half the time."
WITHOUT_RUNS = ", not counting luck between runs"


def resolution(
    pairs: Sequence[PairResult], benchmark: BenchmarkResult, settings: Settings, which: str
) -> Iterator[str]:
    yield from _detectable(pairs, benchmark, settings)
    short = sum(pair.call in ("too_close", "narrow") for pair in pairs)
    if not short or len(pairs) == 1:
        return
    if short < len(pairs):
        subject = f"Of the {len(pairs):,} gaps {which}, {short:,}"
    else:
        subject = f"Both gaps {which}" if short == 2 else f"All {short:,} gaps {which}"
    if all(pair.call != "too_close" for pair in pairs):
        yield f"{subject} {'is' if short == 1 else 'are'} narrow."
    elif benchmark.benchmark == OVERALL:
        yield f"{subject} would need more items than they have."
    elif benchmark.judged:
        yield f"{subject} would need more labels than there are."
    else:
        yield f"{subject} would need more {benchmark.words.items} than it has."


def first_leads(standings: Sequence[Standing]) -> Iterator[str]:
    varied = [str(s.name) for s in standings if s.first_is_settled and s.first_lead and s.first_lead.call != "real"]
    if varied:
        others = standings[0].noun or standings[0].words.items
        yield f"On {listing(varied, 3)}, other {others} might not show that lead."


def needed_cell(pair: PairResult, benchmark: BenchmarkResult) -> str:
    """A narrow lead gives what would make it real. One that may be a tie needs more than there are, if any do."""
    if pair.n_labels is not None:
        if pair.call not in ("real", "real_here") or pair.labels_needed is None:
            return f"> {pair.n_labels:,}"
        return rough_size(pair.labels_needed, pair.n_labels)
    needed = pair.fixed_n_star if pair.multiplicity_resolved else pair.multiplicity_n_star
    if pair.call == "too_close" or needed is None or (pair.call == "narrow" and needed <= pair.n):
        return f"> {benchmark.items if needed is None or needed > benchmark.items else pair.n:,}"
    return rough_size(needed, pair.n)


def needed_note(pairs: Sequence[PairResult], benchmark: BenchmarkResult) -> Iterator[str]:
    if benchmark.judged:
        yield f"Labels needed count {benchmark.words.items}, and assume that a gap is as observed."
    else:
        yield benchmark.words.needed_note


def figures(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> dict[str, str]:
    """A fragile gap has the figures of the lens that decides."""
    sized = [lens for lens in failed_lenses(pair, settings) if lens.keys.q]
    found = min(sized, key=lambda lens: getattr(pair, str(lens.keys.q)), default=FIXED).of(pair)
    cells = {benchmark.words.needed: needed_text(pair, found.n_star, settings) if found else ABSENT}
    if benchmark.judged:
        cells["labels needed"] = _labels_needed(pair, settings) if found else ABSENT
    return cells | {"q": q_text(found.q if found else None)}


def figures_legend(benchmark: BenchmarkResult) -> str:
    words, items = benchmark.words, benchmark.words.items
    said = (
        f"{words.q_means.format(items=items)} A lens needs q = 1 to resolve a gap, and a fragile gap shows the "
        f"figures of the lens that it fails most. {words.needed_note}"
    )
    if benchmark.judged:
        said += f" {items.capitalize()} needed keeps the labelled share as it is; labels needed keeps the {items}."
    return said


def after_call(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    return iter(())


def to_settle(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    units, words, varies = benchmark.units, benchmark.words, varies_under(pair, settings.lenses)
    if pair.call == "too_few_items":
        to_test = words.to_test if pair.n_labels is None else words.to_test_by_labels
        yield to_test.format(least=MIN_ITEMS, each=" of each benchmark" if pair.benchmark == OVERALL else "")
        return
    if pair.call == "real":
        yield f"Nothing more is needed to say that {pair.b if pair.reversed else pair.a} is ahead."
    elif may_be_tie(pair, settings):
        runs = "" if pair.runs_p_value is None else WITHOUT_RUNS
        detects = f" These {words.items} detect a gap of about {units.amount(pair.mde, 2)}{runs}." if pair.mde else ""
        kind = words.items if pair.n_labels is None else "labels"
        yield f"The gap may be a tie, so no number of {kind} is sure to settle it.{detects}"
    elif not pair.multiplicity_resolved and not (pair.call in BEATS and RUNS in varies):
        yield from _more_evidence(pair, words)
    if pair.matches_needed and benchmark.models > 2:
        direct = f"about {rough_size(pair.matches_needed, 0)} more {words.items} between these two alone"
        yield f"The quickest way is to match them directly. If the gap is as observed, that takes {direct}."
    elif pair.matches_needed and may_be_tie(pair, settings):
        yield f"If the gap is as observed, it takes about {rough_size(pair.matches_needed, 0)} more {words.items}."
    if pair.call in BEATS and CLUSTER in varies:
        yield from _more_clusters(pair, benchmark.cluster_noun, words)
    if pair.call in BEATS and RUNS in varies:
        yield "To hold on other runs, it needs more runs of each model. More items would help little."
    elif pair.call in ("too_close", "narrow") and pair.run_noise_share:
        share = f"About {pair.run_noise_share:.0%} of the uncertainty is noise between runs"
        yield f"{share}, which more runs of the same items would remove."
    if pair.call != "real" and settings.min_gap is not None and pair.min_gap_n_star is not None:
        needed = rough_size(pair.min_gap_n_star, pair.n)
        yield f"Detecting a gap of {units.amount(settings.min_gap)} needs about {needed} {words.items}."


def after_lenses(pair: PairResult) -> Iterator[str]:
    return iter(())


def details(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    units, words = benchmark.units, benchmark.words
    if pair.only_a is not None:
        yield f"Items that only one wins: {pair.only_a:,} for {pair.a}, {pair.only_b:,} for {pair.b}."
    if pair.rho is not None:
        yield f"Their scores correlate by {pair.rho:z.2f}."
    if pair.mde is not None:
        yield f"These {words.items} can detect a gap of {units.amount(pair.mde, 2)}."
    q_range = f"{q_text(pair.fixed_q_low)} to {q_text(pair.fixed_q_high)}"
    yield f"The fixed q has a {interval_name(settings.alpha)} of {q_range}."
    if pair.design_effect is not None:
        icc = "" if pair.icc is None else f", from an ICC of {significant(pair.icc, 2)}"
        yield f"The design effect is {significant(pair.design_effect, 3)}{icc}."


def details_legend(benchmark: BenchmarkResult) -> str:
    return benchmark.words.needed_note


def _detectable(pairs: Sequence[PairResult], benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    if (mde := benchmark.summary.mde) is None:
        return
    units, called = benchmark.units, mde * _stricter(benchmark, settings)
    much_stricter = called > MUCH_STRICTER * mde
    subject = "Together they" if benchmark.benchmark == OVERALL else f"The {benchmark.words.whole}"
    said = f"{subject} can detect gaps of about {units.amount(mde, 2)}"
    # The correction for many pairs can leave a gap of that size too close to call.
    missed = any(pair.call == "too_close" and abs(pair.gap or 0) >= mde for pair in pairs)
    if much_stricter or (missed and benchmark.family_size > 1):
        said += " between two models named in advance"
    if any(pair.runs_p_value is not None for pair in pairs):
        said += WITHOUT_RUNS
    yield f"{said}."
    if much_stricter:
        yield f"Among all {benchmark.family_size:,} pairs, a lead takes about {units.amount(called, 2)} to be called."


def _stricter(benchmark: BenchmarkResult, settings: Settings) -> float:
    """The gap that is just significant by Bonferroni's correction, over the detectable one. Holm's is near it."""
    z = NormalDist().inv_cdf
    if settings.correction == "bh" or benchmark.judged:
        return 1
    return z(settings.alpha / 2 / max(benchmark.family_size, 1)) / (z(settings.alpha / 2) - z(settings.power))


def _labels_needed(pair: PairResult, settings: Settings) -> str:
    if may_be_tie(pair, settings):
        return f"> {pair.n_labels:,}"
    return "> all" if pair.labels_needed is None else rough_size(pair.labels_needed, pair.n_labels or 0)


def _more_evidence(pair: PairResult, words: Words) -> Iterator[str]:
    needed = pair.multiplicity_n_star
    if needed is None or needed <= pair.n:
        yield f"It needs more {words.items if pair.n_labels is None else 'labels'}: a few could still undo the gap."
        return
    share = "" if pair.n_labels is None else ", with the same share labelled,"
    size, noisy = f"{rough_size(needed, pair.n)} {words.items}", NOISY.format(whole=words.whole)
    yield f"If the gap is as observed, it needs about {size}{share} to be real. {noisy}"
    if pair.n_labels is not None and not pair.fixed_resolved:
        if pair.labels_needed is None:
            yield f"Even labelling all {pair.n:,} {words.items} would not be enough for a gap of this size."
        else:
            labels = rough_size(pair.labels_needed, pair.n_labels)
            yield f"As a single test, it would take about {labels} labels on these {words.items}."


def _more_clusters(pair: PairResult, noun: str, words: Words) -> Iterator[str]:
    aim = f"To hold on other {noun} like these"
    if (pair.cluster_q or 0) >= 1 or pair.clusters_needed is None or pair.clusters is None:
        yield f"{aim}, it needs more of them, or ones of more even size."
        return
    yield f"{aim}, it needs about {rough_size(pair.clusters_needed, pair.clusters)} {noun}, not {pair.clusters:,}."
    if pair.cluster_q_limit is not None and pair.cluster_q_limit < 1:
        yield f"No number of further {words.items} in the same {pair.clusters:,} {noun} would do that."
