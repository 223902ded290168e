"""The options that rename and regroup item scores before anything is computed."""

from dataclasses import replace

from auditor.board import check_named
from auditor.errors import InputError
from auditor.options import Reading
from auditor.results import OVERALL
from auditor_adapters.names import choose
from auditor_adapters.provenance import Provenance, Scoring
from auditor_adapters.scores import Scores
from auditor_adapters.sql import literal


def arrange(scores: Scores, provenance: Provenance, reading: Reading, where: str) -> Provenance:
    """Apply --rename, --group, --benchmark and --models. The result's `scoring` has the benchmarks that are left."""
    if reading.rename:
        check_named("--rename", list(reading.rename), scores.distinct("model"), "model")
        cases = " ".join(f"when {literal(old)} then {literal(new)}" for old, new in reading.rename.items())
        scores.rewrite(model=f"case model {cases} else model end")
    scoring = dict(provenance.scoring)
    for group, pattern in reading.group.items():
        scoring = _group(scores, scoring, group, choose(sorted(scoring), [pattern], "benchmark", where))
    chosen = choose_benchmarks(sorted(scoring), reading, where)
    if reading.benchmark:
        scores.keep(one_of("benchmark", chosen))
    provenance = replace(provenance, scoring={name: scoring[name] for name in chosen})
    if not reading.models:
        return provenance
    return keep_models(scores, provenance, choose(scores.distinct("model"), reading.models, "model", where))


def keep_models(scores: Scores, provenance: Provenance, models: list[str]) -> Provenance:
    """Go on as if the source had only these models."""
    scores.keep(one_of("model", models))
    return replace(
        provenance,
        scoring={name: provenance.scoring[name] for name in scores.distinct("benchmark")},
        origins=tuple(origin for origin in provenance.origins if origin.model in (None, *models)),
        checks=tuple(check for check in provenance.checks if check.model in models),
    )


def choose_benchmarks(known: list[str], reading: Reading, where: str) -> list[str]:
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


def one_of(column: str, names: list[str]) -> str:
    return f"{column} in ({', '.join(map(literal, names))})"


def _group(scores: Scores, scoring: dict[str, Scoring], group: str, members: list[str]) -> dict[str, Scoring]:
    """Make several benchmarks the clusters of one."""
    others = {name: rules for name, rules in scoring.items() if name not in members}
    if group in others:
        raise InputError(f"--group: there is already a benchmark {group!r}. Give the group another name.")
    if len({(scoring[name].range, scoring[name].lower_is_better) for name in members}) > 1:
        raise InputError(f"--group: the benchmarks of {group!r} are on different scales. Narrow the pattern.")
    inside = one_of("benchmark", members)
    scores.rewrite(
        benchmark=f"if({inside}, {literal(group)}, benchmark)",
        cluster=f"if({inside}, benchmark, cluster)",
        item=f"if({inside}, benchmark || '/' || item, item)",
    )
    rules = replace(scoring[members[0]], average="micro", chance=None, cluster_noun="subtasks")
    return others | {group: rules}
