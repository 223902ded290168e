"""The sentences, tables and charts of a comparison."""

from collections.abc import Iterator, Sequence

from auditor.analyses.audit.tables import uncertainty_columns
from auditor.analyses.compare.records import BAND_LEVELS, Band, ComparedPair, CompareSettings, Factor, Pareto, Part
from auditor.analyses.provenance import source_title
from auditor.model.source import Source
from auditor.output.charts import Bands, Blank, Chart, Interval, Nest
from auditor.output.numbers import ABSENT, Units, p_text, percent, significant, spread
from auditor.output.page import Bullets, Cell, Heading, Lines, Page, Table, Title
from auditor.output.spans import Text, Versus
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


def answer(part: Part, noun: str = "model") -> Iterator[str]:
    if part.differing is None:
        yield "There are too few items for statistics, so these are only the means."
        return
    pairs, by = part.compared * (part.compared - 1) // 2, "By the human labels, " if part.judged else ""
    if pairs > 1:
        verb = "is" if part.differing == 1 else "are"
        yield f"{by}{part.differing:,} of the {pairs:,} pairs {verb} shown to differ."
    elif part.differing:
        yield f"{by}{part.contenders[0]} is better."
    else:
        yield f"{by}the two {noun}s are not shown to differ." if by else f"The two {noun}s are not shown to differ."
    if pairs > 1 and len(part.contenders) == 1:
        yield f"{part.contenders[0]} is the only {noun} that no other beats."
    elif pairs > 1:
        named = f": {listing(part.contenders)}" if len(part.contenders) <= 3 else ""
        yield f"{len(part.contenders):,} {noun}s contend for first place{named}."
    if part.omnibus:
        yield f"The test of {_omnibus(part.omnibus)}"
    if part.judge_alone:
        faults = vars(part.judge_alone)
        said = [way.format(count(faults[kind], "pair")) for kind, way in JUDGE_ALONE.items() if faults[kind]]
        yield f"The judge alone would have {listing(said) or 'given the same verdicts'}."


def _omnibus(omnibus: Omnibus) -> str:
    effect = "" if omnibus.effect_size is None else f" ({omnibus.effect_name} {omnibus.effect_size:z.2f})"
    evidence = p_text(omnibus.p_value, "p") if omnibus.p_value is not None else "no p-value"
    return f"{omnibus.tests} gives {evidence}{effect}."


def _model_table(part: Part, alpha: float, units: Units, noun: str) -> Table:
    models, judged = part.models, part.judged
    columns = {
        "rank": [str(m.rank) for m in models],
        noun: [m.model for m in models],
        "corrected" if judged else "score": [units.score(m.score) for m in models],
        **uncertainty_columns(models, units, alpha),
        "stability": [ABSENT if m.stability is None else f"{m.stability:.2f}" for m in models],
    }
    return Table.of(columns, wrapped=[noun])


def _pair_table(pairs: Sequence[ComparedPair], alpha: float, units: Units, judged: bool) -> Table:
    columns: dict[str, Sequence[Cell]] = {
        "pair": [Versus(p.a, p.b) for p in pairs],
        "gap": [units.gap(p.gap) for p in pairs],
        f"{percent(1 - alpha)} for all pairs": [units.interval(p.ci_low, p.ci_high) for p in pairs],
        "adjusted p": [p_text(p.p_adjusted, digits=2) for p in pairs],
        "effect": [ABSENT if p.effect_size is None or judged else f"{p.effect_size:z.2f}" for p in pairs],
        "differs": [ABSENT if p.differs is None else "yes" if p.differs else "no" for p in pairs],
        "judge alone": [f"{units.gap(p.raw_gap)} {p.judge_alone or ''}".strip() for p in pairs],
    }
    return Table.of(columns, wrapped=["pair", "judge alone"])


def details(part: Part, factor: Factor | None, pareto: Pareto | None, settings: CompareSettings, units: Units) -> Page:
    """What follows the first tables: each level of a second factor, the Pareto front and the methods."""
    page = _factor(factor, settings, units) if factor else []
    if pareto:
        page += _pareto(pareto, units, settings.alpha)
    return [*page, Heading("Methods"), Bullets(list(_methods(part, settings)))]


def _factor(factor: Factor, settings: CompareSettings, units: Units) -> Page:
    def headed(heading: str, part: Part, noun: str = "model") -> Page:
        return [Heading(heading), Lines(list(answer(part, noun))), *tables(part, settings, units, noun)]

    page: Page = [Lines([f"The test of {_omnibus(factor.interaction)}"] if factor.interaction else [])]
    for part in factor.within:
        page += headed(f"{factor.column} = {part.level}", part)
    return page + headed(f"{factor.column}, averaged over the models", factor.levels, "level")


def _pareto(pareto: Pareto, units: Units, alpha: float) -> Page:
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
