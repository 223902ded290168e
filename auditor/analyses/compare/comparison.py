"""Comparing a few models, on one factor or two, on one metric or two, with or without human labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from auditor.analyses.compare.parts import PartMaker
from auditor.analyses.compare.records import BAND_LEVELS, Band, CompareSettings, Factor, Pareto, ParetoModel, Part
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.agreement import label_cautions
from auditor.errors import InputError
from auditor.loading.observations import Observations, completed, observe
from auditor.options.compare import CompareOptions
from auditor.options.read import ReadOptions
from auditor.output.columns import finite
from auditor.rankings.far_from_published import far_on
from auditor.rankings.order import rank_order
from auditor_adapters.core.provenance import Check, Notice
from auditor_stats import comparison as stats
from auditor_stats.base.arrays import Floats

# The statistics do not know the options' names.
HINTS = {
    "rating_scale": " Add --range LOW HIGH.",
    "assumed_range": " Those are --score-type and --range.",
    "rare_scores": " That is --no-guard.",
}


def compare_models(target: Any, reading: ReadOptions, choices: CompareOptions) -> Comparison:
    found = observe(target, reading)
    if len(found.models) < 2:
        raise InputError(
            f"{found.source.name} has one model, {found.models[0]!r}, and a comparison needs two or more. "
            "Add another model's scores, or check --model-column and --models."
        )
    if choices.paired:
        found = completed(found, choices.missing)
    maker = PartMaker(found.benchmark, found.scoring.lower_is_better, choices, _far(found))
    factor, pareto = None, None
    if found.levels:
        main, factor, said = _two_factors(found, maker, reading.columns["level"])
    else:
        main, said = _one_factor(found, maker)
    if found.second is not None:
        pareto = _pareto(found, found.second, choices, reading.columns["second"])
    settings = CompareSettings(
        alpha=choices.alpha,
        range=found.range,
        lower_is_better=found.scoring.lower_is_better,
        paired=choices.paired,
        guard=choices.guard,
        p_values=choices.p_values,
        seed=choices.seed,
        top=choices.top,
        pairs=choices.pairs,
    )
    notices = (Notice(code, message + HINTS.get(code, "")) for code, message in said)
    warnings = (*found.notices, *notices, *_against_ranks(main), *label_cautions(found), *_not_allowed_for(found))
    return Comparison(
        **vars(main),
        source=found.source,
        settings=settings,
        factor=factor,
        pareto=pareto,
        warnings=warnings,
        bands=tuple(_bands(found, maker)) if main.differing is not None else (),
        far_from_published=maker.far,
    )


def _far(found: Observations) -> tuple[Check, ...]:
    clusters = {str(name).removeprefix("cluster ") for name in np.unique(found.facts.get("cluster", []))}
    far = far_on(found.source.checks, found.benchmark or "", found.scoring, clusters)
    return tuple(check for check in far if check.model in found.models)


def _arguments(found: Observations, choices: CompareOptions, *, raw: bool = False) -> dict[str, Any]:
    """The raw judge gets the same rules, but for a score type or interval that only the labels may suit."""
    arguments = {
        "names": found.models,
        "score_range": found.scoring.range,
        "lower_is_better": found.scoring.lower_is_better,
        **{name: getattr(choices, name) for name in ("test", "correction", "alpha", "guard", "seed")},
    }
    if not raw:
        return arguments | {"score_type": choices.score_type, "interval": choices.interval}
    return arguments | {"interval": None if choices.interval == "wilson" else choices.interval}


def _without_single_run(scores: Floats) -> Floats:
    return scores[..., 0] if scores.shape[-1] == 1 else scores


def _one_factor(found: Observations, maker: PartMaker) -> tuple[Part, Sequence[tuple[str, str]]]:
    choices, scores = maker.choices, _without_single_run(found.scores[:, 0])
    human = None if found.human is None else found.human[:, 0]
    result = stats.compare(scores, human, paired=choices.paired, **_arguments(found, choices))
    raw = (
        None if human is None else stats.compare(scores, paired=choices.paired, **_arguments(found, choices, raw=True))
    )
    return maker.part(result, raw, found.models), result.warnings


def _two_factors(found: Observations, maker: PartMaker, column: str) -> tuple[Part, Factor, Sequence[tuple[str, str]]]:
    scores, levels = _without_single_run(found.scores), found.levels
    result = stats.compare_factors(scores, found.human, level_names=levels, **_arguments(found, maker.choices))
    raw = None
    if found.human is not None:
        raw = stats.compare_factors(scores, level_names=levels, **_arguments(found, maker.choices, raw=True))
    within = (
        maker.part(result.within[i], raw.within[i] if raw else None, found.models, name)
        for i, name in enumerate(levels)
    )
    of_levels = maker.part(result.levels, raw.levels if raw else None, levels)
    factor = Factor(column, tuple(within), of_levels, maker.omnibus(result.interaction))
    return maker.part(result.models, raw.models if raw else None, found.models), factor, result.warnings


def _pareto(found: Observations, second: Floats, choices: CompareOptions, column: str) -> Pareto:
    # A cost under 1 is no share, so the second metric has a range only if it is given or every value is 0 or 1.
    yes_or_no = np.isin(second, (0, 1)).all()
    front = stats.pareto_front(
        found.means[:, 0],
        second[:, 0],
        lower_is_better=(found.scoring.lower_is_better, choices.pareto_lower_is_better),
        score_ranges=(found.scoring.range, choices.pareto_range),
        score_types=(choices.score_type, None if choices.pareto_range or yes_or_no else "unbounded"),
        names=found.models,
        alpha=choices.alpha,
        guard=choices.guard,
        seed=choices.seed,
    )
    scores, seconds = (metric.models.mean for metric in front.metrics)
    models = (
        ParetoModel(
            model=found.models[i],
            score=float(scores[i]),
            second=float(seconds[i]),
            on_front=bool(front.on_front[i]),
            front_share=finite(front.front_share[i]),
            standing=front.standing[i],
            dominated_by=tuple(found.models[j] for j in np.flatnonzero(front.dominates[:, i])),
        )
        for i in rank_order(scores, found.scoring.lower_is_better)
    )
    return Pareto(column, choices.pareto_lower_is_better, tuple(models))


def _bands(found: Observations, maker: PartMaker) -> Iterator[Band]:
    sides = [False] if found.human is None else [False, True]
    for level in BAND_LEVELS:
        at_level = replace(maker, choices=replace(maker.choices, alpha=round(1 - level, 9)))
        part = _two_factors(found, at_level, "")[0] if found.levels else _one_factor(found, at_level)[0]
        for raw in sides:
            prefix = "raw_" if raw else ""
            for model in part.models:
                figures = (getattr(model, prefix + name) for name in ("score", "ci_low", "ci_high"))
                yield Band.of(found.benchmark, model.model, None, raw, level, *figures)
            for pair in part.pairs:
                figures = (getattr(pair, prefix + name) for name in ("gap", "ci_low", "ci_high"))
                yield Band.of(found.benchmark, pair.a, pair.b, raw, level, *figures)


def _against_ranks(part: Part) -> Iterator[Notice]:
    for pair in part.pairs:
        if pair.reversed and pair.differs:
            yield Notice(
                "reversed",
                f"{pair.a} has the higher rank by its corrected mean, but {pair.b} is shown to be better. The gap "
                "sets their labels side by side, which is the more precise: go by it, and by the rank intervals.",
            )


def _not_allowed_for(found: Observations) -> Iterator[Notice]:
    clusters = found.facts.get("cluster")
    if clusters is not None and 1 < len(set(clusters.flat) - {""}) < clusters.shape[1]:
        macro = found.scoring.average == "macro"
        average = ", and averages over items where the board averages over them" if macro else ""
        yield Notice(
            "clusters_ignored",
            f"The items come in {found.scoring.cluster_noun}. This comparison takes them as independent{average}; "
            "`auditor audit` allows for that.",
        )
