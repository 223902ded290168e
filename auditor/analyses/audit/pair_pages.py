"""The pages of one pair: the answer and the next step first, and with details all the statistics."""

from collections.abc import Sequence
from dataclasses import replace

from auditor.analyses.answer import sentences as plain
from auditor.analyses.answer.notes import warned_of
from auditor.analyses.answer.tables import leaderboard, short_call
from auditor.analyses.audit import sentences, tables
from auditor.analyses.audit.accounts.choice import account_of
from auditor.analyses.audit.doubts import doubts
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.lens_sentences import lens_lines, verdict_sentence
from auditor.analyses.audit.pages import DETAILS, framed, plain_notices, with_method
from auditor.analyses.audit.parts import PairParts
from auditor.analyses.audit.records import Explanation
from auditor.model.source import OVERALL
from auditor.output.numbers import q_text
from auditor.output.page import Bullets, Heading, Lines, Page, Table


def page(audit: PairParts) -> Page:
    shown, body = audit.leaderboards(), _gate(audit)
    notices = [
        notice
        for notice in plain_notices(audit, shown)
        if notice.code not in ("identical_models", "all_zero_models") or warned_of([notice], audit.named)
    ]
    first, [pair] = shown[0], shown[0].pairs
    if len(shown) > 1:
        if first.benchmark.benchmark == OVERALL:
            body += [Heading("Overall"), *_explained(audit, first, audit.explanations[0])]
        table, notes = _pair_by_benchmark(audit, shown)
        return framed(audit, shown, [*body, table], notices, [*notes, "Each benchmark's checks: --details."])
    body += _explained(audit, first, audit.explanations[0])
    body += leaderboard(replace(first.standing, leads=(), best_set=()), warned_of(notices, (pair.a, pair.b)))
    if pair.call == "real_here" and pair.cluster_resolved is False:
        body += tables.cluster_table(audit.clusters, first, first.benchmark.plain_units)
    if pair.call != "too_few_items":
        facts = pair, first.benchmark, audit.settings
        items = first.benchmark.words.items
        terms = f"N* is the {items} needed if the gap is as observed, and q is the {items} there are over N*."
        body += [
            Heading("Stricter checks, for statisticians"),
            Bullets(list(lens_lines(*facts))),
            Lines([terms, *first.account.after_lenses(pair), verdict_sentence(*facts)]),
        ]
    return framed(audit, shown, body, notices, [DETAILS])


def details(audit: PairParts) -> Page:
    parts, body = sentences.own_benchmarks(audit.benchmarks), _gate(audit)
    for shown, said in zip(audit.leaderboards(), audit.explanations, strict=True):
        [pair] = shown.pairs
        if len(parts) > 1:
            body.append(Heading(sentences.section_title(shown.benchmark, len(parts))))
        body += [*_explained(audit, shown, said), tables.model_table(shown)]
        if pair.verdict != "too_few_items":
            verdict = verdict_sentence(pair, shown.benchmark, audit.settings)
            figures = shown.account.details(pair, shown.benchmark, audit.settings)
            body += [tables.lens_table(pair, shown), Lines([verdict, *figures])]
        body += tables.cluster_table(
            [gap for gap in audit.clusters if gap.benchmark == pair.benchmark], shown, shown.units
        )
    return with_method(audit, body, account_of(parts[0]).details_legend(parts[0]))


def _gate(audit: PairParts) -> Page:
    if (gate := audit.requirement) is None:
        return []
    passed = "passed" if gate.passed else "not passed: the data must show the claim"
    return [Lines([f"The gate is {passed}.", gate.sentence])]


def _explained(audit: PairParts, shown: Leaderboard, said: Explanation) -> Page:
    finding = Lines([*said.finding, *doubts(shown.benchmark, shown.models, 1, audit.settings.alpha)])
    # A gate's own sentence is the next step.
    if audit.requirement is not None:
        return [finding]
    return [finding, Heading(sentences.settle_heading(shown.pairs[0])), Bullets(said.to_settle)]


def _pair_by_benchmark(audit: PairParts, shown: Sequence[Leaderboard]) -> tuple[Table, list[str]]:
    """In the order in which the two were named, so that a sign means one thing in every row."""
    a, b = audit.named
    pairs = list(zip(audit.pairs, shown, strict=True))
    scores = {(model.benchmark, model.model): model.score for model in audit.models}
    words = shown[0].benchmark.words
    gaps = [own.benchmark.plain_units.gap(p.gap and p.gap * (1 if p.a == a else -1)) for p, own in pairs]
    columns = {
        "benchmark": [str(pair.benchmark) for pair, _ in pairs],
        "first": [own.benchmark.plain_units.score(scores[pair.benchmark, a]) for pair, own in pairs],
        "second": [own.benchmark.plain_units.score(scores[pair.benchmark, b]) for pair, own in pairs],
        "lead": gaps,
        "call": [short_call(own.lead(pair), words) for pair, own in pairs],
        words.needed: [own.lead(pair).needed for pair, own in pairs],
        "q": [q_text(pair.fixed_q if pair.multiplicity_resolved else pair.multiplicity_q) for pair, _ in pairs],
    }
    legends = (plain.legend(replace(own.standing, leads=[own.lead(p)._replace(gap=None)])) for p, own in pairs)
    notes = [f"The lead is that of the first, {a}, over the second, {b}.", *(line for own in legends for line in own)]
    terms = f"{words.needed_note} {words.q_means.format(items=words.items)}"
    return Table.of(columns, n="benchmark", l="call"), [*dict.fromkeys(notes), terms]
