"""One ranking of an audit as it is shown. Its tables, sentences and charts are all made from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.audit import bounded
from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings
from auditor.output.numbers import ABSENT, Units, rough_size
from auditor.rankings.calls import call_name, only_strength_depends, varies_under
from auditor.rankings.lenses import FURTHER_LENSES, Lens


@dataclass(frozen=True)
class Leaderboard:
    """Names carry the marks that `footnotes` explain."""

    benchmark: BenchmarkResult
    models: Sequence[ModelResult]
    pairs: Sequence[PairResult]
    settings: Settings
    footnotes: Sequence[str]
    every_model: Sequence[ModelResult]

    @cached_property
    def standing(self) -> Standing:
        benchmark = self.benchmark
        return Standing(
            benchmark.benchmark,
            self.models,
            self.every_model,
            list(map(self.lead, self.pairs)),
            benchmark.summary.best_set,
            benchmark.plain_units,
            benchmark.family_size,
            noun=benchmark.cluster_noun if benchmark.clusters > 1 else None,
            rescaled=[model.displayed_score for model in self.models],
            neighbours=all(pair.rank_b == pair.rank_a + 1 for pair in self.pairs),
            words=benchmark.words,
        )

    def lead(self, pair: PairResult) -> Lead:
        varies = varies_under(pair, self.settings.lenses)
        not_luck = only_strength_depends(pair, self.settings.alpha)
        return Lead(pair.rank_a, pair.rank_b, pair.gap, pair.call, varies, self._needed(pair), not_luck)

    def _needed(self, pair: PairResult) -> str:
        """A narrow lead gives what would make it real. One that may be a tie needs more than there are, if any do."""
        if pair.call == "too_few_items":
            return ABSENT
        if self.benchmark.words.bounded:
            return bounded.needed_cell(pair)
        if pair.n_labels is not None:
            if pair.call not in ("real", "real_here") or pair.labels_needed is None:
                return f"> {pair.n_labels:,}"
            return rough_size(pair.labels_needed, pair.n_labels)
        needed = pair.fixed_n_star if pair.multiplicity_resolved else pair.multiplicity_n_star
        if pair.call == "too_close" or needed is None or (pair.call == "narrow" and needed <= pair.n):
            return f"> {self.benchmark.items if needed is None or needed > self.benchmark.items else pair.n:,}"
        return rough_size(needed, pair.n)

    @cached_property
    def units(self) -> Units:
        return self.benchmark.units

    def verdict_text(self, pair: PairResult) -> str:
        holds = {
            call_name(pair.verdict, self.benchmark.words): True,
            "reversed": pair.reversed,
            "equivalent": pair.equivalent,
        }
        words = ", ".join(word for word, true in holds.items() if true)
        failed = ", ".join(lens.label(self.benchmark.cluster_noun) for lens in failed_lenses(pair, self.settings))
        return ": ".join(filter(None, (words, failed)))


def failed_lenses(pair: PairResult, settings: Settings) -> list[Lens]:
    """Those that make a gap fragile."""
    if pair.verdict != "fragile":
        return []
    counted = (lens for lens in FURTHER_LENSES if lens.counts(settings.lenses, pair.clusters or 0))
    return [lens for lens in counted if (found := lens.of(pair)) and not found.resolved]


def may_be_tie(pair: PairResult, settings: Settings) -> bool:
    """Then the items that it needs have no upper limit, and a number would mislead."""
    return not pair.fixed_resolved and (pair.p_value is None or pair.p_value > (settings.round_level or settings.alpha))


def needed_text(pair: PairResult, needed: int | None, settings: Settings) -> str:
    if not pair.n:
        return ABSENT
    return f"> {pair.n:,}" if needed is None or may_be_tie(pair, settings) else rough_size(needed, pair.n)
