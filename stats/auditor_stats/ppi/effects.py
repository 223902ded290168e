"""Corrected effects that share one weight: the estimates behind the tests on groups, ranks and whole tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.resamples import canonical_order
from auditor_stats.base.rounding import centred, snapped
from auditor_stats.ppi.guard import error_size, guard_variance, guarded_share
from auditor_stats.ppi.means import Corrector
from auditor_stats.ppi.weight import ENOUGH_UNLABELLED, tune
from auditor_stats.small_samples.anova import Effects, about_item_means, centring
from auditor_stats.small_samples.ranks import mid_cdf, mid_ranks, ranks_within_items


@dataclass(frozen=True)
class Sample:
    """One independent sample, with its items on the last axis: y, f and u."""

    y: Floats
    f: Floats
    u: Floats

    @classmethod
    def of(cls, judge: Floats, human: Floats) -> "Sample":
        """Split complete scores in a canonical order. An item is labelled when it is in every row."""
        order = canonical_order(judge, human)
        judge, human = judge[..., order], human[..., order]
        labelled = ~np.isnan(human).reshape(-1, human.shape[-1]).any(axis=0)
        return cls(human[..., labelled], judge[..., labelled], judge[..., ~labelled])

    @property
    def sides(self) -> tuple[Floats, Floats, Floats]:
        return self.y, self.f, self.u

    @property
    def judged(self) -> Floats:
        return np.concatenate([self.f, self.u], axis=-1)

    @property
    def human(self) -> Floats:
        return np.concatenate([self.y, np.full_like(self.u, np.nan)], axis=-1)

    @property
    def n_labels(self) -> int:
        return int(self.y.shape[-1])

    @property
    def n_unlabelled(self) -> int:
        return int(self.u.shape[-1])

    @property
    def unlabelled_noise(self) -> Floats:
        """The covariance of the mean of u. A few unlabelled items borrow their spread from all."""
        spread = _covariance(self.u if self.n_unlabelled >= ENOUGH_UNLABELLED else self.judged)
        return divide(spread, self.n_unlabelled, 0.0)

    @property
    def shift(self) -> Floats:
        return np.nan_to_num(centred(self.u).mean - centred(self.f).mean)


@dataclass(frozen=True)
class CorrectedEffects:
    effects: Effects
    weight: float


def paired_means(sample: Sample, corrector: Corrector, projection: Floats | None = None) -> CorrectedEffects:
    """Each model's mean less the average, on shared items; or the contrasts that `projection` picks from those."""
    projection = centring(len(sample.y)) if projection is None else projection
    contrasts = Sample(*(projection @ about_item_means(side) for side in sample.sides))
    # Half of h² for each model gives the gap of two models its usual guard.
    spread = max(np.trace(_covariance(side)) for side in (contrasts.y, contrasts.judged)) / np.trace(projection)
    size = error_size(corrector.scale, np.sqrt(2 * spread))
    coarse = corrector.scale.kind == "binary" or not centred(contrasts.y).deviations.any()
    return _correct(
        [contrasts], [size**2 / 2 * projection], centred(contrasts.y).mean, contrasts.shift, corrector, coarse
    )


def paired_ranks(sample: Sample, corrector: Corrector) -> CorrectedEffects:
    """Each model's mean rank within an item, less the average rank."""
    models, ranks = len(sample.y), Sample(*map(ranks_within_items, sample.sides))
    # One wrong 0/1 score moves a model by half of the ranks.
    guard = (models / 2) ** 2 / 2 * centring(models)
    return _correct([ranks], [guard], centred(ranks.y).mean, ranks.shift, corrector, coarse=True)


def independent_means(groups: Sequence[Sample], corrector: Corrector) -> CorrectedEffects:
    """Each group's mean less the average of the means."""
    rows = centring(len(groups))
    placed = [Sample(*(np.outer(row, side) for side in group.sides)) for row, group in zip(rows, groups, strict=True)]
    spreads = np.array([[centred(side).deviations.std(ddof=1) for side in (group.y, group.judged)] for group in groups])
    sizes = error_size(corrector.scale, spreads.max(axis=1))
    guards = [size**2 * np.outer(row, row) for size, row in zip(sizes, rows, strict=True)]
    labelled = centred(np.array([group.y.mean() for group in groups])).deviations
    shift = rows @ np.array([group.shift for group in groups])
    coarse = corrector.scale.kind == "binary" or not spreads[:, 0].all()
    return _correct(placed, guards, labelled, shift, corrector, coarse)


def independent_ranks(groups: Sequence[Sample], corrector: Corrector) -> CorrectedEffects:
    """For each group, the chance that its item beats an item of a random group, less ½. Ties count half."""
    count = len(groups)
    y, f, u = (_snapped_together(side) for side in zip(*(group.sides for group in groups), strict=True))
    judged = [np.concatenate(sides) for sides in zip(f, u, strict=True)]

    def influence(group: int, values: Floats, references: Sequence[Floats]) -> Floats:
        beaten = np.array([mid_cdf(reference, values) - 0.5 for reference in references]) / count
        beaten[group] -= beaten.sum(axis=0)
        return np.asarray(-beaten)

    def effects(side: Sequence[Floats]) -> Floats:
        return np.array([influence(group, side[group], side)[group].mean() for group in range(count)])

    placed = [
        Sample(influence(g, y[g], y), influence(g, f[g], judged), influence(g, u[g], judged)) for g in range(count)
    ]
    shift = effects(u) - effects(f) if all(map(len, u)) else np.zeros(count)
    guards = [np.outer(row, row) / 4 for row in centring(count)]
    return _correct(placed, guards, effects(y), shift, corrector, coarse=True)


def signed_ranks(gaps: Sample, corrector: Corrector) -> CorrectedEffects:
    """The chance that two paired differences sum to more than zero, less ½. Zeros are kept, and count half."""
    y, f, u = map(snapped, gaps.sides)
    placed = Sample(*(2 * mid_cdf(-side, side)[None] if len(side) else side[None] for side in (y, f, u)))
    shift = np.array([walsh_share(u) - walsh_share(f) if len(u) else 0.0])
    # The labels' variance is the exact one under random signs; scaling them keeps their correlation with the judge.
    n, spread = len(y), float(_covariance(placed.y)[0, 0])
    null_spread = n * (mid_ranks(np.abs(y))[y != 0] ** 2).sum() / (n * (n + 1)) ** 2
    stretched = placed.y * np.sqrt(null_spread / spread) if spread else placed.y
    tuned = _shared_weight([placed], corrector.seed)
    labelled = np.array([walsh_share(y)])
    corrected = _correct(
        [replace(placed, y=stretched)], [np.eye(1)], labelled, shift, corrector, coarse=True, tuned=tuned
    )
    if spread:
        return corrected
    # Constant labels cannot be stretched, so their variance is added instead.
    effects = replace(corrected.effects, parts=[corrected.effects.covariance + null_spread / n])
    return replace(corrected, effects=effects)


def walsh_share(gaps: Floats) -> float:
    """The share of the sums dᵢ + dⱼ, i ≤ j, that are positive, less ½."""
    n = len(gaps)
    return float(mid_ranks(np.abs(gaps)) @ np.sign(gaps)) / (n * (n + 1))


def _correct(
    samples: Sequence[Sample],
    guards: Sequence[Floats],
    labelled: Floats,
    shift: Floats,
    corrector: Corrector,
    coarse: bool,
    tuned: tuple[float, float] | None = None,
) -> CorrectedEffects:
    """Move the `labelled` effects by the judge's weighted `shift`.

    `samples` hold each item's influence on the effects, and `guards` each sample's h² as a covariance.
    """
    weight, weight_variance = tuned or _shared_weight(samples, corrector.seed)
    share = float(guarded_share(weight, coarse)) if corrector.guard else 0.0
    tuning_noise = np.outer(shift, shift) * weight_variance / len(samples)
    parts = [
        _covariance(sample.y - weight * sample.f) / sample.n_labels
        + weight**2 * sample.unlabelled_noise
        + (guard_variance(share * guard, sample.n_labels) if sample.n_unlabelled else 0.0)
        + tuning_noise
        for sample, guard in zip(samples, guards, strict=True)
    ]
    return CorrectedEffects(
        Effects(labelled + weight * shift, parts, [sample.n_labels - 1 for sample in samples]), weight
    )


def _shared_weight(samples: Sequence[Sample], seed: int) -> tuple[float, float]:
    """Tune on the samples together, each about its own means."""
    if not all(sample.n_unlabelled for sample in samples):
        return 0.0, 0.0
    y = np.hstack([centred(sample.y).deviations for sample in samples])
    f = np.hstack([centred(sample.f).deviations for sample in samples])
    unlabelled = sum(sample.n_unlabelled for sample in samples)
    noise = sum(np.trace(sample.unlabelled_noise) * (sample.n_unlabelled / unlabelled) ** 2 for sample in samples)
    # These keys do not depend on the order of the groups.
    order = np.lexsort([snapped(key.sum(axis=0)) for key in (f * f, y * f, y * y)])
    weight, variance = tune(y[None, :, order], f[None, :, order], np.array([noise]), seed)
    return float(weight[0]), float(variance[0])


def _covariance(rows: Floats) -> Floats:
    deviations = centred(rows).deviations
    return np.asarray(deviations @ deviations.T / (rows.shape[-1] - 1))


def _snapped_together(groups: Sequence[Floats]) -> list[Floats]:
    return np.split(snapped(np.concatenate(groups)), np.cumsum([len(group) for group in groups])[:-1])
