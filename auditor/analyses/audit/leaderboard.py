"""One ranking of an audit as it is shown. Its tables, sentences and charts are all made from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.audit.accounts.choice import Account, account_of
from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings
from auditor.analyses.audit.shortfall import failed_lenses
from auditor.output.numbers import ABSENT, Units
from auditor.rankings.calls import call_name, only_strength_depends, varies_under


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

    @property
    def account(self) -> Account:
        return account_of(self.benchmark)

    def lead(self, pair: PairResult) -> Lead:
        varies = varies_under(pair, self.settings.lenses)
        not_luck = only_strength_depends(pair, self.settings.alpha)
        needed = ABSENT if pair.call == "too_few_items" else self.account.needed_cell(pair, self.benchmark)
        return Lead(pair.rank_a, pair.rank_b, pair.gap, pair.call, varies, needed, not_luck)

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
