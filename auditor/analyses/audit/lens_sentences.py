"""What each lens found of one pair, in words."""

from collections.abc import Iterator

from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings
from auditor.analyses.audit.sentences import OVERALL_LENSES, lens_facts
from auditor.analyses.audit.shortfall import failed_lenses, may_be_tie, needed_text
from auditor.model.source import OVERALL
from auditor.output.numbers import p_text, q_text
from auditor.rankings.lenses import LENSES, MULTIPLICITY
from auditor_adapters.support.names import listing


def lens_lines(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    facts = lens_facts(benchmark, settings)
    for lens in LENSES:
        # A family of one pair is the single test again.
        if (found := lens.of(pair)) is None or (lens is MULTIPLICITY and benchmark.family_size <= 1):
            continue
        outcome = benchmark.words.lens_outcome.format(outcome="resolved" if found.resolved else "not resolved")
        said = f"{lens.words.check.format(**facts)}: {outcome}"
        said += "" if lens.counts(settings.lenses, pair.clusters or 0) or lens is LENSES[0] else ", but does not count"
        if not found.resolved and (found.q or 0) >= 1:
            said += f"; there are enough {facts['items']}, but its own test is not passed"
        figures = [lens.words.evidence(found.evidence)]
        if found.q is not None and not pair.n:
            figures.append(f"q = {q_text(found.q)}")
        elif found.q is not None:
            needed = needed_text(pair, found.n_star, settings)
            figures += [f"N* {needed if needed.startswith('>') else f'about {needed}'}", f"q = {q_text(found.q)}"]
        yield f"{said} ({', '.join(figures)})."


def verdict_sentence(pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> str:
    """The verdict is stricter than the call, and the reader is told how."""
    facts = lens_facts(benchmark, settings)
    failed = listing(lens.words.phrase.format(**facts) for lens in failed_lenses(pair, settings))
    significant = not may_be_tie(pair, settings)
    why = {
        "depends": "open: its verdict depends on the items.",
        "resolved": f"resolved. {OVERALL_LENSES}" if pair.benchmark == OVERALL else "resolved.",
        "fragile": f"fragile: there are enough {facts['items']} for one test, but not once you allow for {failed}.",
        "unresolved": f"unresolved, although it is significant ({p_text(pair.p_value, 'p', 2)})."
        if significant
        else "unresolved.",
    }
    return f"By these checks the gap is {why[pair.verdict]}"
