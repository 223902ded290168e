"""One pair in sentences: what was found, and what it would take to settle it."""

import math
from collections.abc import Iterator

from auditor.analyses.audit.leaderboard import failed_lenses
from auditor.analyses.audit.records import BenchmarkResult, ClaimResult, Explanation, PairResult, Settings
from auditor.analyses.audit.sentences import OVERALL_LENSES, lens_facts
from auditor.analyses.marks import footnotes, marked
from auditor.model.source import OVERALL
from auditor.output.numbers import Units, p_text, percent
from auditor.rankings.lenses import CLUSTER, FURTHER_LENSES, MULTIPLICITY
from auditor_adapters.support.names import count, listing
from auditor_stats.paired.estimates import MIN_ITEMS


def explain(
    pair: PairResult,
    benchmark: BenchmarkResult,
    settings: Settings,
    *,
    flags: bool = True,
    gate: ClaimResult | None = None,
) -> Explanation:
    """Without `flags` it suggests none, for a reader who did not run the command."""
    units, far = benchmark.units, benchmark.far_from_published
    finding = (*_finding(marked(pair, far), benchmark, settings, units), *footnotes(far, (pair.a, pair.b)))
    if gate is not None and gate.to_pass and gate.decided_on == pair.benchmark:
        return Explanation(pair.benchmark, finding, (gate.to_pass,))
    to_settle = list(_to_settle(pair, benchmark, settings, units))
    if flags and pair.verdict == "unresolved" and pair.min_gap_n_star is None:
        to_settle.append("To ask instead whether they are close enough to be interchangeable, give --min-gap.")
    return Explanation(pair.benchmark, finding, tuple(to_settle))


def _finding(pair: PairResult, benchmark: BenchmarkResult, settings: Settings, units: Units) -> Iterator[str]:
    if pair.gap is None:
        lack = f"under {MIN_ITEMS} labelled items" if pair.n_labels is not None else "no item in some benchmark"
        yield f"{pair.a} and {pair.b} share {lack if pair.n else 'no item'}."
        return
    shared = f"on the {count(pair.n, 'item')} they share"
    if pair.gap == 0:
        yield f"{pair.a} and {pair.b} tie {shared}."
    elif pair.reversed:
        yield f"{pair.a} ranks above {pair.b}, but trails it by {units.amount(-pair.gap)} {shared}."
    else:
        yield f"{pair.a} leads {pair.b} by {units.amount(pair.gap)} {shared}."

    if pair.n_labels is not None and pair.raw_gap is not None:
        labelled = count(pair.n_labels, "labelled item")
        yield f"That is corrected by {labelled}; the judge alone gives {units.gap(pair.raw_gap)}."

    if pair.verdict == "too_few_items":
        yield "That is too few items for any statistic."
    elif pair.verdict == "resolved":
        yield "The gap is resolved" + (f", in favour of {pair.b}." if pair.reversed else ".")
        if pair.benchmark == OVERALL:
            yield OVERALL_LENSES
    elif pair.verdict == "fragile":
        failed = [lens.words.phrase.format(**lens_facts(benchmark, settings)) for lens in failed_lenses(pair, settings)]
        yield f"The gap is fragile: it is resolved as a single test, but not once you allow for {listing(failed)}."
    elif pair.gap and pair.p_value is not None and pair.p_value <= (settings.round_level or settings.alpha):
        yield (
            f"The gap is unresolved: it is significant as a single test ({p_text(pair.p_value, 'p')}), but a "
            f"benchmark of this size finds such a gap less than {percent(settings.power)} of the time."
        )
    else:
        yield "The gap is unresolved." + ("" if pair.equivalent else " That does not show the models to be equal.")
    if settings.min_gap is not None and pair.equivalent is not None:
        shown = "shown" if pair.equivalent else "not shown"
        yield f"They are {shown} to be equivalent to within {units.amount(settings.min_gap)}."


def _to_settle(pair: PairResult, benchmark: BenchmarkResult, settings: Settings, units: Units) -> Iterator[str]:
    if pair.verdict == "too_few_items":
        each = " of each benchmark" if pair.benchmark == OVERALL else ""
        verb = "Run" if pair.n_labels is None else "Label"
        yield f"{verb} both models on at least {MIN_ITEMS} of the same items{each}."
        return
    if pair.n_labels is not None and pair.gap and not pair.fixed_resolved:
        yield _labels(pair, pair.n_labels)
    if pair.fixed_n_star is None:
        yield "No number of items resolves a gap of zero."
    elif pair.fixed_resolved:
        yield f"A single test needs {count(pair.fixed_n_star, 'item')}, and there are {pair.n:,}."
    elif pair.fixed_n_star <= pair.n:
        yield "A few scores that the labels missed could still undo the gap, so it needs more labels."
    else:
        share = "" if pair.n_labels is None else " with the same share labelled"
        yield f"If the true gap is the one seen, a single test{share} needs {_more(pair.fixed_n_star, pair)}."
        fewest = math.ceil(pair.n / (pair.fixed_q_high or 1))
        most = f"{math.ceil(pair.n / pair.fixed_q_low):,}" if pair.fixed_q_low else "no finite number"
        yield f"The gap itself is uncertain, so the real need could be anything from {fewest:,} items to {most}."
    if pair.fixed_n_star is not None:
        yield from _other_lenses(pair, benchmark, settings)
    if pair.verdict != "resolved":
        yield from _other_ways(pair, settings, units)


def _labels(pair: PairResult, labelled: int) -> str:
    if pair.labels_needed is None:
        return f"Even labelling all {pair.n:,} items would not resolve a gap of this size."
    more = f"which is {pair.labels_needed - labelled:,} more"
    return f"If the true gap is the one seen, labelling {pair.labels_needed:,} of these items would do, {more}."


def _more(needed: int, pair: PairResult) -> str:
    return f"{count(needed, 'item')}, which is {needed - pair.n:,} more"


def _other_lenses(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    for lens in FURTHER_LENSES:
        found, words = lens.of(pair), lens.words
        # A family of one pair is the single test again.
        if found is None or found.resolved or (lens is MULTIPLICITY and benchmark.family_size <= 1):
            continue
        if settings.lenses and lens.name not in settings.lenses:
            continue
        facts = lens_facts(benchmark, settings)
        aim = words.aim.format(**facts)
        if lens is CLUSTER:
            yield from _clusters(pair, aim, benchmark.cluster_noun, settings)
        elif found.n_star is None:
            yield from filter(None, [words.hopeless.format(p=p_text(found.evidence, "p", 2))])
        elif found.n_star > pair.n:
            yield f"{aim}, it needs {_more(found.n_star, pair)}."
        else:
            yield f"{aim}, it needs more items: {words.shortfall.format(p=p_text(found.evidence), **facts)}."


def _clusters(pair: PairResult, aim: str, noun: str, settings: Settings) -> Iterator[str]:
    """This lens asks for more clusters, and not for more items."""
    if (pair.cluster_q or 0) >= 1:
        level = settings.round_level or settings.alpha
        yield (
            f"{aim}, it needs more of them, or ones of more even size: the "
            f"clustered test gives {p_text(pair.cluster_p_value, 'p')}, above {level:.3g}."
        )
        return
    yield f"{aim}, it needs {pair.clusters_needed:,} {noun}, not {pair.clusters:,}."
    if pair.cluster_q_limit is not None and pair.cluster_q_limit < 1:
        yield f"No number of further items in the same {pair.clusters:,} {noun} would do that."


def _other_ways(pair: PairResult, settings: Settings, units: Units) -> Iterator[str]:
    if pair.run_noise_share and pair.many_runs_n_star and not pair.fixed_resolved:
        share = f"About {pair.run_noise_share:.0%} of the variance is noise between runs"
        if pair.many_runs_n_star <= pair.n:
            yield f"{share}, so more runs of the same items could settle the single test."
        else:
            yield f"{share}. With any number of runs it would still need {count(pair.many_runs_n_star, 'item')}."
    if settings.min_gap is not None and pair.min_gap_n_star is not None:
        yield f"Detecting a gap of {units.amount(settings.min_gap)} needs {count(pair.min_gap_n_star, 'item')}."
