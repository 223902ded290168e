"""What `plan` returns, for the size of a benchmark or for a number of human labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from auditor.analyses.answer import bounds
from auditor.output.charts import Blank, Chart, Line
from auditor.output.numbers import Units, percent, q_text, size_text
from auditor.output.page import Lines, Page, Table, warnings
from auditor.output.result import Rows, TabularResult
from auditor.rankings.calls import Call
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count
from auditor_stats.base.least import MIN_ITEMS

POINTS = Units(in_points=True)


@dataclass(frozen=True)
class Plan(TabularResult):
    """The size that a benchmark needs. With `n`, also what that many items can do."""

    p_a: float
    p_b: float
    rho: float
    alpha: float
    target_power: float
    comparisons: int
    gap: float
    n_star: int | None
    connor_n_star: int | None
    shortcut_n: int | None
    unpaired_n: int | None
    shortcut_ratio: float | None
    lemma_ratio: float | None
    lemma_constant: float | None
    n: int | None
    mde: float | None
    q: float | None
    power: float | None
    # Where no correlation was given, `rho` is a typical one, and these hold for any.
    rho_assumed: bool = False
    n_star_low: int | None = None
    n_star_high: int | None = None
    call: Call | None = None
    p_low: float | None = None
    p_high: float | None = None
    rho_needed: float | None = None
    warnings: tuple[Notice, ...] = ()

    def page(self) -> Page:
        level = f"alpha {self.alpha:g}"
        if self.comparisons > 1:
            level += f" shared by {self.comparisons:,} comparisons"
        method = f"That is for a chance of {percent(self.target_power)} to find the gap, at {level}."
        return [
            Lines([*self._answer(), *self._next_step()]),
            warnings(self.warnings),
            Lines([f"{method} Other formulas: --details."]),
        ]

    def _next_step(self) -> Iterator[str]:
        if self.call == "depends":
            yield "Next: audit both models' scores on each item, which settles it with no new run if they were kept."
        elif self.n_star is None:
            yield "Next: give accuracies that differ by the smallest gap that matters to you."
        elif self.n is None:
            yield "Next: run both models on the same items, at least that many."
        elif self.n < self.n_star:
            yield f"Next: add {count(self.n_star - self.n, 'item')}, and run both models on them all."
        else:
            yield "You have enough. Next: run both models on the same items."

    def details(self) -> Page:
        page: Page = [Lines(list(self._answer()))]
        if self.n_star is not None:
            rows = [
                ("paired, N*", size_text(self.n_star), "use this: both models on the same items"),
                ("paired, Connor", size_text(self.connor_n_star), "the same, with a separate variance under the null"),
                ("unpaired", size_text(self.unpaired_n), "for each model, if each gets its own items"),
                ("shortcut", size_text(self.shortcut_n), "do not use: (1 - rho) K / h^2, with Cohen's h"),
            ]
            page += [Table(["method", "items", "note"], "lrw", rows), Lines([" ".join(self._shortcut())])]
        shared = f", shared by {self.comparisons:,} comparisons" if self.comparisons > 1 else ""
        method = (
            f"Method: two-sided alpha {self.alpha:g}{shared}, power {percent(self.target_power)}, independent items."
        )
        ratio = [f"q, the items there are over the items needed, is {q_text(self.q)}."] if self.q is not None else []
        return [*page, warnings(self.warnings), Lines([*ratio, method])]

    def _from_scores_alone(self) -> Iterator[str]:
        gap = POINTS.amount(abs(self.gap))
        yield f"{percent(self.p_a)} and {percent(self.p_b)} are {gap} apart on {count(self.n or 0, 'item')}."
        if self.call == "depends":
            yield bounds.NOT_LUCK if (self.p_high or 0) <= self.alpha / self.comparisons else bounds.DEPENDS
            yield from [] if self.rho_needed is None else [bounds.correlation_sentence(self.rho_needed)]
        else:
            called = {"real": "real: it is not luck", "narrow": "narrow: other items like these might not show it"}
            yield f"That is {called.get(self.call or '', 'too close to call')}. {bounds.SHOWN}"
        yield f"From the best case to the worst, p is {bounds.p_bounds(self.p_low, self.p_high)}."

    def _answer(self) -> Iterator[str]:
        if self.call:
            yield from self._from_scores_alone()
        if self.n_star is None:
            yield "The two accuracies are equal, and no number of items resolves a gap of zero."
        else:
            rho = f"an assumed correlation of {self.rho:.2g}" if self.rho_assumed else f"a correlation of {self.rho:g}"
            accuracies = f"{percent(self.p_a)} from {percent(self.p_b)}"
            yield f"You need {count(self.n_star, 'item')} to tell {accuracies}, at {rho}."
        if self.n_star_low and self.n_star_high:
            yield f"Whatever the correlation, it is from {self.n_star_low:,} to {self.n_star_high:,}."
        if self.n is not None and self.mde is not None:
            then = "At the assumed correlation, " if self.rho_assumed else ""
            yield f"{then}{self.n:,} items can detect a gap of about {POINTS.amount(self.mde, 2)}."
        if self.power is not None and self.n_star is not None:
            chance = "over 99%" if self.power > 0.99 else f"{self.power:.0%}"
            yield f"They find this gap of {POINTS.amount(abs(self.gap))} {chance} of the time."

    def _shortcut(self) -> Iterator[str]:
        yield (
            f"The shortcut gives {self.shortcut_ratio:.3f} of N*. K / h^2 counts the variance of one model's score, "
            "but a difference carries that of both, so for close models the shortcut is half of the need."
        )
        # The expansion holds for small gaps only.
        if self.lemma_ratio is not None and abs(self.lemma_ratio - (self.shortcut_ratio or 0)) < 0.02:
            yield (
                f"Kotawala's Lemma 1 puts it at 1/2 {'+' if self.lemma_ratio >= 0.5 else '-'} "
                f"{self.lemma_constant:.3g} x gap^2 = {self.lemma_ratio:.3f}."
            )

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        # These bring NumPy, which `import auditor` must not wait for.
        from auditor_stats.paired.planned_size import paired_variance
        from auditor_stats.paired.sample_size import achieved_power

        if self.n_star is None:
            return {"power": Blank("The two accuracies are equal, so there is no power to draw.")}
        variance, level = paired_variance(self.p_a, self.p_b, self.rho), self.alpha / self.comparisons
        sizes = (max(round(self.n_star * step / 20), MIN_ITEMS) for step in range(1, 51))
        powers = {n: achieved_power(self.gap, variance, n, level) for n in sizes}
        return {"power": Line("Power", f"Items (N* = {self.n_star:,})", powers, self.n_star)}

    def csv_rows(self) -> Rows:
        return Rows([self], Plan, self.warnings)


@dataclass(frozen=True)
class LabelPlan(TabularResult):
    """What a number of labels buys at best. Detectable gaps are in standard deviations of the human scores."""

    labels: int
    rho2: float
    n: int
    alpha: float
    target_power: float
    effective_labels: float
    width_ratio: float
    most_effective_labels: float | None
    mde_sd: float
    labels_only_mde_sd: float
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        lines = [
            f"{self.labels:,} random labels among {self.n:,} judged items are worth at best "
            f"{self.effective_labels:,.0f} labels alone, at rho^2 = {self.rho2:g}.",
            f"Intervals are then {1 - self.width_ratio:.0%} narrower than from the labels alone.",
            f"They can detect a gap of {self.mde_sd:.2f} standard deviations, and {self.labels_only_mde_sd:.2f} "
            "without the judge.",
        ]
        if self.most_effective_labels is not None:
            lines.append(
                f"However many more items are judged, they are worth at most {self.most_effective_labels:,.0f}."
            )
        method = (
            f"Method: two-sided alpha {self.alpha:g}, power {percent(self.target_power)}, the judge's best weight, no "
            "guard. For a pair, take rho^2 and the standard deviation of the differences."
        )
        return [Lines(lines), warnings(self.warnings), Lines([method])]

    def csv_rows(self) -> Rows:
        return Rows([self], LabelPlan, self.warnings)
