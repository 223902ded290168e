"""A plan for people."""

from collections.abc import Iterator

from auditor.analyses.plan.result import Plan
from auditor.output.numbers import Units, percent, q_text, size_text
from auditor.output.page import Lines, Page, Table
from auditor_adapters.support.names import count

POINTS = Units(in_points=True)


def plan_page(plan: Plan) -> Page:
    page: Page = [Lines(list(_answer(plan)))]
    if plan.n_star is not None:
        rows = [
            ("paired, N*", size_text(plan.n_star), "use this: both models on the same items"),
            ("paired, Connor", size_text(plan.connor_n_star), "the same, with a separate variance under the null"),
            ("unpaired", size_text(plan.unpaired_n), "for each model, if each gets its own items"),
            ("shortcut", size_text(plan.shortcut_n), "do not use: (1 - rho) K / h^2, with Cohen's h"),
        ]
        page += [Table(["method", "items", "note"], "lrw", rows), Lines([" ".join(_shortcut(plan))])]
    shared = f", shared by {plan.comparisons:,} comparisons" if plan.comparisons > 1 else ""
    method = f"Method: two-sided alpha {plan.alpha:g}{shared}, power {percent(plan.target_power)}, independent items."
    return [*page, Lines([method])]


def _answer(plan: Plan) -> Iterator[str]:
    if plan.n_star is None:
        yield "The two accuracies are equal, and no number of items resolves a gap of zero."
    else:
        accuracies = f"{percent(plan.p_a)} from {percent(plan.p_b)}"
        yield f"You need {count(plan.n_star, 'item')} to tell {accuracies}, at a correlation of {plan.rho:g}."
    if plan.n is not None and plan.mde is not None:
        yield f"{plan.n:,} items can detect a gap of about {POINTS.amount(plan.mde, 2)}."
    if plan.power is not None and plan.n_star is not None:
        chance = "over 99%" if plan.power > 0.99 else f"{plan.power:.0%}"
        yield f"They find this gap of {POINTS.amount(abs(plan.gap))} {chance} of the time (q = {q_text(plan.q)})."


def _shortcut(plan: Plan) -> Iterator[str]:
    yield (
        f"The shortcut gives {plan.shortcut_ratio:.3f} of N*. K / h^2 counts the variance of one model's score, "
        "but a difference carries that of both, so for close models the shortcut is half of the need."
    )
    # The expansion holds for small gaps only.
    if plan.lemma_ratio is not None and abs(plan.lemma_ratio - (plan.shortcut_ratio or 0)) < 0.02:
        yield (
            f"Kotawala's Lemma 1 puts it at 1/2 {'+' if plan.lemma_ratio >= 0.5 else '-'} "
            f"{plan.lemma_constant:.3g} x gap^2 = {plan.lemma_ratio:.3f}."
        )
