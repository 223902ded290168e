"""The pages of an audit: the answer first, and with details all the statistics."""

import shlex
from collections.abc import Iterator, Sequence

from auditor.analyses.answer import sentences as plain
from auditor.analyses.answer.notes import once_each, warned_of
from auditor.analyses.answer.tables import best_note, by_benchmarks, leaderboard
from auditor.analyses.audit import sentences, tables
from auditor.analyses.audit.accounts.choice import account_of
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.parts import AuditParts
from auditor.analyses.provenance import after_opening, closing, opening
from auditor.model.source import OVERALL
from auditor.output.page import Heading, Lines, Page
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing

# The table and its notes say these of the rows that they concern.
SAID_BY_THE_TABLE = ("reversed", "missing_pairwise", "too_few_items")
DETAILS = "Statistics: --details."
MOST_LACKING = 9


def audit_page(audit: AuditParts) -> Page:
    shown = audit.leaderboards()
    standing, notices = shown[0].standing, plain_notices(audit, shown)
    warned = warned_of(notices, {model.model for own in shown for model in own.models})
    models, body = plain.among(standing), Page()
    if len(shown) > 1 and not standing.words.one_scale:
        for own in shown:
            body += [Heading(sentences.section_title(own.benchmark, len(shown))), Lines(sentences.answer(own))]
            body += leaderboard(own.standing, warned)
        said = (
            line for own in shown for line in (*best_note(own.standing), *plain.legend(own.standing), *_reading(own))
        )
        notes, hint, models = list(dict.fromkeys(said)), "One model: --focus.", ""
    elif len(shown) > 1:
        body = [Lines(list(several_answer(shown))), *by_benchmarks([own.standing for own in shown], warned)]
        notes, hint = list(overall_note(audit)), "One benchmark: --benchmark."
        models = plain.among_several([own.standing for own in shown])
    else:
        body = [Lines(sentences.answer(shown[0])), *leaderboard(standing, warned)]
        notes, hint = [*best_note(standing), *plain.legend(standing), *_reading(shown[0])], "One model: --focus."
    onward = [f"{DETAILS} {hint}", *_any_pair(audit, shown[0])]
    return framed(audit, shown, body, notices, [*notes, *onward], models)


def audit_details(audit: AuditParts, first: Sequence[str] = ()) -> Page:
    """`first` takes the place of the first ranking's answer."""
    parts, body = sentences.own_benchmarks(audit.benchmarks), Page()
    if len(parts) > 1:
        body.append(Lines([sentences.verdict_line(audit.summary, f" shown on {len(parts):,} benchmarks")]))
    for number, shown in enumerate(audit.leaderboards()):
        if len(parts) > 1:
            body.append(Heading(sentences.section_title(shown.benchmark, len(parts))))
        said = [*(first if first and not number else sentences.answer(shown)), *sentences.statistics(shown)]
        body += [Lines(said), tables.pair_table(shown), tables.model_table(shown), Lines(shown.footnotes)]
    body += tables.lens_counts(audit.summary, parts, audit.pairs, audit.settings)
    return with_method(audit, body, account_of(parts[0]).figures_legend(parts[0]))


def several_answer(shown: Sequence[Leaderboard]) -> Iterator[str]:
    if shown[0].benchmark.benchmark == OVERALL:
        yield from plain.answer(shown[0].standing)
    own = [board.standing for board in shown if board.benchmark.benchmark != OVERALL]
    parts = own[0].words.wholes
    settled = [standing for standing in own if standing.first_is_settled]
    if not settled:
        yield f"First place is not settled on any of the {len(own):,} {parts}."
    else:
        firsts = listing((f"{standing.name_at(1)} on {standing.name}" for standing in settled), 3)
        yield f"On {len(settled):,} of the {len(own):,} {parts}, first place is not luck: {firsts}."
    yield from shown[0].account.first_leads(own)


def overall_note(audit: AuditParts) -> Iterator[str]:
    if audit.benchmarks[0].benchmark == OVERALL:
        chance = any(model.displayed_score is not None for model in audit.models)
        yield f"{OVERALL} is the mean of the benchmarks{', after a correction for guessing' * chance}."


def _reading(shown: Leaderboard) -> Iterator[str]:
    """How to read the table."""
    if shown.benchmark.words.scale_note and shown.benchmark.models > 2:
        yield shown.benchmark.words.scale_note
    if shown.models[0].uncontrolled_rank:
        yield '"Plain #" is the rank with nothing held equal.'
    if shown.standing.tested:
        close = any(pair.call == "too_close" for pair in shown.pairs)
        yield f"{plain.COULD_BE} {plain.NOT_EQUAL}" if close else plain.COULD_BE
        yield from shown.account.needed_note(shown.pairs, shown.benchmark)


def _any_pair(audit: AuditParts, shown: Leaderboard) -> list[str]:
    """Only a name is sure to find the board again, where a table may need its options."""
    if (models := len(shown.every_model)) == 2:
        return []
    target = shlex.quote(audit.source.name) if audit.source.kind == "shipped" else "TARGET"
    return [f"Any two, by name or rank: auditor pair {target} {(models + 2) // 3} {models // 2 + 1}"]


def plain_notices(audit: AuditParts, shown: Sequence[Leaderboard]) -> list[Notice]:
    """What the models lack takes one line for each benchmark, and a mark's footnote stands for its warning."""
    far = {check.model for own in shown for check in own.benchmark.far_from_published}
    kept = [
        notice
        for notice in audit.warnings
        if notice.code not in (*SAID_BY_THE_TABLE, "missing_items")
        and not (notice.code == "score_mismatch" and warned_of([notice], far))
    ]
    for own in shown:
        if own.benchmark.benchmark != OVERALL and own.benchmark.words.can_lack and (said := _lacking(own)):
            on = f"{own.benchmark.benchmark}: " if len(shown) > 1 else ""
            kept.append(Notice("missing_items", f"{on}{said}. Leads are on the items that both models have."))
    return kept


def _lacking(shown: Leaderboard) -> str:
    """A model is named, and so marked, if it lacks enough to move its score."""
    lacks = {model.model: shown.benchmark.items - model.n for model in sorted(shown.models, key=lambda m: m.n)}
    many = [
        f"{model} lacks {count(n, 'item')}" for model, n in lacks.items() if n >= sentences.FEW * shown.benchmark.items
    ]
    few = [n for n in lacks.values() if n][len(many) :]
    if few:
        noun, most = "other" if many else "model", count(few[0], "item")
        many.append(f"1 {noun} lacks {most}" if len(few) == 1 else f"{len(few):,} {noun}s lack up to {most}")
    return listing(many, MOST_LACKING)


def framed(
    audit: AuditParts,
    shown: Sequence[Leaderboard],
    body: Page,
    notices: Sequence[Notice],
    notes: Sequence[str],
    models: str | None = None,
) -> Page:
    parts = sentences.own_benchmarks(audit.benchmarks)
    said = {line for block in body if isinstance(block, Lines) for line in block.lines}
    marks = Lines(list(dict.fromkeys(note for own in shown for note in own.footnotes if note not in said)))
    later = once_each(after_opening(notices), [benchmark.benchmark for benchmark in audit.benchmarks])
    ending = closing(audit.source, later, list(filter(None, [*sentences.scoring(parts), *notes])), audit.labelling)
    return [sentences.title(audit.source, parts, models), opening(notices), *body, marks, *ending]


def with_method(audit: AuditParts, body: Page, legend: str) -> Page:
    parts = sentences.own_benchmarks(audit.benchmarks)
    later = once_each(after_opening(audit.warnings), [benchmark.benchmark for benchmark in audit.benchmarks])
    ending = closing(audit.source, later, [legend, sentences.method_line(audit.settings, parts)], audit.labelling)
    return [sentences.title(audit.source, parts), opening(audit.warnings), *body, *ending]
