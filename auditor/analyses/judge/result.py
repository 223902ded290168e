"""What `judge_alignment` and `label` return."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from auditor.analyses.labelling import Labelling
from auditor.analyses.provenance import closing, source_title
from auditor.model.kinds import WORDS, Kind
from auditor.model.source import Source
from auditor.output.charts import Chart, Interval, Intervals
from auditor.output.numbers import ABSENT, Units, interval_name, p_text
from auditor.output.page import Lines, Page, Table, warnings
from auditor.output.result import Result, Rows, TabularResult
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, quoted
from auditor_stats.base.records import Agreement, RandomnessCheck, RaterAgreement

MEASURES = {
    "kappa": "Cohen's kappa",
    "weighted_kappa": "weighted kappa",
    "agreement": "share of agreement",
    "icc": "ICC(2,1)",
    "pearson": "Pearson's r",
    "spearman": "Spearman's rho",
}
CHECKS = {"judge_scores": "the judge's scores", "item_order": "place in the table"}
PLAIN = Units(in_points=False)


@dataclass(frozen=True)
class AlignedModel:
    """`bias` is the mean of judge − human, and `agreement` the first of the report's measures."""

    model: str
    n: int
    n_labels: int
    agreement: float | None
    bias: float | None
    bias_low: float | None
    bias_high: float | None
    rho2: float | None
    effective_labels: float | None


@dataclass(frozen=True)
class AlignedPair:
    a: str
    b: str
    n: int
    n_labels: int
    rho2: float | None
    effective_labels: float | None


@dataclass(frozen=True)
class Alignment(TabularResult):
    """How well a judge follows the human labels."""

    source: Source
    alpha: float
    range: tuple[float, float] | None
    score_type: str
    n: int
    n_labels: int
    agreement: tuple[Agreement, ...]
    rho2: float | None
    effective_labels: float | None
    models: tuple[AlignedModel, ...]
    pairs: tuple[AlignedPair, ...]
    bias_varies_p_value: float | None
    randomness: tuple[RandomnessCheck, ...]
    looks_random: bool
    warnings: tuple[Notice, ...]
    raters: RaterAgreement | None = None
    labelling: Labelling | None = None

    @property
    def units(self) -> Units:
        return Units(in_points=self.range == (0, 1))

    def page(self) -> Page:
        size = f"{count(len(self.models), 'model')}, {self.n_labels:,} of {self.n:,} scores labelled"
        in_points = ", in points" if self.units.in_points else ""
        legend = f"Bias is the judge's score less the human's{in_points}. Worth is in labels alone."
        ending = closing(self.source, self.warnings, [legend], self.labelling)
        return [source_title(self.source, size), *self.findings(), *ending]

    def findings(self) -> Page:
        """The page without its title and its warnings, as a report includes it."""
        units, level = self.units, interval_name(self.alpha)
        models, measures, checks = self.models, self.agreement, self.randomness
        agreement = {
            "agreement": [MEASURES.get(m.name, m.name) for m in measures],
            "value": [PLAIN.score(m.value) for m in measures],
            level: [PLAIN.interval(m.ci_low, m.ci_high) for m in measures],
            "reads as": [m.wording or ABSENT for m in measures],
        }
        bias = {
            "model": [m.model for m in models],
            "labels": [f"{m.n_labels:,}" for m in models],
            "judge's bias": [units.gap(m.bias) for m in models],
            level: [units.interval(m.bias_low, m.bias_high) for m in models],
            "rho^2": [PLAIN.score(m.rho2) for m in models],
            "worth": [ABSENT if m.effective_labels is None else f"{m.effective_labels:,.0f}" for m in models],
        }
        randomness = {
            "labelled items compared by": [c.column or CHECKS[c.name] for c in checks],
            "p": [p_text(c.p_value, digits=2) for c in checks],
            "stand out": ["not tested" if c.p_value is None else "yes" if c.flagged else "no" for c in checks],
        }
        return [
            Lines(list(self._answer())),
            Table.of(agreement, wrapped=["agreement", "reads as"]),
            *([_rater_table(self.raters, level)] if self.raters else []),
            Table.of(bias, wrapped=["model"]),
            *([Table.of(randomness, wrapped=["labelled items compared by"])] if checks else []),
        ]

    def _answer(self) -> Iterator[str]:
        if self.rho2 is not None and self.effective_labels is not None:
            worth = f", so {self.n_labels:,} labels are worth about {self.effective_labels:,.0f}"
            follows = f"Within a model the judge follows the labels with rho^2 = {self.rho2:.2f}"
            yield f"{follows}{worth}." if self.n_labels < self.n else f"{follows}."
        if self.raters:
            yield _ceiling(self.raters)
        if (p := self.bias_varies_p_value) is not None:
            shown = (
                "differs" if p <= (self.labelling.level if self.labelling else self.alpha) else "is not shown to differ"
            )
            yield f"Its bias {shown} between models ({p_text(p, 'p', 2)})."
        if self.randomness:
            yield f"The labelled items {'look' if self.looks_random else 'do not look'} like a random choice."
        yield "No level of agreement makes tests on the raw scores safe: use `auditor compare` with the labels."

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        label = f"Judge less human{self.units.suffix}, {interval_name(self.alpha)}"
        biases = [Interval(model.bias, model.bias_low, model.bias_high) for model in self.models]
        return {"bias": Intervals(label, [model.model for model in self.models], biases, self.units, zero=True)}

    def csv_rows(self) -> Rows:
        return Rows(self.models, AlignedModel, self.warnings)


def _ceiling(raters: RaterAgreement) -> str:
    people, judge = raters.between[0], raters.with_judge[0]
    if people.value is None:
        return "The raters give every answer the same label, so their agreement cannot be measured."
    return (
        f"On {count(raters.n, 'answer')} the raters agree with each other by {MEASURES[people.name]} = "
        f"{people.value:z.2f}. That is the ceiling to hold the judge to"
        + ("." if judge.value is None else f", which agrees with one rater by {judge.value:z.2f}.")
    )


def _rater_table(raters: RaterAgreement, level: str) -> Table:
    rows = [
        [
            MEASURES[pair[0].name],
            *(x for m in pair for x in (PLAIN.score(m.value), PLAIN.interval(m.ci_low, m.ci_high))),
        ]
        for pair in zip(raters.between, raters.with_judge, strict=True)
    ]
    return Table(["with one rater", "another rater", level, "the judge", level], "wrrrr", rows)


@dataclass(frozen=True)
class Sheet(Result):
    """A label sheet that was written, as a `round` of the plan `rounds` if it has one, after the sheets `earlier`."""

    source: Source
    path: str
    items: int
    rows: int
    show: tuple[str, ...]
    seed: int
    warnings: tuple[Notice, ...]
    rounds: tuple[int, ...] = ()
    round: int | None = None
    earlier: tuple[str, ...] = ()
    holds: Kind = field(default="items", repr=False)

    def page(self) -> Page:
        sheets = " ".join(f"--labels {path}" for path in (*self.earlier, self.path))
        words = WORDS[self.holds]
        plan = f"{len(self.rounds)}, planned at {', '.join(map(str, self.rounds))} labelled {words.items}"
        drawn = count(self.items, f"random {words.item}")
        lines = [f"Wrote {self.path}: {count(self.rows, 'row')} in random order, for {drawn}."]
        if self.rounds:
            lines.append(f"It is round {self.round} of {plan}.")
        if self.show:
            lines.append(f"It shows {quoted(self.show)}, and neither {words.sheet_hides}.")
        lines.append(f"Fill in the column 'label' {words.sheet_takes}, and leave 'sheet_id' as it is.")
        if words.sheet_note:
            lines.append(words.sheet_note)
        lines.append(f"Then add {sheets} to {words.sheet_readers}.")
        return [Lines(lines), warnings(self.warnings)]
