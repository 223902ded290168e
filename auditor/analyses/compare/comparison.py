"""Comparing a few models, on one factor or two, on one metric or two, with or without human labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.compare.calls import audit_of
from auditor.analyses.compare.parts import PartMaker
from auditor.analyses.compare.records import BAND_LEVELS, Band, CompareSettings, Factor, Pareto, ParetoModel, Part
from auditor.analyses.compare.result import Comparison
from auditor.analyses.labelling import Labelling
from auditor.analyses.sample import Sample
from auditor.errors import InputError
from auditor.loading.missing import common_items
from auditor.model.board import Board
from auditor.options.compare import CompareOptions
from auditor.options.read import ReadOptions
from auditor.rankings.far_from_published import far_on
from auditor.rankings.judged import unrandom_labels
from auditor.rankings.order import rank_order
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support import limits
from auditor_adapters.support.names import listing
from auditor_stats import comparison as stats
from auditor_stats.base.arrays import Floats
from auditor_stats.base.records import finite

# The share of all items that every model must have for the design to be paired without being asked.
NEARLY_COMPLETE = 0.9
# The statistics do not know the options' names.
HINTS = {
    "rating_scale": " Add --range LOW HIGH.",
    "assumed_range": " Those are --score-type and --range.",
    "rare_scores": " That is --no-guard.",
}


def compare_models(board: Board, reading: ReadOptions, choices: CompareOptions) -> Comparison:
    found = Sample.of(board)
    if len(found.items.models) < 2:
        raise InputError(
            f"{found.source.name} has one model, {found.items.models[0]!r}, and a comparison needs two or more. "
            "Add another model's scores, or check --model-column and --models."
        )
    if choices.pairs in (None, "all"):
        shown = len(found.items.models[: choices.top or None])
        held = replace(limits.HELD_PAIRS, fix="Lower --top, narrow it with --models, or use `audit`.")
        held.check((len(found.items.levels) + 1) * shown * (shown - 1) // 2, found.source.name)
    if not choices.unpaired:
        found = _complete(found)
    far = far_on(board.source.checks, [found.benchmark], found.items.models)
    maker = PartMaker(found.benchmark.name or None, found.benchmark.scoring.lower_is_better, choices, far, found.looks)
    factor, pareto, audit = None, None, audit_of(board, found, choices)
    if found.items.levels:
        main, factor, bands, said = _two_factors(found, maker, reading.columns["level"], audit)
    else:
        main, bands, said = _one_factor(found, maker, audit)
    if found.items.second is not None:
        pareto = _pareto(found, found.items.second, choices, reading.columns["second"])
    settings = CompareSettings(
        alpha=choices.alpha,
        range=found.benchmark.range,
        lower_is_better=found.benchmark.scoring.lower_is_better,
        paired=not choices.unpaired,
        guard=choices.guard,
        p_values=choices.p_values,
        seed=choices.seed,
        top=choices.top,
        pairs=choices.pairs,
    )
    notices = (Notice(code, message + HINTS.get(code, "")) for code, message in said)
    unrandom = unrandom_labels(*found.items.judged()) if found.benchmark.judged else []
    warnings = (*found.notices, *notices, *_against_ranks(main), *unrandom, *_not_allowed_for(found))
    parts = (main, *(factor.within if factor else ()))
    unsettled = sum(not pair.differs for part in parts for pair in part.pairs)
    return Comparison(
        **vars(main),
        source=found.source,
        settings=settings,
        factor=factor,
        pareto=pareto,
        warnings=warnings,
        bands=bands,
        far_from_published=maker.far,
        labelling=Labelling.of(board.rounds, choices.alpha, unsettled, notices=warnings),
    )


def _complete(found: Sample) -> Sample:
    """A paired comparison needs every model on every item. Without --missing it leaves out a few items, and no more."""
    absent, models = found.items.absent, found.items.models
    common, share = int((~absent.any(axis=(0, 1))).sum()), 1 - absent.mean(axis=2).max(axis=1)
    if not common or share.min() < NEARLY_COMPLETE:
        short = listing((f"{models[i]} has {share[i]:.0%}" for i in np.argsort(share) if share[i] < 1), 3)
        keep = f"To keep only the {common:,} that all have, add --missing common. " if common else ""
        raise InputError(
            f"{found.source.name}: of the {absent.shape[2]:,} items, {short}. {keep}"
            "If each model was given its own random items, add --unpaired."
        )
    items, said = common_items(found.items, found.source.name, asked=False)
    return replace(found, items=items, notices=(*found.notices, *said))


def _arguments(found: Sample, choices: CompareOptions, *, raw: bool = False) -> dict[str, Any]:
    """The raw judge gets the same rules, but for a score type or interval that only the labels may suit."""
    arguments = {
        "names": found.items.models,
        "score_range": found.benchmark.scoring.range,
        "lower_is_better": found.benchmark.scoring.lower_is_better,
        **{name: getattr(choices, name) for name in ("test", "correction", "alpha", "guard", "seed")},
        "other_alphas": tuple(round(1 - level, 9) for level in BAND_LEVELS),
    }
    if not raw:
        return arguments | {"score_type": choices.score_type, "interval": choices.interval, "looks": found.looks}
    return arguments | {"interval": None if choices.interval == "wilson" else choices.interval}


def _one_factor(
    found: Sample, maker: PartMaker, audit: Auditor | None
) -> tuple[Part, tuple[Band, ...], Sequence[tuple[str, str]]]:
    choices, scores = maker.choices, found.scores[:, 0]
    human = None if found.items.human is None else found.items.human[:, 0]
    result = stats.compare(scores, human, paired=not choices.unpaired, **_arguments(found, choices))
    raw = (
        None
        if human is None
        else stats.compare(scores, paired=not choices.unpaired, **_arguments(found, choices, raw=True))
    )
    names = found.items.models
    return maker.part(result, raw, names, audit=audit), maker.bands(result, raw, names), result.warnings


def _two_factors(
    found: Sample, maker: PartMaker, column: str, audit: Auditor | None
) -> tuple[Part, Factor, tuple[Band, ...], Sequence[tuple[str, str]]]:
    scores, levels = found.scores, found.items.levels
    result = stats.compare_factors(scores, found.items.human, level_names=levels, **_arguments(found, maker.choices))
    raw = None
    if found.items.human is not None:
        raw = stats.compare_factors(scores, level_names=levels, **_arguments(found, maker.choices, raw=True))
    within = (
        maker.part(result.within[i], raw.within[i] if raw else None, found.items.models, name)
        for i, name in enumerate(levels)
    )
    of_levels = maker.part(result.levels, raw.levels if raw else None, levels)
    factor = Factor(column, tuple(within), of_levels, maker.omnibus(result.interaction))
    main = result.models, raw.models if raw else None, found.items.models
    return maker.part(*main, audit=audit), factor, maker.bands(*main), result.warnings


def _pareto(found: Sample, second: Floats, choices: CompareOptions, column: str) -> Pareto:
    # A cost under 1 is no share, so the second metric has a range only if it is given or every value is 0 or 1.
    yes_or_no = np.isin(second, (0, 1)).all()
    front = stats.pareto_front(
        found.items.values[:, 0].astype(float),
        second[:, 0],
        lower_is_better=(found.benchmark.scoring.lower_is_better, choices.pareto_lower_is_better),
        score_ranges=(found.benchmark.scoring.range, choices.pareto_range),
        score_types=(choices.score_type, None if choices.pareto_range or yes_or_no else "unbounded"),
        names=found.items.models,
        alpha=choices.alpha,
        guard=choices.guard,
        seed=choices.seed,
    )
    scores, seconds = (metric.models.mean for metric in front.metrics)
    models = (
        ParetoModel(
            model=found.items.models[i],
            score=float(scores[i]),
            second=float(seconds[i]),
            on_front=bool(front.on_front[i]),
            front_share=finite(front.front_share[i]),
            standing=front.standing[i],
            dominated_by=tuple(found.items.models[j] for j in np.flatnonzero(front.dominates[:, i])),
        )
        for i in rank_order(scores, found.benchmark.scoring.lower_is_better)
    )
    return Pareto(column, choices.pareto_lower_is_better, tuple(models))


def _against_ranks(part: Part) -> Iterator[Notice]:
    for pair in part.pairs:
        if pair.reversed and pair.differs:
            yield Notice(
                "reversed",
                f"{pair.a} has the higher rank by its corrected mean, but {pair.b} is shown to be better. The gap "
                "sets their labels side by side, which is the more precise: go by it, and by the rank intervals.",
            )


def _not_allowed_for(found: Sample) -> Iterator[Notice]:
    if 1 < len(found.items.clusters) < len(found.items.ids):
        scoring = found.benchmark.scoring
        average = ", and averages over items where the board averages over them" if scoring.average == "macro" else ""
        yield Notice(
            "clusters_ignored",
            f"The items come in {scoring.cluster_noun}. The intervals here take them as independent{average}; "
            "`auditor audit` allows for that.",
        )
