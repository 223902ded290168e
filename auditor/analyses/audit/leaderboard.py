"""One ranking of an audit as it is shown. Its tables, sentences and charts are all made from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings, Verdict
from auditor.output.numbers import Units
from auditor.rankings.lenses import FURTHER_LENSES, Lens

SIGNS: dict[Verdict, str] = {"resolved": "●", "fragile": "◐", "unresolved": "○", "too_few_items": "?"}


@dataclass(frozen=True)
class Leaderboard:
    """Names carry the marks that `footnotes` explain."""

    benchmark: BenchmarkResult
    models: Sequence[ModelResult]
    pairs: Sequence[PairResult]
    settings: Settings
    footnotes: Sequence[str]

    @cached_property
    def units(self) -> Units:
        return self.benchmark.units

    def sign(self, pair: PairResult) -> str:
        """A verdict as a sign. A fragile gap has those of the lenses that it fails."""
        return "".join(lens.words.sign for lens in failed_lenses(pair, self.settings)) or SIGNS[pair.verdict]

    def verdict_text(self, pair: PairResult, *, beside_badge: bool = False) -> str:
        """A badge names the verdict itself, which leaves room to say what reversed means."""
        holds = {
            pair.verdict.replace("_", " "): not beside_badge,
            "reversed: the lower rank leads" if beside_badge else "reversed": pair.reversed,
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
