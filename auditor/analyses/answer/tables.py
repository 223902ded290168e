"""The leaderboard as one table: of one ranking, of several, and for a paper."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

from auditor.analyses.answer.standing import Lead, Placed, Standing
from auditor.model.kinds import ITEMS, Words
from auditor.model.source import OVERALL
from auditor.output.names import shortened
from auditor.output.numbers import ABSENT, interval_name, spread
from auditor.output.page import Cell, Lines, Page, Table
from auditor.output.spans import Span, Versus
from auditor.rankings.calls import call_name
from auditor.rankings.lenses import CLUSTER, RUNS
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

BEST = "^"
WARNED = "!"
LACKS = "‡"
OTHER_RUNS = "*"
RUNS_NOTE = (
    f"{OTHER_RUNS} The model is beaten in these runs, but is in bold because that may be the luck of the runs: with "
    "other seeds it could be the best."
)
FEWER_BEST = (
    "This is a sharper test than the ranks, so it rules out some whose ranks start at 1. It goes by how sure each "
    "gap is, and not by the order alone."
)
# More benchmarks than this are rows, under a column for each model.
MOST_COLUMNS = 6
WIDEST_HEADER = 14


def leaderboard(standing: Standing, warned: Collection[str] = ()) -> Page:
    """`warned` are the models on which a warning bears."""
    models, units = standing.models, standing.units
    marks = _marks_the_best(standing)
    columns: dict[str, Sequence[Cell]] = {
        "#": list(map(standing.rank_text, models)),
        standing.kind: [_name(model.model, warned) for model in models],
        standing.words.score: [_score(standing, model) if marks else units.score(model.score) for model in models],
        "rescaled": list(map(units.score, standing.rescaled)),
        "could be": list(map(could_be, models)),
        "judge alone": [ABSENT if m.raw_score is None else units.score(m.raw_score) for m in models],
        "plain #": [str(getattr(model, "uncontrolled_rank", None) or ABSENT) for model in models],
        "runs": [spread_of_runs(standing, model) for model in models],
    }
    if standing.neighbours:
        over_next = {lead.above: lead for lead in standing.leads}
        columns |= _lead_columns(standing, [over_next.get(model.rank) for model in models], "lead over next")
    table = Table.of(columns, n=standing.kind, l="lead over next")
    page: Page = [replace(table, groups=[model.tier for model in models] if len(models) > 2 else ())]
    if standing.neighbours or not standing.leads:
        return page
    pairs = [Versus(standing.name_at(lead.above), standing.name_at(lead.below)) for lead in standing.leads]
    return [*page, Table.of({"pair": pairs, **_lead_columns(standing, standing.leads, "lead")}, ["pair"], l="lead")]


def best_note(standing: Standing) -> list[str]:
    if not _marks_the_best(standing):
        return []
    wider = any(model.rank_low == 1 and model.model not in standing.best_set for model in standing.every_model)
    shown = {model.model for model in standing.models}
    hidden = [model for model in standing.every_model if model.model in standing.best_set and model.model not in shown]
    said = [f"{BEST} Could be the best."]
    if len(hidden) > 2:
        said.append(f"So could {len(hidden):,} that are not shown.")
    elif hidden:
        said.append(f"So could {listing(f'{m.model} (rank {m.shared_rank:,})' for m in hidden)}.")
    if beaten := [model for model in standing.beaten_contenders if model in shown]:
        said.append(f"The ranks are for these runs, and other seeds could put {listing(beaten, last='or')} first.")
    if wider:
        said.append(FEWER_BEST)
    return [" ".join(said)]


def could_be(model: Placed) -> str:
    return spread([model.rank_low, model.rank_high]) if model.rank_low and model.rank_high else ABSENT


def spread_of_runs(standing: Standing, model: Placed) -> str:
    """Each run's score, or the lowest and highest of many."""
    runs, units = model.run_scores or (), standing.units
    return units.interval(min(runs), max(runs)) if len(runs) > 3 else " ".join(map(units.score, runs))


def lead_cells(standing: Standing, leads: Sequence[Lead | None]) -> list[str]:
    gaps = [standing.units.gap(lead.gap) if lead else "" for lead in leads]
    room = max(map(len, gaps))
    return [
        f"{gap:>{room}} {short_call(lead, standing.words)}" if lead else ""
        for gap, lead in zip(gaps, leads, strict=True)
    ]


def short_call(lead: Lead, words: Words = ITEMS) -> str:
    if lead.not_luck:
        return "depends +"
    if lead.call == "real_here":
        return " ".join(["real", *(stars for lens, stars in ((CLUSTER, "*"), (RUNS, "**")) if lens in lead.varies)])
    return "narrow **" if lead.call == "narrow" and RUNS in lead.varies else call_name(lead.call, words)


def by_benchmarks(standings: Sequence[Standing], warned: Collection[str] = ()) -> Page:
    """Models by benchmarks, marking who could be the best in each."""
    first, names = standings[0], _models_of_several(standings)
    rows = [{model.model: model for model in standing.every_model} for standing in standings]
    grid = [
        [_score(standing, own[name]) if name in own else f"{ABSENT}  " for name in names]
        for standing, own in zip(standings, rows, strict=True)
    ]
    others = [len(set(standing.best_set) - set(names)) if standing.tested else 0 for standing in standings]
    ranks = [first.rank_text(rows[0][name]) if name in rows[0] and first.name == OVERALL else "" for name in names]
    labels = [_name(name, warned) for name in names]
    of_others = ' "Others" counts those that are not shown.' if any(others) else ""
    note = Lines([f"{BEST} Could be the best there.{of_others}"])
    if len(standings) - (first.name == OVERALL) > MOST_COLUMNS:
        key = Table.of({"model": labels, "column": [f"({i})" for i in range(1, len(names) + 1)]}, n="model")
        header = ["benchmark", *(f"({i})  " for i in range(1, len(names) + 1))]
        turned = [[str(standing.name), *cells] for standing, cells in zip(standings, grid, strict=True)]
        if any(others):
            header.append(f"others {BEST}")
            turned = [[*row, f"{more:,}"] for row, more in zip(turned, others, strict=True)]
        return [key, Table(header, "n" + "r" * (len(header) - 1), turned), note]
    short = shortened((str(standing.name) for standing in standings), WIDEST_HEADER)
    body = [list(row) for row in zip(ranks, labels, *grid, strict=True)]
    if any(others):
        body.append(["", "others", *(f"{more:,} {BEST}" if more else "" for more in others)])
    unranked = int(not any(ranks))
    header = ["#", "model", *short.values()][unranked:]
    return [Table(header, ("rn" + "r" * len(standings))[unranked:], [row[unranked:] for row in body]), note]


def for_a_paper(standings: Sequence[Standing], alpha: float, caption: str, lacking: Collection[str] = ()) -> Table:
    """The best set is in bold, and the models that are `lacking` items have a mark."""
    first, models = standings[0], standings[0].models

    def named(model: str) -> str:
        return f"{model} {LACKS}" if model in lacking else model

    # A table of several rankings has no ranks for the bold type to contradict.
    beaten = set() if len(standings) > 1 else {m.model for m in models} & set(first.beaten_contenders)

    def score(standing: Standing, model: Placed | None) -> Cell:
        if model is None:
            return "n/a"
        best = standing.tested and model.model in standing.best_set
        # Only the table of one ranking shows intervals.
        units = standing.units if len(standings) > 1 else standing.units.around(model.ci_low, model.ci_high)
        return Span(units.score(model.score), style="strong" if best else "plain")

    if len(standings) > 1:
        rows = [{model.model: model for model in standing.every_model} for standing in standings]
        body = [
            [named(name), *(score(standing, own.get(name)) for standing, own in zip(standings, rows, strict=True))]
            for name in _models_of_several(standings)
        ]
        header = ["Model", *(str(standing.name) for standing in standings)]
        return Table(header, "n" + "r" * len(standings), body, caption=caption)
    ranks = "Rank interval (these runs)" if any(model.run_scores for model in models) else "Rank interval"
    columns: dict[str, Sequence[Cell]] = {
        "Rank": list(map(first.rank_text, models)),
        "Model": [named(model.model) for model in models],
        first.words.score.capitalize(): [score(first, model) for model in models],
        interval_name(alpha): first.units.score_intervals([(model.ci_low, model.ci_high) for model in models]),
        ranks: [could_be(model) + OTHER_RUNS * (model.model in beaten) for model in models],
    }
    caption = f"{caption} {RUNS_NOTE}" if beaten else caption
    return replace(Table.of(columns, n="Model"), caption=caption, groups=[model.tier for model in models])


def _models_of_several(standings: Sequence[Standing]) -> list[str]:
    """In the overall order. Those that have none follow, by their mean place on their own benchmarks."""
    places = [(m.model, m.rank / len(standing.every_model)) for standing in standings for m in standing.every_model]
    overall = {model.model: model.rank for model in standings[0].every_model if standings[0].name == OVERALL}
    mean_place = {name: fmean(place for _, place in own) for name, own in grouped(places, lambda x: x[0]).items()}
    shown = {model.model for standing in standings for model in standing.models}
    cut = any(len(standing.models) < len(standing.every_model) for standing in standings)
    order = sorted(shown, key=lambda name: (overall.get(name, len(overall) + 1), mean_place[name], name))
    top = max(len(standing.models) for standing in standings) if cut else len(order)
    # A model in focus is shown in every ranking, however low it stands.
    everywhere = set.intersection(*({model.model for model in standing.models} for standing in standings))
    return [name for place, name in enumerate(order) if place < top or name in everywhere]


def _lead_columns(standing: Standing, leads: Sequence[Lead | None], header: str) -> dict[str, Sequence[Cell]]:
    needed = "labels needed" if standing.judged else standing.words.needed
    return {header: lead_cells(standing, leads), needed: [lead.needed if lead else "" for lead in leads]}


def _marks_the_best(standing: Standing) -> bool:
    some = 0 < len(standing.best_set) < len(standing.every_model) > 2
    return some and standing.tested and not standing.first_is_settled


def _score(standing: Standing, model: Placed) -> str:
    best = standing.tested and model.model in standing.best_set
    return f"{standing.units.score(model.score)} {BEST if best else ' '}"


def _name(model: str, warned: Collection[str]) -> str:
    return f"{model} {WARNED}" if model in warned else model
