"""One pair in sentences: its call, and what it would take to settle it."""

from collections.abc import Iterator, Sequence

from auditor.analyses.answer.sentences import SEED_LUCK
from auditor.analyses.audit import bounded
from auditor.analyses.audit.doubts import win_rate
from auditor.analyses.audit.leaderboard import may_be_tie
from auditor.analyses.audit.records import BenchmarkResult, ClaimResult, ClusterGap, Explanation, PairResult, Settings
from auditor.analyses.marks import footnotes, marked
from auditor.model.kinds import Words
from auditor.model.source import OVERALL
from auditor.output.numbers import rough_size
from auditor.rankings.calls import BEATS, call_words, has_winner, varies_under
from auditor.rankings.lenses import CLUSTER, RUNS
from auditor_adapters.support.names import count
from auditor_stats.paired.estimates import MIN_ITEMS

ALONE = "If you chose this pair before you saw the scores, test it alone: give both whole names and --require better."
NOISY = "Plan for more: the true gap may be smaller, so a {whole} of that size settles it under half the time."


def explain(
    pair: PairResult,
    benchmark: BenchmarkResult,
    settings: Settings,
    *,
    clusters: Sequence[ClusterGap] = (),
    flags: bool = True,
    gate: ClaimResult | None = None,
) -> Explanation:
    """Without `flags` it suggests none, for a reader who did not run the command."""
    far = benchmark.far_from_published
    shown = marked(pair, far)
    finding = (
        *_gap(shown, benchmark),
        *win_rate(shown, benchmark, settings.alpha),
        *_call(shown, benchmark, settings, clusters),
        *footnotes(far, (pair.a, pair.b)),
    )
    if gate is not None and gate.to_pass and gate.decided_on == pair.benchmark:
        return Explanation(pair.benchmark, finding, (gate.to_pass,))
    to_settle = list(bounded.to_settle(shown) if benchmark.words.bounded else _to_settle(shown, benchmark, settings))
    open_call = pair.call == "too_close" or (pair.call == "depends" and not has_winner(pair, settings.alpha))
    if flags and open_call and gate is None:
        if not may_be_tie(pair, settings) and benchmark.family_size > 1:
            to_settle += [ALONE] * (pair.benchmark != OVERALL)
        elif pair.equivalent is None and pair.call == "too_close":
            to_settle.append("To ask instead whether they are close enough to be interchangeable, give --min-gap.")
    return Explanation(pair.benchmark, finding, tuple(to_settle))


def _gap(pair: PairResult, benchmark: BenchmarkResult) -> Iterator[str]:
    if pair.gap is None:
        lack = f"under {MIN_ITEMS} labelled items" if pair.n_labels is not None else "no item in some benchmark"
        yield f"{pair.a} and {pair.b} share {lack if pair.n else 'no item'}."
        return
    units, words = benchmark.plain_units, benchmark.words
    shared = f"on {words.count(pair.n)} in all" if words.voted else f"on the {words.count(pair.n)} they share"
    if words.bounded:
        shared = f"on {words.count(pair.n)}" if pair.n else "in their published scores"
    if pair.gap == 0:
        yield f"{pair.a} and {pair.b} tie {shared}."
    elif pair.reversed:
        yield f"{pair.b} ranks lower, but leads {pair.a} by {units.distance(pair.gap)} {shared}."
    else:
        yield f"{pair.a} leads {pair.b} by {units.distance(pair.gap)} {shared}."
    if pair.n_labels is not None and pair.raw_gap is not None:
        ahead = f"puts {pair.a if pair.raw_gap > 0 else pair.b} ahead by {units.distance(pair.raw_gap)}"
        labelled = count(pair.n_labels, f"labelled {words.item}")
        yield f"That is corrected by {labelled}. The judge alone {ahead if pair.raw_gap else 'gives a tie'}."


def _call(
    pair: PairResult, benchmark: BenchmarkResult, settings: Settings, clusters: Sequence[ClusterGap]
) -> Iterator[str]:
    varies, noun, items = varies_under(pair, settings.lenses), benchmark.cluster_noun, benchmark.words.items
    if pair.call == "too_few_items":
        yield from [f"That is too few {items} to tell."] * (pair.gap is not None)
    elif pair.call == "too_close":
        yield "That is too close to call." + " It does not show the models to be equal." * (not pair.equivalent)
        if not may_be_tie(pair, settings) and benchmark.family_size > 1:
            among = count(benchmark.family_size, "pair")
            yield f"Alone it would count as a lead, but among {among} some gaps like this arise by luck."
    elif RUNS in varies:
        yield f"The lead is {call_words(pair.call, varies, noun)}, but {SEED_LUCK}."
    elif pair.call == "narrow":
        yield f"The lead is narrow: it is unlikely to be luck, but other {items} like these might not show it."
    elif pair.call != "depends":
        on = " on these benchmarks" * (pair.benchmark == OVERALL and not varies)
        yield f"The lead is {call_words(pair.call, varies, noun)}{on}: it is not luck."
    if benchmark.words.bounded:
        yield from bounded.call_sentences(pair, benchmark, settings)
    if pair.call in BEATS and CLUSTER in varies:
        wins = sum(entry.gap * (pair.gap or 0) > 0 for entry in clusters)
        ahead = f" {pair.b if pair.reversed else pair.a} is ahead in {wins:,} of {len(clusters):,}." * bool(clusters)
        yield f"It varies between the {noun}, so other {noun} might not show it.{ahead}"
    if settings.min_gap is not None and pair.equivalent is not None:
        shown = "shown" if pair.equivalent else "not shown"
        yield f"They are {shown} to be equivalent to within {benchmark.units.amount(settings.min_gap)}."


def _to_settle(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    units, words, varies = benchmark.units, benchmark.words, varies_under(pair, settings.lenses)
    if pair.call == "too_few_items":
        if words.voted:
            yield f"Each model needs at least {MIN_ITEMS} {'labelled ' * (pair.n_labels is not None)}{words.items}."
            return
        each = " of each benchmark" if pair.benchmark == OVERALL else ""
        verb = "Run" if pair.n_labels is None else "Label"
        yield f"{verb} both models on at least {MIN_ITEMS} of the same items{each}."
        return
    if pair.call == "real":
        yield f"Nothing more is needed to say that {pair.b if pair.reversed else pair.a} is ahead."
    elif may_be_tie(pair, settings):
        runs = ", not counting luck between runs" * (pair.runs_p_value is not None)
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
