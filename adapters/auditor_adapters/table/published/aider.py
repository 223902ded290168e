"""The YAML files behind Aider's leaderboards: a list of runs, each with its pass rate and its number of cases."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import yaml

from auditor_adapters.core.provenance import UNNAMED, Notice, Origin, Provenance, Scoring
from auditor_adapters.core.published import UNROUNDED, PublishedScore, add_published
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, Request
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import listing

Run = Mapping[str, Any]
# Of a rate with one decimal, as a share.
ROUNDING = 0.0005 + 1e-9


def read_aider(file: File, request: Request, scores: Scores, about: Provenance) -> Provenance:
    runs = _runs(file)
    if request.sizes or request.columns or request.limits or request.metrics or request.per or request.references:
        raise SourceError(
            f"{file.name} has its own scores and sizes, and takes no --n, --range, --metric or column options."
        )
    tries = 2 if any("pass_rate_2" in run for run in runs) else 1
    rows, short, unlike = [], [], []
    for name, run in zip(_names(runs), runs, strict=True):
        rate, passed, cases = run.get(f"pass_rate_{tries}", ""), run.get(f"pass_num_{tries}", ""), run["test_cases"]
        total = run.get("total_tests", cases)
        if not _is_within(rate, 100) or not (_is_count(total, 10**9) and _is_count(cases, total) and cases):
            raise ContentError(f"{file.name}: {name} has no usable pass_rate_{tries} and test_cases.", "Correct them.")
        if not _is_count(passed, cases):
            rows.append(PublishedScore(UNNAMED, name, rate / 100, ROUNDING, cases))
            continue
        # Where cases did not finish, the board's rate is mostly over them all, and sometimes over the finished ones.
        fitting = [size for size in (total, cases) if abs(passed / size - rate / 100) <= ROUNDING]
        n = next(iter(fitting), total)
        rows.append(PublishedScore(UNNAMED, name, passed / n, UNROUNDED, n))
        if n > cases:
            short.append(name)
        if not fitting:
            unlike.append(f"{name} has {passed:,} of {n:,}, and not {rate:g}%")
    notices = []
    if short:
        said = f"Cases that did not finish count as failed, as in the published rates of {listing(short, 2)}."
        notices.append(Notice("unfinished_cases", said))
    if unlike:
        notices.append(Notice("rate_unlike_count", f"The count is taken where the rate differs: {listing(unlike, 3)}."))
    add_published(scores, file.name, rows)
    origin = Origin(file.name, file.revision, {"model": "model", "score": f"pass_rate_{tries}", "n": "test_cases"})
    scoring = {UNNAMED: Scoring(range=(0.0, 1.0))}
    return replace(about, origins=(origin,), scoring=scoring, notices=tuple(notices), published=True)


def _runs(file: File) -> list[Run]:
    path = file.fetch()
    limits.RECORD.check(path.stat().st_size, file.name)
    try:
        runs = yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ContentError(f"{file.name} is not valid YAML.", "Check that it is whole.") from error
    if isinstance(runs, list) and runs and all(isinstance(run, dict) and "test_cases" in run for run in runs):
        names = [run.get(key, "") for run in runs for key in ("model", "edit_format", "dirname")]
        if all(run.get("model") for run in runs) and not any(isinstance(name, list | dict) for name in names):
            return runs
    raise ContentError(
        f"{file.name} is not one of Aider's leaderboards, which are the only YAML that is read.",
        "Save its scores as .csv, .tsv, .jsonl, .json, .parquet or .xlsx.",
    )


def _names(runs: Sequence[Run]) -> list[str]:
    """A model that was run more than once is told apart by its edit format, or else by its run."""
    names = [str(run["model"]) for run in runs]
    for key in ("edit_format", "dirname", None):
        copies = Counter(names)
        names = [
            name if copies[name] == 1 else f"{run['model']} ({run.get(key, place) if key else place})"
            for place, (name, run) in enumerate(zip(names, runs, strict=True), 1)
        ]
    return names


def _is_within(value: Any, most: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= most


def _is_count(value: Any, most: int) -> bool:
    return isinstance(value, int) and _is_within(value, most)
