"""A pair's verdict in words and as a sign."""

from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import PairResult, Settings, Verdict
from auditor.rankings.lenses import FURTHER_LENSES, Lens

SIGNS: dict[Verdict, str] = {"resolved": "●", "fragile": "◐", "unresolved": "○", "too_few_items": "?"}
OVERALL_LENSES = "This allows for many pairs, but not for clusters or repeated looks."


def failed_lenses(pair: PairResult, settings: Settings) -> list[Lens]:
    """Those that make a gap fragile."""
    if pair.verdict != "fragile":
        return []
    counted = (lens for lens in FURTHER_LENSES if lens.counts(settings.lenses, pair.clusters or 0))
    return [lens for lens in counted if (found := lens.of(pair)) and not found.resolved]


def sign(pair: PairResult, settings: Settings) -> str:
    """A fragile gap has the signs of the lenses that it fails."""
    return "".join(lens.words.sign for lens in failed_lenses(pair, settings)) or SIGNS[pair.verdict]


def verdict_text(pair: PairResult, shown: Leaderboard, *, beside_badge: bool = False) -> str:
    """A badge names the verdict itself, which leaves room to say what reversed means."""
    holds = {
        pair.verdict.replace("_", " "): not beside_badge,
        "reversed: the lower rank leads" if beside_badge else "reversed": pair.reversed,
        "equivalent": pair.equivalent,
    }
    words = ", ".join(word for word, true in holds.items() if true)
    failed = ", ".join(lens.label(shown.benchmark.cluster_noun) for lens in failed_lenses(pair, shown.settings))
    return ": ".join(filter(None, (words, failed)))
