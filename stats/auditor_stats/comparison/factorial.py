"""Models crossed with a second factor, such as prompts, on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Floats
from auditor_stats.base.inputs import MIN_LABELS, as_labels, as_scores, names_for
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.problems import AnalysisError, Caution
from auditor_stats.base.records import Omnibus
from auditor_stats.comparison.omnibus import OMEGA, as_omnibus, omega_squared
from auditor_stats.comparison.one_factor import analyse
from auditor_stats.comparison.results import ComparisonColumns
from auditor_stats.comparison.study import Options, Study
from auditor_stats.ppi.effects import Sample, paired_means
from auditor_stats.small_samples.anova import about_item_means, box_f, centring, paired_effects

INTERACTION = "whether the gaps between the models' means are the same at every level"


@dataclass(frozen=True)
class FactorComparison:
    """`within` compares the models at each level, with one error rate for the pairs of all levels together.

    `models` compares them on each item's mean over the levels, and `levels` the levels on its mean over the
    models; each of those has an error rate of its own. `interaction` is None with too few items.
    """

    within: tuple[ComparisonColumns, ...]
    models: ComparisonColumns
    levels: ComparisonColumns
    interaction: Omnibus | None
    warnings: tuple[Caution, ...]


def compare_factors(
    scores: ArrayLike,
    human: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    level_names: Sequence[str] | None = None,
    **keywords: Any,
) -> FactorComparison:
    """Compare a complete models x levels x items table, which may have a last axis of runs.

    `human` is models x levels x items, and at least 15 items must be labelled for every model at every level.
    The other keywords are the fields of `Options`.
    """
    table = as_scores(scores, "scores", [3, 4])
    runs = table if table.ndim == 4 else table[..., None]
    models, levels, items, _ = runs.shape
    if min(models, levels) < 2:
        raise AnalysisError("A second factor needs at least two models and two levels. Compare on one factor instead.")
    names, level_names = names_for(names, models), names_for(level_names, levels, "level")
    labels = None if human is None else as_labels(human, runs[..., 0])
    options = Options(**keywords)
    cells = Study.of(
        table.reshape(models * levels, *table.shape[2:]),
        None if labels is None else labels.reshape(-1, items),
        [f"{name} at {level}" for name in names for level in level_names],
        replace(options, interval=None, test=None, correction=None),
    )
    if cells.human is not None and (~np.isnan(cells.human)).all(axis=0).sum() < MIN_LABELS:
        raise AnalysisError(f"Label at least {MIN_LABELS} of the same items for every model at every level.")

    def part(judged: Floats, labelled: Floats | None, called: Sequence[str], chosen: Options) -> ComparisonColumns:
        # Every part keeps the scale of the whole table, whatever its own scores look like.
        return analyse(Study.of(judged, labelled, called, chosen, cells.scale))

    def averaged(axis: int, called: Sequence[str]) -> ComparisonColumns:
        judged = cells.scores.reshape(models, levels, -1).mean(axis=axis)
        labelled = None if cells.human is None else cells.human.reshape(models, levels, -1).mean(axis=axis)
        # Means of 0/1 scores are no longer 0/1, so the choices that need those stay within the levels.
        interval = None if options.interval == "wilson" else options.interval
        chosen = replace(options, interval=interval, test=None if options.test == "mcnemar" else options.test)
        return part(judged, judged if cells.all_labelled else labelled, called, chosen)

    shared = replace(options, families=levels)
    within = tuple(part(table[:, i], None if labels is None else labels[:, i], names, shared) for i in range(levels))
    across, of_levels = averaged(1, names), averaged(0, level_names)
    interaction = _interaction(cells, models, levels) if cells.scores.shape[1] >= MIN_ITEMS else None
    # One warning of each kind. The last to be listed wins, which is the first level's.
    warnings = {caution.code: caution for result in (of_levels, across, *within[::-1]) for caution in result.warnings}
    if interaction and interaction.p_value is not None and interaction.p_value <= options.level:
        message = "The gaps between the models change with the level, so read them within each level."
        warnings["interaction"] = Caution("interaction", message)
    return FactorComparison(within, across, of_levels, interaction, tuple(warnings.values()))


def _interaction(cells: Study, models: int, levels: int) -> Omnibus:
    if cells.human is None:
        contrasts = about_item_means(about_item_means(cells.scores.reshape(models, levels, -1)), axis=1)
        name, effects = "rm-anova", paired_effects(contrasts.reshape(models * levels, -1))
    else:
        projection = np.asarray(np.kron(centring(models), centring(levels)), dtype=float)
        name = "ppi-rm-anova"
        effects = paired_means(Sample.of(cells.scores, cells.human), cells.corrector, projection).effects
    return as_omnibus(name, INTERACTION, box_f(effects), omega_squared(effects, cells.means.sd), OMEGA)
