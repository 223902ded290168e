"""DeepEval's test runs. A file is one model's, and a test case is an item."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import starmap
from statistics import fmean
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.entries import numbered
from auditor_adapters.runs.passing import errors_of, mark_error, unlike_passing
from auditor_adapters.runs.paths import names_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, preloaded
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.runs.suites import cluster_in, groupings_in, ids_of, suite_names
from auditor_adapters.runs.trials import Models, as_trials, mean_of_rows, unequal_trials, ways_of
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.names import listing, plain

NAME = "deepeval"
PRECEDENCE = 90
LAYOUT = "a test run of DeepEval"
FILE_NAME = re.compile(r"test_run_(\d{8}_\d{6}).*\.json")
PASS = "pass"
# A case's place, or under pytest its function's name with the place of its parameter.
DEFAULT_NAME = re.compile(r"(conversational_)?test_.*|")
MODEL_KEYS = ("model", "model_name", "model_id", "llm")
Json = Mapping[str, Any]


class Metric(NamedTuple):
    """`lower` is whether a lower score is better, if this verdict shows it."""

    score: Any
    lower: bool | None
    threshold: Any
    failed: bool


class Case(NamedTuple):
    """`test` is as `ids_of` takes it. `traced` says that DeepEval's totals also count the metrics of its parts."""

    name: str
    test: tuple[str, str]
    success: Any
    metrics: Mapping[str, Metric]
    judges: frozenset[str]
    traced: bool
    fields: Json
    texts: Texts | None


class TestRun(NamedTuple):
    file: File
    cases: Sequence[Case]
    about: Json


def recognises(file: File, keys: set[str]) -> bool:
    own = keys & {"metricsData", "conversationalTestCases", "testRunData", "actualOutput"}
    return "testCases" in keys and bool(own) and jsonfiles.is_json(file)


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found, distinct = FoundRuns(), dict[str, TestRun]()
    # The hidden files are copies of the last run.
    for file in sorted(files, key=lambda file: (base_name(file).startswith("."), file.name)):
        with found.opening(file, files, LAYOUT):
            one = _read(file, request)
            same = hash_of(one.about)
            distinct.setdefault(same if base_name(file).startswith(".") or same not in distinct else file.name, one)
    read = list(distinct.values())
    by_name = all(_are_named(one.cases) for one in read)
    names = names_of([one.file for one in read])
    tests = [
        (str(one.about.get("datasetAlias") or name), {case.name if by_name else case.test[0] for case in one.cases})
        for one, name in zip(read, names, strict=True)
    ]
    for one, name, benchmark in zip(read, names, suite_names(tests, NAME), strict=True):
        with found.opening(one.file, files, LAYOUT):
            found.runs.append(_run(one, name, benchmark, request, by_name=by_name))
    return found


def _read(file: File, request: Request) -> TestRun:
    lists = ("testCases", "conversationalTestCases")
    content = jsonfiles.pruned(file, dict.fromkeys(lists, partial(_case, request=request)))
    about = content.get("testRunData") or content
    if not (cases := [case for key in lists for case in about.pop(key, None) or []]):
        raise ContentError(f"{file.name} holds no test cases.")
    return TestRun(file, cases, about)


def _case(case: Json, request: Request) -> Case:
    turns = case.get("turns") or []
    said = case.get("scenario") or [turn["content"] for turn in turns if turn["role"] == "user"]
    asked = said or case["input"]
    answer = [f"{turn['role']}: {turn['content']}" for turn in turns] or case.get("actualOutput")
    expected, listed = case.get("expectedOutput") or case.get("expectedOutcome"), case.get("metricsData") or []
    metrics: dict[str, Metric] = {}
    for metric in listed:
        name = next(name for name in numbered(metric["name"]) if name != PASS and name not in metrics)
        metrics[name] = Metric(
            metric.get("score"), _is_lower_better(metric), metric.get("threshold"), bool(metric.get("error"))
        )
    return Case(
        name=str(case.get("name") or ""),
        test=(hash_of(asked), hash_of(expected, case.get("context"), sorted(metrics))),
        success=case.get("success"),
        metrics=metrics,
        judges=frozenset(str(metric["evaluationModel"]) for metric in listed if metric.get("evaluationModel")),
        traced=bool(case.get("trace")),
        fields=case.get("metadata") or case.get("additionalMetadata") or {},
        texts=Texts.of(asked, answer, expected) if request.texts else None,
    )


def _is_lower_better(metric: Json) -> bool | None:
    """DeepEval has turned some metrics round between versions, so only their verdicts can tell."""
    score, threshold, success = (metric.get(key) for key in ("score", "threshold", "success"))
    if not all(isinstance(value, int | float) for value in (score, threshold, success)) or score == threshold:
        return None
    return None if metric.get("error") else bool(success) == (metric["score"] < metric["threshold"])


def _are_named(cases: Sequence[Case]) -> bool:
    """Whether the user gave each test a name of its own."""
    names = {case.name for case in cases}
    return len(names) == len({(case.name, case.test) for case in cases}) and not any(map(DEFAULT_NAME.fullmatch, names))


def _run(one: TestRun, path_name: str, benchmark: str, request: Request, *, by_name: bool) -> Run:
    file, cases, about = one
    parameters = {plain(key): value for key, value in (about.get("hyperparameters") or {}).items()}
    model = next((str(parameters.pop(key)) for key in MODEL_KEYS if parameters.get(key)), None)
    ids, stamp = ids_of(case.test for case in cases), FILE_NAME.fullmatch(base_name(file))
    items = as_trials(
        Item(
            case.name if by_name else ids[case.test],
            None,
            f"input:{ids[case.test]}",
            cluster_in(case.fields, request),
            texts=case.texts,
        )
        for case in cases
    )
    return Run(
        model=model or str(about.get("identifier") or path_name),
        benchmark=benchmark,
        file=file,
        load=preloaded(_measured(one, items, groupings_in((case.fields for case in cases), request))),
        settings=as_settings(parameters),
        time=sortable_time(stamp[1]) if stamp else "",
        size=len({item.id for item in items}),
        metric=PASS,
        remarks=_remarks,
        versions={"judge": _judges(cases) or None},
    )


def _judges(cases: Sequence[Case]) -> str:
    return listing(sorted({judge for case in cases for judge in case.judges}))


def _rule(name: str, metric: Metric) -> tuple[str, str]:
    return f"{name} at {metric.threshold:g}" if isinstance(metric.threshold, int | float) else name, ""


def _measured(run: TestRun, items: Sequence[Item], groupings: Sequence[str]) -> dict[Measure, Measured]:
    file, cases, about = run
    judged = (about.get("testPassed") or 0) + (about.get("testFailed") or 0)
    short = f"{file.name} has {len(cases):,} of its {judged:,} test cases" if len(cases) < judged else None
    names = list(dict.fromkeys(name for case in cases for name in case.metrics))
    notes = {"judges": _judges(cases) or "none", "file": base_name(file)}
    rules = {item.id: sorted(starmap(_rule, case.metrics.items())) for item, case in zip(items, cases, strict=True)}
    passes = Measured(short=short, groupings=groupings, notes={**notes, "rules": rules})
    for item, case in zip(items, cases, strict=True):
        passes.add(item, case.success)
        if any(metric.failed for metric in case.metrics.values()):
            mark_error(passes)
    if judged:
        passes.figures.append(("", mean_of_rows(passes.items), Published((about.get("testPassed") or 0) / judged)))
    found = {Measure(PASS): passes}
    shown = {total["metric"]: total["scores"] for total in about.get("metricsScores") or []}
    for name in names:
        own = [(item, case.metrics[name]) for item, case in zip(items, cases, strict=True) if name in case.metrics]
        ways = {metric.lower for _, metric in own} - {None}
        one = found[Measure(name)] = Measured(short=short, groupings=groupings, notes=dict(notes))
        one.lower_is_better = ways.pop() if len(ways) == 1 else None
        for item, metric in own:
            one.add(item, metric.score)
            if metric.failed:
                mark_error(one)
        if shown.get(name) and f"{name} #2" not in names and not any(case.traced for case in cases):
            one.figures.append(("", mean_of_rows(one.items), Published(fmean(shown[name]))))
    return found


def _remarks(models: Models) -> Iterator[Notice]:
    yield from errors_of(models, "Test cases in which a metric failed to run", "count as DeepEval judged them")
    yield from unlike_passing(models)
    if judges := ways_of(models, "judges"):
        yield Notice("unlike_settings", f"The judge differs: {judges}.")
    yield from unequal_trials(models, "DeepEval")
