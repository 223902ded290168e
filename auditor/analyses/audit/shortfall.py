"""How a gap falls short: the lenses that it fails, and how much it would need."""

from auditor.analyses.audit.records import PairResult, Settings
from auditor.output.numbers import ABSENT, rough_size
from auditor.rankings.lenses import FURTHER_LENSES, Lens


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
