"""The call: the one thing that every command and page says of a pair."""

from collections.abc import Collection
from typing import Any, Literal

from auditor.model.kinds import ITEMS, Words
from auditor.options.criteria import LensName
from auditor.rankings.lenses import CLUSTER, RUNS, Lens

Call = Literal["real", "real_here", "narrow", "too_close", "too_few_items", "depends"]
# The calls by which one model beats the other.
BEATS: tuple[Call, ...] = ("real", "real_here", "narrow")
# The lenses that ask whether a real lead would carry over to other clusters or runs.
ELSEWHERE = (CLUSTER, RUNS)


def varies_under(pair: object, chosen: Collection[LensName] | None) -> tuple[Lens, ...]:
    """Those of `ELSEWHERE` that count for a pair and do not resolve it."""
    clusters = getattr(pair, "clusters", None) or CLUSTER.least_clusters
    return tuple(
        lens for lens in ELSEWHERE if getattr(pair, lens.keys.resolved) is False and lens.counts(chosen, clusters)
    )


def has_winner(pair: Any, alpha: float) -> bool:
    """A lead that depends on the items can still be significant at both ends, narrow at one and real at the other."""
    return bool(pair.call in BEATS or (pair.call == "depends" and pair.p_adjusted <= alpha))


def only_strength_depends(pair: Any, alpha: float) -> bool:
    return pair.call == "depends" and has_winner(pair, alpha)


def call_name(call: str, words: Words) -> str:
    """Of a call or a verdict."""
    return f"too few {words.items}" if call == "too_few_items" else call.replace("_", " ")


def call_words(call: Call, varies: Collection[Lens], noun: str, words: Words = ITEMS) -> str:
    """`noun` is what the clusters are called."""
    if call != "real_here":
        return "too close to call" if call == "too_close" else call_name(call, words)
    if CLUSTER not in varies:
        return "real for these runs"
    return f"real on these {noun} and runs" if RUNS in varies else f"real on these {noun}"
