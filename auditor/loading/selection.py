"""The options that rename and regroup item scores before anything is computed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.loading.labels import with_labels
from auditor.loading.passes import with_pass_metrics
from auditor.loading.published import refuse_item_work
from auditor.loading.screening import Screen
from auditor.loading.votes import chosen_voting, refuse_vote_options
from auditor.model.board import check_named
from auditor.model.source import OVERALL
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import choose
from auditor_adapters.support.sql import among, double, literal, renamed


def arrange(
    scores: Scores,
    provenance: Provenance,
    reading: ReadOptions,
    where: str,
    *,
    stored: bool = False,
    applied: Sequence[str] = (),
) -> Provenance:
    """Apply the options that change, rename, group, label and narrow. `scoring` keeps the benchmarks that are left.

    `applied` has the flags by which the source has narrowed already.
    """
    if provenance.published:
        refuse_item_work(where, reading, provenance.notices)
        if stored and reading.metric:
            raise InputError(f"{where} has published scores and no runs, so it cannot take --metric.")
    elif option := next(iter(reading.given("n", "published")), None):
        offered = "only the Open LLM Leaderboards offer" if option == "--published" else "only a table takes"
        raise InputError(
            f"{where} gives {'votes' if provenance.votes else 'item scores'}. Leave out {option}, which {offered}."
        )
    if not provenance.votes:
        refuse_vote_options(reading, where)
    typed = {end: end for end in reading.range or ()} | reading.value.codes
    if not provenance.votes and (codes := _single_precision_copies(typed) | reading.value.codes):
        _translate_codes(scores, codes)
    if reading.rename:
        check_named("--rename", list(reading.rename), [*scores.distinct("model"), *provenance.unread], "model")
        unread = (reading.rename[name] for name in provenance.unread_names if name in reading.rename)
        checks = tuple(replace(c, model=reading.rename.get(c.model, c.model)) for c in provenance.checks)
        provenance = replace(provenance, unread=(*provenance.unread, *unread), checks=checks)
        scores.rewrite(**{side: renamed(side, reading.rename) for side in ("model", "rival")})
    if provenance.votes:
        provenance = replace(provenance, votes=chosen_voting(provenance.votes, scores, reading, where))
    scoring = dict(provenance.scoring)
    if excluded := reading.exclude.among(scoring if reading.group else (), "benchmark"):
        scores.keep(f"not {among('benchmark', excluded)}")
    for group, pattern in reading.group.items():
        scoring = _group(scores, scoring, group, choose(sorted(scoring), [pattern], "benchmark", where))
    if reading.judged:
        narrowed = [*applied, *reading.given("exclude")]
        provenance = with_labels(scores, provenance, reading, Screen(scores, where, stored), narrowed)
    if reading.exclude:
        provenance = _without_excluded(scores, replace(provenance, scoring=scoring), reading, where)
        scoring = dict(provenance.scoring)
    chosen = choose_benchmarks(sorted(scoring), reading, where)
    if reading.benchmark:
        scores.keep(among("benchmark", chosen))
    provenance = replace(provenance, scoring=scoring)
    provenance = provenance if provenance.published else with_pass_metrics(provenance, reading)
    provenance = replace(provenance, scoring=_scoring_of(provenance, chosen))
    if not reading.models:
        return provenance
    return keep_models(scores, provenance, choose(scores.distinct("model"), reading.models, "model", where))


def _single_precision_copies(typed: Mapping[float, float | None]) -> dict[float, float | None]:
    """A file in single precision shows 0.8 and holds 0.800000012, which a typed 0.8 must match too."""
    with np.errstate(over="ignore"):
        copies = {number: np.float32(number) for number in typed}
    return {float(copy): typed[number] for number, copy in copies.items() if float(copy) != number == float(str(copy))}


def _translate_codes(scores: Scores, codes: Mapping[float, float | None]) -> None:
    """Labels are on the judge's scale, so they share its codes. Counts were translated as they were read."""
    cases = " ".join(f"when {double(code)} then {double(score)}" for code, score in codes.items())
    score, human, rating = (f"case {name} {cases} else {name} end" for name in ("score", "human", "rating"))
    scores.rewrite(
        score=f"if(counts is null, {score}, score)", human=human, ratings=f"[{rating} for rating in ratings]"
    )


def _without_excluded(scores: Scores, provenance: Provenance, reading: ReadOptions, where: str) -> Provenance:
    for kind in ("model", "benchmark", "item"):
        if excluded := reading.exclude.among(filter(None, scores.distinct(kind)), kind):
            scores.keep(f"not {among(kind, excluded)}")
            if kind == "model" and scores.has_votes:
                scores.keep(f"not {among('rival', excluded)}")
    said = tuple(reading.exclude.report(where))
    if not (models := scores.distinct("model")):
        raise InputError(f"--exclude leaves nothing of {where}. Narrow it.")
    return keep_models(scores, replace(provenance, notices=(*provenance.notices, *said)), models)


def keep_models(scores: Scores, provenance: Provenance, models: list[str]) -> Provenance:
    """Go on as if the source had only these models."""
    scores.keep_models(models)
    return replace(
        provenance,
        scoring=_scoring_of(provenance, scores.distinct("benchmark")),
        origins=tuple(origin for origin in provenance.origins if origin.model in (None, *models)),
        checks=tuple(check for check in provenance.checks if check.model in models),
    )


def _scoring_of(provenance: Provenance, benchmarks: Sequence[str]) -> dict[str, Scoring]:
    """A paper's benchmarks keep its order."""
    order = [name for name in provenance.scoring if name in benchmarks] if provenance.published else benchmarks
    return {name: provenance.scoring[name] for name in order}


def choose_benchmarks(known: list[str], reading: ReadOptions, where: str) -> list[str]:
    check_named("--chance", list(reading.chance), known, "benchmark")
    if reading.benchmark and not any(known):
        raise InputError(f"{where} is one benchmark with no name. Leave out --benchmark.")
    chosen = choose(known, reading.benchmark, "benchmark", where)
    if OVERALL in chosen:
        raise InputError(
            f"{where} has a benchmark called {OVERALL!r}, which is the name of the mean of all benchmarks. "
            "Rename it, or choose the others with --benchmark."
        )
    return chosen


def _group(scores: Scores, scoring: dict[str, Scoring], group: str, members: list[str]) -> dict[str, Scoring]:
    """Make several benchmarks the clusters of one."""
    others = {name: rules for name, rules in scoring.items() if name not in members}
    if group in others:
        raise InputError(f"--group: there is already a benchmark {group!r}. Give the group another name.")
    if len({(scoring[name].range, scoring[name].lower_is_better, scoring[name].metric) for name in members}) > 1:
        raise InputError(f"--group: the benchmarks of {group!r} are on different scales. Narrow the pattern.")
    inside = among("benchmark", members)
    scores.rewrite(
        benchmark=f"if({inside}, {literal(group)}, benchmark)",
        cluster=f"if({inside}, benchmark, cluster)",
        item=f"if({inside}, benchmark || '/' || item, item)",
    )
    rules = replace(scoring[members[0]], average="micro", chance=None, cluster_noun="subtasks")
    return others | {group: rules}
