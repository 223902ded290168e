"""One pair in sentences: its call, and what it would take to settle it."""

from collections.abc import Iterator, Sequence

from auditor.analyses.answer.sentences import SEED_LUCK
from auditor.analyses.audit.accounts.choice import account_of
from auditor.analyses.audit.doubts import win_rate
from auditor.analyses.audit.records import BenchmarkResult, ClaimResult, ClusterGap, Explanation, PairResult, Settings
from auditor.analyses.audit.shortfall import may_be_tie
from auditor.analyses.marks import footnotes, marked
from auditor.model.source import OVERALL
from auditor.rankings.calls import BEATS, call_words, has_winner, varies_under
from auditor.rankings.lenses import CLUSTER, RUNS
from auditor_adapters.support.names import count
from auditor_stats.base.least import MIN_ITEMS

ALONE = "If you chose this pair before you saw the scores, test it alone: give both whole names and --require better."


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
    to_settle = list(account_of(benchmark).to_settle(shown, benchmark, settings))
    open_call = pair.call == "too_close" or (pair.call == "depends" and not has_winner(pair, settings.alpha))
    if flags and open_call and gate is None:
        if not may_be_tie(pair, settings) and benchmark.family_size > 1:
            if pair.benchmark != OVERALL:
                to_settle.append(ALONE)
        elif pair.equivalent is None and pair.call == "too_close":
            to_settle.append("To ask instead whether they are close enough to be interchangeable, give --min-gap.")
    return Explanation(pair.benchmark, finding, tuple(to_settle))


def _gap(pair: PairResult, benchmark: BenchmarkResult) -> Iterator[str]:
    if pair.gap is None:
        lack = f"under {MIN_ITEMS} labelled items" if pair.n_labels is not None else "no item in some benchmark"
        yield f"{pair.a} and {pair.b} share {lack if pair.n else 'no item'}."
        return
    units, words = benchmark.plain_units, benchmark.words
    shared = words.rests_on.format(size=words.count(pair.n)) if pair.n else "in their published scores"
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
        if pair.gap is not None:
            yield f"That is too few {items} to tell."
    elif pair.call == "too_close":
        not_equal = "" if pair.equivalent else " It does not show the models to be equal."
        yield f"That is too close to call.{not_equal}"
        if not may_be_tie(pair, settings) and benchmark.family_size > 1:
            among = count(benchmark.family_size, "pair")
            yield f"Alone it would count as a lead, but among {among} some gaps like this arise by luck."
    elif RUNS in varies:
        yield f"The lead is {call_words(pair.call, varies, noun)}, but {SEED_LUCK}."
    elif pair.call == "narrow":
        yield f"The lead is narrow: it is unlikely to be luck, but other {items} like these might not show it."
    elif pair.call != "depends":
        on = " on these benchmarks" if pair.benchmark == OVERALL and not varies else ""
        yield f"The lead is {call_words(pair.call, varies, noun)}{on}: it is not luck."
    yield from account_of(benchmark).after_call(pair, benchmark, settings)
    if pair.call in BEATS and CLUSTER in varies:
        wins = sum(entry.gap * (pair.gap or 0) > 0 for entry in clusters)
        ahead = f" {pair.b if pair.reversed else pair.a} is ahead in {wins:,} of {len(clusters):,}." if clusters else ""
        yield f"It varies between the {noun}, so other {noun} might not show it.{ahead}"
    if settings.min_gap is not None and pair.equivalent is not None:
        shown = "shown" if pair.equivalent else "not shown"
        yield f"They are {shown} to be equivalent to within {benchmark.units.amount(settings.min_gap)}."
