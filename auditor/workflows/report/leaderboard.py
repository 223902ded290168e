"""The leaderboard and the map of a page, for an audit and a comparison alike."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from auditor.analyses.answer import key
from auditor.analyses.answer.sentences import LONG_TIER, odd_leads
from auditor.analyses.answer.standing import Lead, Placed, Standing
from auditor.analyses.answer.tables import FEWER_BEST, WARNED, could_be
from auditor.analyses.audit.accounts.bounded import NOT_KNOWN, WHY_NOT_KNOWN
from auditor.analyses.audit.charts import call_map
from auditor.output.charts import Axis, Interval, Scale, Strip
from auditor.output.numbers import Units, ordinal, spread
from auditor.output.page import Cell, Heading, Page, Search, Table, Terms
from auditor.output.spans import Span, Text, figure
from auditor.rankings.lenses import RUNS
from auditor.workflows.report.blocks import address, badge, note, unmarked
from auditor_adapters.support.groups import grouped

COULD_BE = "[Could be] gives the ranks that luck leaves open."
LABELS_AS_OBSERVED = "Labels needed assume that a gap is as observed."


def key_blocks(standing: Standing, leads: Sequence[Lead]) -> Page:
    """What the words of the leaderboard and the map mean."""
    meanings: dict[Text, str] = {
        badge(standing, lead): key.meaning(standing, lead) for lead in key.one_of_each(standing, leads)
    }
    words = standing.words
    said = [
        words.item_term,
        "A [lead] is how far one {kind} is ahead of another{unit}.",
        words.scale_note.replace(words.score, f"[{words.score}]", 1),
    ]
    if standing.judged:
        said.append(words.judge_term)
    if standing.tested:
        said.append(COULD_BE)
    if any(lead.needed for lead in leads):
        said.append(f"[{_needed(standing)}] is {words.needed_means}.")
    unit = ", in percentage points" if standing.units.in_points else ""
    return [note(*said, kind=standing.kind, unit=unit), Terms(meanings, "terms")]


def leaderboard_blocks(standing: Standing, listed: int, reach: int, warned: Collection[str] = ()) -> Page:
    """The first `listed` models show at once. Those within `reach` link to the picker."""
    models, over_next = standing.models, {lead.above: lead for lead in standing.leads}
    ranks = Axis.around([1, *(model.rank_high for model in models)])
    best = set(standing.best_set) if standing.tested and not standing.first_is_settled and len(models) > 2 else set()
    needs = any(lead.needed for lead in standing.leads)
    about_leads = ["Lead over next", _needed(standing)][: bool(standing.leads) + needs]
    rows: list[Sequence[Cell]] = [
        [
            figure("shared_rank", standing.rank_text(model)),
            _name(standing, model, reach, model.model in warned, model.model in best),
            _score(standing.units, model, rescaled),
            figure("could_be", could_be(model)),
            Strip(ranks, Interval(model.shared_rank, model.rank_low, model.rank_high)),
            *_lead_cells(standing, over_next.get(model.rank), reach)[: len(about_leads)],
        ]
        for model, rescaled in zip_longest(models, standing.rescaled)
    ]
    header: list[Cell] = [
        "Rank",
        standing.kind.capitalize(),
        standing.words.score.capitalize(),
        "Could be",
        Scale(ranks, Units(False), True),
    ]
    header += about_leads
    data = [
        {"model": unmarked(model), "ranks": f"{model.rank} {model.shared_rank}"}
        | ({"best": ""} if model.model in best else {})
        for model in models
    ]
    tiers = [model.tier for model in models] if standing.tested and len(standing.every_model) > 2 else []
    table = Table(
        header, "rnrrdlr"[: len(header)], rows, "leaderboard", data=data, groups=tiers, group_names=_tiers(standing)
    )
    return [Search(table, listed) if reach else table, *_notes(standing, needs, bool(best))]


def pair_list(standing: Standing, reach: int) -> Page:
    """The leads that were asked for, where those are not the neighbours'."""
    if standing.neighbours:
        return []
    rows: list[Sequence[Cell]] = [
        (f"{standing.name_at(lead.above)} over {standing.name_at(lead.below)}", _lead(standing, lead, reach))
        for lead in standing.leads
    ]
    return [Heading("The pairs shown"), Table(["Pair", "Lead"], "nl", rows, "leads")]


def map_blocks(standing: Standing, leads: Sequence[Lead], reach: int, left_out: str) -> Page:
    if len(standing.models) < 3:
        return []
    grid = call_map(standing, leads, link=lambda lead: address(standing, *lead[:2]) * (lead.below <= reach))
    first = f", among the first {len(grid.names)}" if len(grid.names) < len(standing.every_model) else ""
    blank = any(None in row for row in grid.marks)
    said = "Does the {kind} at a column's rank really beat the row's{first}? Choose a cell to compare the two. {blank}"
    signs = note("{signs}", signs=grid.key.replace("   ", " \u2003 "))
    return [Heading(grid.title), note(said, kind=standing.kind, first=first, blank=left_out * blank), signs, grid]


def _needed(standing: Standing) -> str:
    return "Labels needed" if standing.judged else standing.words.needed.capitalize()


def _tiers(standing: Standing) -> dict[int, str]:
    """A long tier is a chain of close neighbours, and must not read as if nothing in it differs."""
    names = {}
    for tier, own in grouped(standing.every_model, lambda model: model.tier).items():
        first, last = own[0].rank, own[-1].rank
        chain = len(own) > LONG_TIER and any((model.rank_low, model.rank_high) != (first, last) for model in own)
        if len(own) > 1:
            said = f"Ranks {spread([first, last])}: order not settled"
            names[tier] = f"{said}, but distant ranks can differ" if chain else said
    return names


def _name(standing: Standing, model: Placed, reach: int, warned: bool, best: bool) -> Span:
    name: Text = model.model
    if model.rank <= reach:
        name = Span(name, style="link", key=address(standing, model.rank))
    marks: list[Text] = [" ", Span(WARNED, style="link", key="warnings")] if warned else []
    if best:
        marks += [" ", Span("could be the best", style="verdict", key="best")]
    return Span(name, *marks)


def _score(units: Units, model: Placed, rescaled: float | None) -> Span:
    under = []
    if rescaled is not None:
        under.append(Span(figure("displayed_score", units.score(rescaled)), " above chance"))
    if model.raw_score is not None and model.raw_rank:
        raw = figure("raw_score", units.score(model.raw_score))
        under.append(Span("judge alone: ", raw, f", {ordinal(model.raw_rank)}"))
    if plain := getattr(model, "uncontrolled_rank", None):
        under.append(Span(f"with nothing held equal: {ordinal(plain)}"))
    if model.run_scores:
        under.append(Span("runs: ", figure("run_scores", ", ".join(map(units.score, model.run_scores)))))
    return Span(figure("score", units.score(model.score)), *(Span(line, style="small") for line in under))


def _lead_cells(standing: Standing, lead: Lead | None, reach: int) -> list[Text]:
    return [_lead(standing, lead, reach), figure("needed", lead.needed)] if lead else ["", ""]


def _lead(standing: Standing, lead: Lead, reach: int) -> Span:
    parts = figure("gap", standing.units.gap(lead.gap)), " ", badge(standing, lead)
    if lead.below > reach:
        return Span(*parts)
    return Span(*parts, style="link", key=address(standing, lead.above, lead.below))


def _notes(standing: Standing, needs: bool, best: bool) -> Page:
    said = []
    if len({model.tier for model in standing.models}) > 1 and standing.tested and len(standing.every_model) > 2:
        runs = " in these runs" if any(RUNS in lead.varies for lead in standing.leads) else ""
        said.append(f"A heavy line ends a [tier]: every {{kind}} above it beats every {{kind}} below it{runs}.")
    if needs:
        said.append(LABELS_AS_OBSERVED if standing.judged else standing.words.needed_note)
    if any(lead.needed == NOT_KNOWN for lead in standing.leads):
        said.append(WHY_NOT_KNOWN)
    said += odd_leads(standing)
    if best and standing.beaten_contenders:
        said.append("The ranks are for these runs. Other seeds could put a {kind} first whose ranks start below 1.")
    if best and any(m.rank_low == 1 and m.model not in standing.best_set for m in standing.every_model):
        said.append(f'"Could be the best" asks only about first place. {FEWER_BEST}')
    return [note(*said, kind=standing.kind)] if said else []
