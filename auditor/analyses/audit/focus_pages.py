"""Where one model stands: is it the best, and whom does it beat?"""

from collections.abc import Sequence
from dataclasses import replace

from auditor.analyses.answer import sentences as plain
from auditor.analyses.answer.notes import warned_of
from auditor.analyses.answer.standing import Lead
from auditor.analyses.answer.tables import WARNED, lead_cells
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.pages import DETAILS, framed, plain_notices
from auditor.analyses.audit.parts import AuditParts
from auditor.analyses.audit.records import Focus, ModelResult, PairResult
from auditor.analyses.marks import marked
from auditor.model.source import OVERALL
from auditor.output.numbers import ordinal
from auditor.output.page import Lines, Page, Table
from auditor.rankings.calls import has_winner
from auditor.rankings.lenses import RUNS
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count

FIRST_BEATEN = 3


def page(audit: AuditParts, each: Sequence[Focus]) -> Page:
    shown = audit.leaderboards()
    found = [marked(own, board.benchmark.far_from_published) for own, board in zip(each, shown, strict=True)]
    notices, standing = plain_notices(audit, shown), shown[0].standing
    if len(shown) > 1:
        table, notes = _focus_by_benchmark(found, shown), []
    else:
        table, leads = _rivals(found[0], shown[0], notices)
        notes = list(plain.legend(replace(standing, leads=leads)))
    more = f"{plain.NOT_EQUAL} Every rival: --top 0."
    return framed(audit, shown, [Lines(answer(audit, each)), table], notices, [*notes, f"{more} {DETAILS}"])


def answer(audit: AuditParts, each: Sequence[Focus]) -> list[str]:
    shown = audit.leaderboards()[0]
    focus, units = marked(each[0], shown.benchmark.far_from_published), shown.benchmark.plain_units
    own, others = _row_of(focus, shown), len(shown.every_model) - 1
    on = ""
    if len(each) > 1:
        on = " overall" if focus.benchmark == OVERALL else f" on {focus.benchmark}"
    best = _is_it_best(focus, shown)
    place = ordinal(own.shared_rank)
    if shown.standing.rank_text(own).startswith("="):
        place = f"joint {place}"
    said = [f"{focus.model} is {place} of {others + 1:,}{on}, with {units.score(own.score)}. {best}"]
    if focus.beats < others:
        unbeaten = [p.rank_b if p.a == own.model else p.rank_a for p in shown.pairs if not _beats(own, p, shown)]
        below = max([own.rank, *unbeaten]) + 1
        whom = f", including all from rank {below:,} down" if below <= others + 1 else ""
        beaten = f"{focus.beats:,}" if focus.beats else "none"
        tally = [f"It beats {beaten} of the other {others:,}{whom}."]
        if focus.too_close:
            tally.append(f"It is too close to call against {focus.too_close:,}.")
        if focus.depends:
            tally.append(f"Against {focus.depends:,} it depends on the items.")
        if focus.too_few_items:
            tally.append(f"It shares too few {shown.benchmark.words.items} with {focus.too_few_items:,}.")
        said.append(" ".join(tally))
    if focus.lead_needed is not None and focus.gain_needed is not None:
        said.append(
            f"To be first by {shown.benchmark.words.real_lead}, it would need to lead {focus.rival} by about "
            f"{units.distance(focus.lead_needed)}. That takes a {shown.benchmark.words.score} "
            f"about {units.distance(focus.gain_needed)} better."
        )
    return said


def _is_it_best(focus: Focus, shown: Leaderboard) -> str:
    if focus.beaten_by:
        return f"It is not the best: {count(focus.beaten_by, 'model beats', 'models beat')} it."
    if focus.beats == len(shown.pairs):
        doubted = [pair for pair in shown.pairs if pair.call != "real"]
        if by_runs := [pair for pair in doubted if RUNS in shown.lead(pair).varies]:
            rival = by_runs[0].b if by_runs[0].a == focus.model else by_runs[0].a
            return f"In these runs it beats every other. But against {rival} {plain.SEED_LUCK}."
        if (pair := min(doubted, key=lambda pair: pair.call != "narrow", default=None)) is None:
            return "It is the best: it beats every other."
        call = "narrow or real" if pair.call == "depends" else shown.standing.call_words(shown.lead(pair))
        return f"It beats every other. Its lead over {pair.b if pair.a == focus.model else pair.a} is {call}."
    if not focus.could_be_best:
        return "It is unlikely to be the best, although no one model is shown to beat it."
    if rivals := len(shown.benchmark.summary.best_set) - 1:
        return f"It could be the best, but so could {count(rivals, 'other')}."
    return "It is very likely the best or tied for best, but it is not shown to beat every other."


def _row_of(focus: Focus, shown: Leaderboard) -> ModelResult:
    return next(model for model in shown.models if model.model == focus.model)


def _beats(own: ModelResult, pair: PairResult, shown: Leaderboard) -> bool:
    return has_winner(pair, shown.settings.alpha) and (pair.a == own.model) != pair.reversed


def _rivals(focus: Focus, shown: Leaderboard, notices: Sequence[Notice]) -> tuple[Table, list[Lead]]:
    """The top, the model itself, and the first few that it beats."""
    own, standing = _row_of(focus, shown), shown.standing
    against = {pair.rank_b if pair.a == own.model else pair.rank_a: pair for pair in shown.pairs}
    beaten = [rank for rank, pair in against.items() if _beats(own, pair, shown)][:FIRST_BEATEN]
    models = [shown.every_model[rank - 1] for rank in sorted({*(model.rank for model in shown.models), *beaten})]
    leads = {m.rank: shown.lead(against[m.rank]) for m in models if m is not own and m.rank in against}
    turned = [
        lead and lead._replace(gap=lead.gap and lead.gap * (1 if lead.above == own.rank else -1))
        for lead in (leads.get(model.rank) for model in models)
    ]
    warned = warned_of(notices, (model.model for model in models))
    columns = {
        "#": list(map(standing.rank_text, models)),
        "model": [f"{model.model} {WARNED}" if model.model in warned else model.model for model in models],
        standing.words.score: [standing.units.score(model.score) for model in models],
        "its lead over each": [cell or "(itself)" for cell in lead_cells(standing, turned)],
    }
    runs = [model.rank - place for place, model in enumerate(models)]
    table = replace(Table.of(columns, n="model", l="its lead over each"), groups=runs)
    return table, [lead._replace(gap=None) for lead in leads.values()]


def _focus_by_benchmark(found: Sequence[Focus], shown: Sequence[Leaderboard]) -> Table:
    rows = [(focus, _row_of(focus, own), own) for focus, own in zip(found, shown, strict=True)]
    columns = {
        "benchmark": [str(focus.benchmark) for focus in found],
        "#": [own.standing.rank_text(model) for _, model, own in rows],
        "score": [own.standing.units.score(model.score) for _, model, own in rows],
        "could be best": ["yes" if focus.could_be_best else "no" for focus in found],
        "beats": [f"{focus.beats:,}" for focus in found],
        "too close": [f"{focus.too_close:,}" for focus in found],
        "depends": [f"{focus.depends:,}" if any(own.depends for own in found) else "" for focus in found],
        "beaten by": [f"{focus.beaten_by:,}" for focus in found],
        "lead needed": [own.standing.units.score(focus.lead_needed) for focus, _, own in rows],
    }
    return Table.of(columns, n="benchmark")
