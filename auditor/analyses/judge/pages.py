"""A judge's alignment, a plan of labels and a label sheet, for people."""

from collections.abc import Iterator

from auditor.analyses.context import closing, source_kind, warnings
from auditor.analyses.judge.results import Alignment, Sheet
from auditor.analyses.plan.result import LabelPlan
from auditor.output.numbers import ABSENT, Units, p_text, percent
from auditor.output.page import Heading, Lines, Page, Table
from auditor_adapters.support.names import count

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


def alignment_page(result: Alignment) -> Page:
    size = f"{count(len(result.models), 'model')}, {result.n_labels:,} of {result.n:,} scores labelled"
    in_points = ", in points" if alignment_units(result).in_points else ""
    legend = f"Bias is the judge's score less the human's{in_points}. Worth is in labels alone."
    return [
        Heading(f"{result.source.title or result.source.name}: {size}{source_kind(result.source)}"),
        *alignment_findings(result),
        *closing(result.source, result.warnings, [legend]),
    ]


def alignment_units(result: Alignment) -> Units:
    return Units(in_points=result.range == (0, 1))


def alignment_findings(result: Alignment) -> Page:
    units, level = alignment_units(result), f"{percent(1 - result.alpha)} interval"
    models, measures, checks = result.models, result.agreement, result.randomness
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
    page: Page = [
        Lines(list(_answer(result))),
        Table.of(agreement, wrapped=["agreement", "reads as"]),
        Table.of(bias, wrapped=["model"]),
    ]
    if checks:
        page.append(Table.of(randomness, wrapped=["labelled items compared by"]))
    return page


def _answer(result: Alignment) -> Iterator[str]:
    if result.rho2 is not None and result.effective_labels is not None:
        worth = f", so {result.n_labels:,} labels are worth about {result.effective_labels:,.0f}"
        follows = f"Within a model the judge follows the labels with rho^2 = {result.rho2:.2f}"
        yield f"{follows}{worth}." if result.n_labels < result.n else f"{follows}."
    if (p := result.bias_varies_p_value) is not None:
        shown = "differs" if p <= result.alpha else "is not shown to differ"
        yield f"Its bias {shown} between models ({p_text(p, 'p', 2)})."
    if result.randomness:
        yield f"The labelled items {'look' if result.looks_random else 'do not look'} like a random choice."
    yield "No level of agreement makes tests on the raw scores safe: use `auditor compare` with the labels."


def label_plan_page(plan: LabelPlan) -> Page:
    lines = [
        f"{plan.labels:,} random labels among {plan.n:,} judged items are worth at best {plan.effective_labels:,.0f} "
        f"labels alone, at rho^2 = {plan.rho2:g}.",
        f"Intervals are then {1 - plan.width_ratio:.0%} narrower than from the labels alone.",
        f"They can detect a gap of {plan.mde_sd:.2f} standard deviations, and {plan.labels_only_mde_sd:.2f} without "
        "the judge.",
    ]
    if plan.most_effective_labels is not None:
        lines.append(f"However many more items are judged, they are worth at most {plan.most_effective_labels:,.0f}.")
    method = (
        f"Method: two-sided alpha {plan.alpha:g}, power {percent(plan.target_power)}, the judge's best weight, no "
        "guard. For a pair, take rho^2 and the standard deviation of the differences."
    )
    return [Lines(lines), warnings(plan.warnings), Lines([method])]


def sheet_page(sheet: Sheet) -> Page:
    lines = [
        f"Wrote {sheet.path}: {count(sheet.rows, 'row')} in random order, for {count(sheet.items, 'random item')}.",
        "Fill in the column 'label' on the judge's scale, and leave 'sheet_id' as it is.",
        f"Then add --labels {sheet.path} to compare, alignment, audit or pair.",
    ]
    return [Lines(lines), warnings(sheet.warnings)]
