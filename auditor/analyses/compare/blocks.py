"""The sentences, tables and charts of a comparison."""

from collections.abc import Iterator, Sequence

from auditor.analyses.answer import sentences as plain
from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.answer.tables import best_note, leaderboard
from auditor.analyses.audit.tables import uncertainty_columns
from auditor.analyses.compare.records import BAND_LEVELS, Band, ComparedPair, CompareSettings, Factor, Pareto, Part
from auditor.analyses.provenance import source_title
from auditor.model.source import Source
from auditor.output.charts import Bands, Blank, Chart, Interval, Nest
from auditor.output.numbers import ABSENT, Units, p_text, percent, significant, spread
from auditor.output.page import Bullets, Cell, Heading, Lines, Page, Table, Title
from auditor.output.spans import Text, Versus
from auditor.rankings.calls import varies_under
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing
from auditor_stats.base.records import Omnibus

# With more pairs than seven models have, a table of them all is not read.
MOST_PAIRS = 21
STEPS = {
    "score_type": "Scores",
    "design": "Design",
    "judge": "Judge",
    "mean_interval": "Means",
    "pair_interval": "Gaps",
    "test": "Test",
    "correction": "Correction",
    "omnibus": "Omnibus test",
}
JUDGE_ALONE = {
    "reversed": "put {} in the wrong order",
    "overstated": "found {} apart by a gap that the labels rule out",
    "missed": "missed {}",
    "unconfirmed": "found {} apart that these labels can neither confirm nor rule out",
}


def title(source: Source, part: Part, factor: Factor | None) -> Title:
    size = [count(part.compared, "model"), f"{spread([model.n for model in part.models])} items"]
    if labels := [model.n_labels for model in part.models if model.n_labels is not None]:
        size.append(f"{spread(labels)} labelled")
    if factor:
        size.append(f"averaged over {factor.levels.compared:,} levels of {factor.column}")
    return source_title(source, ", ".join(size))


def tables(part: Part, settings: CompareSettings, units: Units, noun: str = "model") -> Page:
    pairs, judged = part.pairs, part.judged
    page: Page = [_model_table(part, settings.alpha, units, noun)]
    if settings.pairs is None and len(pairs) > MOST_PAIRS:
        pairs = tuple(p for p in pairs if p.rank_b == p.rank_a + 1 or p.judge_alone in ("reversed", "overstated"))
        misled = ", and those on which the judge is wrong" if judged else ""
        page.append(Lines([f"Neighbours in rank are shown{misled}; --pairs all shows all {len(part.pairs):,}."]))
    return [*page, _pair_table(pairs, settings.alpha, units, judged)]


def standing(part: Part, settings: CompareSettings, units: Units, noun: str = "model") -> Standing:
    """Unless --pairs asks for others, its leads are those between neighbours."""
    neighbours = settings.pairs in (None, "adjacent")
    pairs = [pair for pair in part.pairs if not neighbours or pair.rank_b == pair.rank_a + 1]
    leads = [Lead(pair.rank_a, pair.rank_b, pair.gap, pair.call, varies_under(pair, None)) for pair in pairs]
    every, size = part.every_model or part.models, part.compared * (part.compared - 1) // 2
    return Standing(None, part.models, every, leads, part.best_set, units, size, part.cluster_noun, neighbours, noun)


def answer(shown: Standing) -> list[str]:
    said = plain.answer(shown)
    return [*said, "The judge's scores are corrected by human labels."] if shown.judged else said


def plain_page(part: Part, factor: Factor | None, settings: CompareSettings, units: Units, warned: set[str]) -> Page:
    """The answer and the leaderboard, and those at each level of a second factor."""
    standings, headings = [standing(part, settings, units)], [""]
    more = [*judge_alone(part), *_interaction(factor, settings.alpha)]
    if factor:
        standings += [standing(own, settings, units) for own in factor.within]
        standings.append(standing(factor.levels, settings, units, "level"))
        headings += [f"{factor.column} = {own.level}" for own in factor.within]
        headings.append(f"{factor.column}, averaged over the models")
    page, notes = Page(), list[str]()
    for heading, shown in zip(headings, standings, strict=True):
        if heading:
            page.append(Heading(heading))
        page += [Lines([*answer(shown), *(() if heading else more)]), *leaderboard(shown, warned)]
        notes += [*best_note(shown), *plain.legend(shown)]
    if standings[0].tested:
        notes.append(plain.COULD_BE)
    if settings.lower_is_better:
        notes.append("Lower scores are better.")
    return [*page, Lines(list(dict.fromkeys(notes)))]


def next_step(part: Part, settings: CompareSettings) -> Iterator[str]:
    """With labels, their rounds give the next step."""
    calls = {pair.call for pair in part.pairs}
    if "too_few_items" in calls:
        yield "Next: score every model on more items."
    elif calls & {"too_close", "narrow"} and not part.judged:
        equal = f"{plain.NOT_EQUAL} " if "too_close" in calls else ""
        how = " `auditor pair` says what it takes for two models." if settings.paired else ""
        more = "runs or items" if any(model.run_scores for model in part.models) else "items"
        yield f"{equal}Next: add {more}, if the open gaps matter to you.{how}"


def statistics(part: Part) -> Iterator[str]:
    """What --details adds to the answer."""
    if part.differing is None:
        return
    if (pairs := part.compared * (part.compared - 1) // 2) > 1:
        yield f"{part.differing:,} of the {pairs:,} pairs {'is' if part.differing == 1 else 'are'} shown to differ."
    if part.omnibus:
        yield f"The test of {_omnibus(part.omnibus)}"
    yield from judge_alone(part)


def _interaction(factor: Factor | None, alpha: float) -> Iterator[str]:
    """A warning says so where the gaps do change."""
    if factor and factor.interaction and (factor.interaction.p_value or 0) > alpha:
        yield f"The gaps are not shown to change with {factor.column}."


def judge_alone(part: Part) -> Iterator[str]:
    if part.judge_alone:
        faults = vars(part.judge_alone)
        said = [way.format(count(faults[kind], "pair")) for kind, way in JUDGE_ALONE.items() if faults[kind]]
        yield f"The judge alone would have {listing(said) or 'told the same pairs apart'}."


def _omnibus(omnibus: Omnibus) -> str:
    effect = "" if omnibus.effect_size is None else f" ({omnibus.effect_name} {omnibus.effect_size:z.2f})"
    evidence = p_text(omnibus.p_value, "p") if omnibus.p_value is not None else "no p-value"
    return f"{omnibus.tests} gives {evidence}{effect}."


def _model_table(part: Part, alpha: float, units: Units, noun: str) -> Table:
    models, judged = part.models, part.judged
    columns = {
        "rank": [str(m.shared_rank) for m in models],
        noun: [m.model for m in models],
        "corrected" if judged else "score": [units.around(m.ci_low, m.ci_high).score(m.score) for m in models],
        **uncertainty_columns(models, units, alpha),
        "stability": [ABSENT if m.stability is None else f"{m.stability:.2f}" for m in models],
    }
    return Table.of(columns, wrapped=[noun])


def _pair_table(pairs: Sequence[ComparedPair], alpha: float, units: Units, judged: bool) -> Table:
    columns: dict[str, Sequence[Cell]] = {
        "pair": [Versus(p.a, p.b) for p in pairs],
        "gap": [units.around(p.ci_low, p.ci_high).gap(p.gap) for p in pairs],
        f"{percent(1 - alpha)} for all pairs": [units.interval(p.ci_low, p.ci_high) for p in pairs],
        "adjusted p": [p_text(p.p_adjusted, digits=2) for p in pairs],
        "effect": [ABSENT if p.effect_size is None or judged else f"{p.effect_size:z.2f}" for p in pairs],
        "call": [p.call.replace("_", " ") for p in pairs],
        "judge alone": [f"{units.gap(p.raw_gap)} {p.judge_alone or ''}".strip() for p in pairs],
    }
    return Table.of(columns, wrapped=["pair", "call", "judge alone"])


def details(part: Part, factor: Factor | None, pareto: Pareto | None, settings: CompareSettings, units: Units) -> Page:
    """What follows the first tables: each level of a second factor, the Pareto front and the methods."""
    page = _factor(factor, settings, units) if factor else []
    if pareto:
        page += pareto_front(pareto, units, settings.alpha)
    return [*page, Heading("Methods"), Bullets(list(_methods(part, settings)))]


def _factor(factor: Factor, settings: CompareSettings, units: Units) -> Page:
    def headed(heading: str, part: Part, noun: str = "model") -> Page:
        said = [*answer(standing(part, settings, units, noun)), *statistics(part)]
        return [Heading(heading), Lines(said), *tables(part, settings, units, noun)]

    page: Page = [Lines([f"The test of {_omnibus(factor.interaction)}"] if factor.interaction else [])]
    for part in factor.within:
        page += headed(f"{factor.column} = {part.level}", part)
    return page + headed(f"{factor.column}, averaged over the models", factor.levels, "level")


def pareto_front(pareto: Pareto, units: Units, alpha: float) -> Page:
    models, way = pareto.models, "lower" if pareto.lower_is_better else "higher"
    front = [model.model for model in models if model.on_front]
    columns = {
        "model": [m.model for m in models],
        "score": [units.score(m.score) for m in models],
        "second": [significant(m.second, 4) for m in models],
        "on the front in resamples": [ABSENT if m.front_share is None else f"{m.front_share:.0%}" for m in models],
        "shown to be": [
            f"{m.standing} by {listing(m.dominated_by, 2)}" if m.dominated_by else m.standing for m in models
        ],
    }
    lines = [
        f"By the means, no model beats {listing(front, 4, 'or')} on both.",
        f"The last column holds for all models at once, with {percent(1 - alpha)} confidence.",
    ]
    heading = Heading(f"Pareto front, with {pareto.column} as the second metric ({way} is better)")
    return [heading, Lines(lines), Table.of(columns, wrapped=["model", "shown to be"])]


def _methods(part: Part, settings: CompareSettings) -> Iterator[str]:
    for step, label in STEPS.items():
        method = getattr(part.methods, step)
        if method and (settings.p_values or step != "omnibus"):
            about = f" It tests {method.tests}." if method.tests and step == "test" else ""
            yield f"{label}: {method.name}. {method.reason}{about}"
    if part.pairs[0].effect_name and part.pairs[0].raw_gap is None:
        yield f"Effect size: {part.pairs[0].effect_name}."
    if any(model.stability is not None for model in part.models):
        yield "Stability is the share of one run's variance that is due to the item."
    if part.pairs[0].raw_gap is not None:
        yield "Each gap is corrected by itself, so it can differ from that of the two means, even in sign."
    if settings.lower_is_better:
        yield "Lower is better, and a gap is the first model's lead."


def caption(name: str, part: Part, settings: CompareSettings) -> str:
    """For a table in a paper: what it holds, and by what method."""
    level, items = percent(1 - settings.alpha), spread([model.n for model in part.models])
    percents = " in percent" if settings.range == (0, 1) else ""
    said = [f"Scores{percents} on {name} ({items} items)."]
    if settings.lower_is_better:
        said.append("Lower scores are better.")
    if part.judged:
        said.append("The judge's scores are corrected by human labels.")
    if part.methods.test and part.methods.correction:
        said.append(
            f"Bold marks the models that could be the best: with {level} confidence they include it (multiple "
            f"comparisons with the best). The rank intervals hold together with {level} confidence (test: "
            f"{part.methods.test.name}; correction: {part.methods.correction.name}), and each model above a gap in "
            "the table is significantly better than each below it. The items are taken as an independent sample."
        )
    return " ".join(said)


def band_charts(bands: Sequence[Band], units: Units, notes: Sequence[str] = ()) -> dict[str, Chart]:
    def chart(name: str, *, gaps: bool) -> Chart:
        chosen = sorted((band for band in bands if (band.other is not None) == gaps), key=lambda band: -band.level)
        rows = {row: _nests(own) for row, own in grouped(chosen, _name).items()}
        label = f"{name}{units.suffix}; bands of {', '.join(map(percent, BAND_LEVELS))}"
        blank = Blank("There are too few items for intervals to draw.")
        return Bands(label, rows, units, gaps, notes=notes) if rows else blank

    return {"scores": chart("Score", gaps=False), "gaps": chart("Gap", gaps=True)}


def _name(band: Band) -> Text:
    return band.model if band.other is None else Versus(band.model, band.other)


def _nests(bands: Sequence[Band]) -> list[Nest]:
    return [
        Nest(raw, side[0].estimate, {band.level: Interval(band.estimate, band.low, band.high) for band in side})
        for raw, side in sorted(grouped(bands, lambda band: band.raw).items())
    ]
