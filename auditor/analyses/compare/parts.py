"""One comparison's arrays as a result: in the order of the ranks, with the raw judge beside the corrected figures."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.compare.calls import call_columns, could_be_best
from auditor.analyses.compare.records import BAND_LEVELS, Band, ComparedModel, ComparedPair, JudgeCounts, Part
from auditor.options.compare import CompareOptions
from auditor.output.columns import Columns, rows_of
from auditor.rankings.families import best_on_other_runs
from auditor.rankings.far_from_published import flags
from auditor.rankings.order import rank_order, shared_ranks, shown_pairs, tiers
from auditor_adapters.core.provenance import Check
from auditor_stats.base.arrays import Ints
from auditor_stats.base.records import Omnibus
from auditor_stats.comparison import ComparisonColumns
from auditor_stats.paired.tally import pair_position
from auditor_stats.sequential.spending import Looks


@dataclass(frozen=True)
class PartMaker:
    benchmark: str | None
    lower_is_better: bool
    choices: CompareOptions
    far: tuple[Check, ...] = ()
    looks: Looks | None = None

    def part(
        self,
        found: ComparisonColumns,
        raw: ComparisonColumns | None,
        names: tuple[str, ...],
        level: str | None = None,
        audit: Auditor | None = None,
    ) -> Part:
        """`audit` is that of the same scores."""
        order = rank_order(found.models.mean, self.lower_is_better)
        shown = order[: self.choices.top or None]
        a, b = shown_pairs(shown, self.choices.pairs or "all")
        called, ranks = np.array(names, dtype=object), np.argsort(order) + 1
        models = {"model": called} | self._models(found) | {"n_labels": found.models.n_labels}
        pairs = {"a": called[a], "b": called[b], "rank_a": ranks[a], "rank_b": ranks[b]} | self._pairs(found, a, b)
        far = models["far_from_published"] = flags(self.far, names)
        pairs |= {"a_far_from_published": far[a], "b_far_from_published": far[b]}
        pairs |= call_columns(pairs, len(names), self.choices.alpha, audit)
        models["tier"] = tiers(order, found.models.rank_low, found.models.rank_high)
        models["shared_rank"] = shared_ranks(found.models.mean, self.lower_is_better)
        ranking = audit and audit.rankings[0]
        if ranking:
            models["run_scores"] = ranking.model_columns(self.choices.alpha)["run_scores"]
        counts = None
        if raw is not None:
            models |= _of_raw_judge(self._models(raw), ComparedModel)
            pairs |= _of_raw_judge(self._pairs(raw, a, b), ComparedPair)
            pairs["judge_alone"] = self._judge_alone(found, raw, a, b)
            every = self._judge_alone(found, raw, *shown_pairs(order, "all")).tolist()
            counts = JudgeCounts(*(every.count(way.name) for way in fields(JudgeCounts)))
        tested, constant = found.methods.test is not None, {"benchmark": self.benchmark, "level": level}
        every_model = tuple(rows_of(ComparedModel, {name: column[order] for name, column in models.items()}, constant))
        best = could_be_best(found, -1 if self.lower_is_better else 1, self.choices, self.looks)
        if ranking and any(model.run_scores for model in every_model):
            best |= best_on_other_runs(ranking, self.choices.alpha)
        return Part(
            level=level,
            compared=len(names),
            differing=int(found.pairs.differs.sum()) if tested else None,
            contenders=tuple(names[i] for i in order if found.models.rank_low[i] == 1),
            judge_alone=counts,
            methods=found.methods,
            models=every_model[: len(shown)],
            pairs=tuple(rows_of(ComparedPair, pairs, constant | {"effect_name": found.pairs.effect_name})),
            omnibus=self.omnibus(found.omnibus),
            best_set=tuple(names[i] for i in order if best[i]),
            every_model=every_model,
            cluster_noun=ranking.cluster_noun if ranking and len(ranking.clusters) > 1 else None,
        )

    def bands(
        self, found: ComparisonColumns, raw: ComparisonColumns | None, names: tuple[str, ...]
    ) -> tuple[Band, ...]:
        """Of the models and pairs that are shown. The comparisons' other alphas are those of `BAND_LEVELS`."""
        shown = rank_order(found.models.mean, self.lower_is_better)[: self.choices.top or None]
        a, b = shown_pairs(shown, self.choices.pairs or "all")
        called, bands = np.array(names, dtype=object), []
        for at, level in enumerate(BAND_LEVELS if found.at_other_alphas else ()):
            for side in filter(None, (found, raw)):
                models, pairs = side.at_other_alphas[at].models, self._pairs(side.at_other_alphas[at], a, b)
                scores = {"model": called, "estimate": models.mean, "low": models.ci_low, "high": models.ci_high}
                gaps = {"estimate": pairs["gap"], "low": pairs["ci_low"], "high": pairs["ci_high"]}
                constant = {"benchmark": self.benchmark, "raw": side is raw, "level": level}
                bands += rows_of(Band, {name: column[shown] for name, column in scores.items()}, constant)
                bands += rows_of(Band, {"model": called[a], "other": called[b]} | gaps, constant)
        return tuple(bands)

    def omnibus(self, found: Omnibus | None) -> Omnibus | None:
        return found if self.choices.p_values else None

    def _models(self, found: ComparisonColumns) -> Columns:
        models = found.models
        same = ("n", "ci_low", "ci_high", "rank_low", "rank_high", "run_variance", "stability")
        ranks = np.argsort(rank_order(models.mean, self.lower_is_better)) + 1
        return {"score": models.mean, "rank": ranks} | {name: getattr(models, name) for name in same}

    def _pairs(self, found: ComparisonColumns, a: Ints, b: Ints) -> Columns:
        """The figures of a's lead over b, where the statistics have the first row less the second."""
        pairs, at = found.pairs, pair_position(a, b, len(found.models.mean))
        sign = np.where((a < b) != self.lower_is_better, 1, -1)
        ends = sign * pairs.ci_low[at], sign * pairs.ci_high[at]
        same = ["n", "n_labels", "se"]
        if self.choices.p_values:
            same += ["p_value", "p_adjusted"]
        return {name: getattr(pairs, name)[at] for name in same} | {
            "gap": sign * pairs.gap[at],
            "reversed": sign * pairs.gap[at] < 0,
            "effect_size": sign * pairs.effect_size[at],
            "ci_low": np.minimum(*ends),
            "ci_high": np.maximum(*ends),
            "differs": np.where(found.methods.test is None, np.nan, pairs.differs[at]),
        }

    def _judge_alone(self, corrected: ComparisonColumns, raw: ComparisonColumns, a: Ints, b: Ints) -> NDArray[Any]:
        """A finding that the labels fail to confirm is not yet one that they contradict: they may be too few."""
        ours, judges = self._pairs(corrected, a, b), self._pairs(raw, a, b)
        found, claimed = ours["differs"] == 1, judges["differs"] == 1
        one_scale = all(warning.code != "other_scale" for warning in corrected.warnings)
        ruled_out = ((judges["gap"] < ours["ci_low"]) | (judges["gap"] > ours["ci_high"])) & one_scale
        cases = {
            "reversed": found & (judges["gap"] * ours["gap"] < 0),
            "missed": found & ~claimed,
            "overstated": claimed & ~found & ruled_out,
            "unconfirmed": claimed & ~found,
        }
        return np.select(list(cases.values()), list(cases), np.array(None))


def _of_raw_judge(columns: Columns, row_type: type) -> Columns:
    """The columns that a row also holds for the judge alone, under their names there."""
    held = {field.name for field in fields(row_type)}
    return {f"raw_{name}": column for name, column in columns.items() if f"raw_{name}" in held}
