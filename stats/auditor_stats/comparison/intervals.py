"""Which interval each mean and each gap gets, and why."""

from auditor_stats.base.records import Method
from auditor_stats.comparison.study import Options, Study
from auditor_stats.paired.intervals import Interval
from auditor_stats.small_samples import intervals as small
from auditor_stats.small_samples.pivots import Pivot

CHOSEN = "You chose this method."


def uses_wilson(study: Study) -> bool:
    proportions = study.zero_or_one or (study.human is not None and study.scale.kind == "binary")
    return proportions and study.options.interval in (None, "wilson")


def mean_intervals(study: Study, options: Options) -> tuple[Method, Interval]:
    means, bounds = study.means, study.scale.bounds
    prefix = "" if study.human is None else "ppi-"
    if options.interval == "t":
        return Method(f"{prefix}t", CHOSEN), small.student_pivot(means, bounds).interval(options.level)
    if options.interval in ("logit-t", "nig"):
        return Method(f"{prefix}logit-t", CHOSEN), small.logit_mean_pivot(means, bounds).interval(options.level)
    if uses_wilson(study):
        reason = "Wilson's interval suits proportions, and keeps a width at 0 and 1."
        return Method(f"{prefix}wilson", reason), small.effective_wilson(means, options.level)
    if study.human is not None:
        reason = _reason(study, "A corrected mean has Student's law", "skew and for scores that the labels missed")
        return Method("ppi-t", reason), study.corrector.mean_interval(means, options.level)
    if study.scale.kind == "unbounded":
        method = Method("t", _reason(study, "The scores have no bounds", "skew"))
        pivot = small.student_pivot(means, bounds)
    else:
        method = Method("logit-t", _reason(study, "The logit keeps it within the range", "scores that were missed"))
        pivot = small.logit_mean_pivot(means, bounds)
    if options.guard and study.scale.kind == "unbounded":
        pivot = small.allow_for_skew(pivot, means.third)
    return method, (small.allow_for_unseen_scores(pivot) if options.guard else pivot).interval(options.level)


def gap_pivot(study: Study) -> tuple[Method, Pivot]:
    """An interval that the user chose, or that belongs to a chosen t-test, keeps its textbook form."""
    options = study.options
    chosen = options.interval or ("t" if options.test == "t" else None)
    if chosen == "wilson":
        chosen = None
    return _paired(study, chosen) if options.paired else _unpaired(study, chosen)


def _paired(study: Study, chosen: str | None) -> tuple[Method, Pivot]:
    gaps, scale, (a, b) = study.paired_gaps, study.scale, study.pairs
    first, second = study.means.take(a), study.means.take(b)
    if chosen:
        build = {"t": small.student_pivot, "logit-t": small.logit_gap_pivot, "nig": small.nig_pivot}[chosen]
        return Method(chosen if study.human is None else f"ppi-{chosen}", CHOSEN), build(gaps, scale.gap_bounds)
    if study.human is not None:
        reason = _reason(study, "A corrected gap has Student's law", "skew and for scores that the labels missed")
        return Method("ppi-t", reason), study.corrector.gap_pivot(gaps, first, second)
    if scale.kind == "binary":
        only_a, only_b = study.discordant_counts
        reason = "Bonett and Price's interval holds for paired proportions, also when few items separate the models."
        return Method("bonett-price", reason), small.bonett_price_pivot(gaps, only_a + only_b)
    if scale.kind == "unbounded":
        pivot = small.student_pivot(gaps, scale.gap_bounds)
        method = Method("t", _reason(study, "The paired differences have no bounds", "skew"))
        if study.options.guard:
            pivot = small.allow_for_unseen_tail(small.allow_for_skew(pivot, gaps.third), first, second, scale)
        return method, pivot
    pivot = small.logit_gap_pivot(gaps, scale.gap_bounds)
    if study.options.guard:
        pivot = small.allow_for_unseen_gaps(pivot, first.mean, second.mean, small.mostly_tied(gaps), scale)
        pivot = small.allow_for_skew_where_unseen(pivot, gaps.third)
    reason = _reason(study, "The paired differences are bounded", "missed items near a bound or among many ties")
    return Method("logit-t", reason), pivot


def _unpaired(study: Study, chosen: str | None) -> tuple[Method, Pivot]:
    first, second = (study.means.take(side) for side in study.pairs)
    judged, scale = study.human is not None, study.scale
    if study.zero_or_one and not judged and not chosen:
        reason = "Agresti and Caffo's interval holds for independent proportions, also near 0 and 1."
        return Method("agresti-caffo", reason), small.agresti_caffo_pivot(first, second)
    name, pivot = "ppi-welch" if judged else "welch", small.welch_pivot(first, second, scale.gap_bounds)
    if chosen:
        return Method(name, "Welch's is the t interval for independent groups."), pivot
    if study.options.guard:
        pivot = small.guarded_welch_pivot(first, second, scale, always_skew=judged or scale.kind == "unbounded")
    return Method(name, _reason(study, "The groups' variances may differ", "lopsided scores")), pivot


def _reason(study: Study, fact: str, risk: str) -> str:
    return f"{fact}; the guard widens the interval for {risk}." if study.options.guard else f"{fact}."
