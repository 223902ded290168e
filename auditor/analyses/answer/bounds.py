"""The words for a lead that the scores alone leave open: the correlation that it would take, and how likely that is."""

from auditor.model.correlation import CAUTIOUS, HIGH, HIGHEST, USUAL
from auditor.output.numbers import p_text

DEPENDS = "The scores alone cannot tell whether that is luck: it depends on which items each got right."
SHOWN = "The scores alone show that, however the items fell."
NOT_LUCK = "It is unlikely to be luck, but whether it is narrow or real depends on the items."


def likelihood(rho: float) -> str:
    """That two models correlate by at least this much."""
    limits = {"very likely": 0, "likely": CAUTIOUS, "possible": HIGH, "unlikely": HIGHEST}
    return next((words for words, most in limits.items() if rho <= most), "very unlikely")


def rho_text(rho: float) -> str:
    """Rounded up, so that it is enough."""
    return f"{-(-rho * 100 // 1) / 100:z.2f}"


def correlation_sentence(rho: float) -> str:
    if rho <= 0:
        return f"It is real unless their item scores correlate negatively, which is very unlikely. {USUAL}"
    return f"It is real if their item scores correlate by {rho_text(rho)} or more, which is {likelihood(rho)}. {USUAL}"


def p_bounds(low: float | None, high: float | None) -> str:
    most = p_text(high, digits=2)
    if p_text(low, digits=2) == most:
        return most
    return f"{p_text(low, digits=2)} to {most}" if low else most if most.startswith("<") else f"at most {most}"
