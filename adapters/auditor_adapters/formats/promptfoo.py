"""promptfoo's results. A provider with a prompt is ranked, a test is an item, and its repeats are runs."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.passing import errors_of, mark_error, unlike_passing
from auditor_adapters.runs.paths import names_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, preloaded
from auditor_adapters.runs.suites import cluster_in, groupings_in, ids_of, suite_names
from auditor_adapters.runs.trials import Models, as_trials, mean_of_rows, unequal_trials
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.groups import grouped

NAME = "promptfoo"
PRECEDENCE = 91
LAYOUT = "promptfoo's results"
PASS, SCORE = "pass", "score"
PROVIDER_FAILED = 2
# promptfoo adds these to a test's variables as it runs.
RUNTIME = re.compile(r"__\w+|_conversation|sessionIds?")
LONGEST_LABEL = 40
# What of an assertion bears on its verdict.
DECISIVE = ("type", "value", "threshold", "weight", "transform", "config", "assert")
Json = Mapping[str, Any]


class Row(NamedTuple):
    """`test` is as `ids_of` takes it. `failed` is about the provider, and `named` has each metric's score and weight.

    `checks` has each assertion's metric, type and digest, if the row records its test.
    """

    id: str
    column: int | None
    provider: str
    prompt: str
    test: tuple[str, str]
    order: int
    success: Any
    score: Any
    named: Mapping[str, tuple[Any, float]]
    failed: bool
    checks: Sequence[tuple[Any, str, str]] | None
    fields: Json
    texts: Texts | None


class Evaluation(NamedTuple):
    """`columns` have the totals that promptfoo published."""

    file: File
    rows: Sequence[Row]
    columns: Sequence[Json] = ()
    time: str = ""
    title: str | None = None
    version: str | None = None


def recognises(file: File, keys: set[str]) -> bool:
    """Many long prompts may stand before the first row."""
    rows = {"provider", "prompt", "vars", "success"} <= keys and bool(
        keys & {"namedScores", "gradingResult", "promptIdx"}
    )
    totals = {"results", "prompts"} <= keys and bool(keys & {"evalId", "testPassCount"})
    return (rows or totals or {"promptIdx", "promptId"} <= keys) and jsonfiles.is_json(file)


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    tables = {str(PurePosixPath(file.name).with_suffix(".csv")) for file in own}
    return [file for file in others if file.name in tables]


def find_runs(files: Sequence[File], request: Request, _: Sequence[File] = ()) -> FoundRuns:
    found, read = FoundRuns(), []
    for file in files:
        with found.opening(file, files, LAYOUT):
            read.append(_read(file, request))
    # One evaluation may have been written in several formats. With other outcomes, it is a rerun.
    copies = grouped(
        read, lambda one: frozenset((row.id or one.file.name, hash_of(row.success, row.score)) for row in one.rows)
    ).values()
    read = [max(same, key=lambda one: bool(one.columns)) for same in copies]
    titles = (one.title or name for one, name in zip(read, names_of([one.file for one in read]), strict=True))
    tests = [(title, {row.test[0] for row in one.rows}) for title, one in zip(titles, read, strict=True)]
    for one, benchmark in zip(read, suite_names(tests, NAME), strict=True):
        with found.opening(one.file, files, LAYOUT):
            found.runs += _runs(one, benchmark, request)
    return found


def _read(file: File, request: Request) -> Evaluation:
    row = partial(_row, request=request)
    if _is_lines(file):
        found = Evaluation(file, list(map(row, jsonfiles.records(file))))
    else:
        content = jsonfiles.pruned(file, {"results": row, "": row, "body": lambda _: None, "tests": lambda _: None})
        whole = content if isinstance(content, dict) else {"results": content}
        # The Node API gives what the command writes under `results`.
        summary = whole["results"] if isinstance(whole["results"], dict) else whole
        if not isinstance(summary["results"], list):
            raise TypeError(summary["results"])
        columns = summary.get("prompts") or ((summary.get("table") or {}).get("head") or {}).get("prompts") or ()
        time, title = sortable_time(summary.get("timestamp") or ""), (whole.get("config") or {}).get("description")
        version = (whole.get("metadata") or {}).get("promptfooVersion")
        found = Evaluation(file, list(summary["results"]), columns, time, title and str(title), version)
    if not found.rows:
        raise ContentError(f"{file.name} holds no results.")
    return found


def _is_lines(file: File) -> bool:
    with suppress(ValueError, TypeError, RecursionError):
        return "success" in json.loads(jsonfiles.head(file).partition(b"\n")[0])
    return file.name.endswith((".jsonl", ".ndjson"))


def _row(row: Json, request: Request) -> Row:
    case, prompt, provider = row.get("testCase") or {}, row["prompt"], row["provider"]
    grading, response = row.get("gradingResult") or {}, row.get("response") or {}
    given = row.get("vars") or case.get("vars") or {}
    inputs = {key: value for key, value in given.items() if key in (case.get("vars") or given)}
    inputs = {key: value for key, value in inputs.items() if not RUNTIME.fullmatch(key)}
    checks = [check for check in case.get("assert") or [] if isinstance(check, dict)]
    weights = grading.get("namedScoreWeights") or {}
    # A failed assertion is an `error` too.
    failed = row.get("failureReason") == PROVIDER_FAILED or response.get("error") or (row.get("error") and not grading)
    named = {check["metric"]: None for check in checks if failed and check.get("metric")} | (
        row.get("namedScores") or {}
    )
    # The filled-in prompt would give away which one was used.
    question = "\n".join(f"{key}: {value}" for key, value in inputs.items()) or case.get("description")
    expected = [check["value"] for check in checks if check.get("value") is not None]
    rules = [(c.get("metric"), str(c.get("type")), hash_of([c.get(key) for key in DECISIVE])) for c in checks]
    if case.get("threshold") is not None:
        rules.append((None, "a threshold", hash_of(case["threshold"])))
    return Row(
        id=str(row.get("id") or ""),
        column=row.get("promptIdx"),
        provider=provider if isinstance(provider, str) else provider.get("label") or provider["id"],
        prompt=str(prompt.get("label") or prompt.get("display") or row.get("promptId") or ""),
        test=(hash_of(inputs), hash_of(case.get("description"), [(c.get("type"), c.get("value")) for c in checks])),
        order=int(row.get("testIdx") or 0),
        success=row["success"],
        score=row.get("score"),
        named={name: (value, float(weights.get(name, 1))) for name, value in named.items()},
        failed=bool(failed),
        checks=rules if case else None,
        fields=inputs | (case.get("metadata") or {}) if request.explains or "cluster" in request.columns else {},
        texts=Texts.of(question, response.get("output"), expected) if request.texts else None,
    )


def _runs(evaluation: Evaluation, benchmark: str, request: Request) -> Iterator[Run]:
    ids = ids_of(row.test for row in evaluation.rows)
    columns = grouped(evaluation.rows, lambda row: row.column if row.column is not None else (row.provider, row.prompt))
    names = Counter((rows[0].provider, rows[0].prompt) for rows in columns.values())
    for rows in columns.values():
        rows.sort(key=lambda row: row.order)
        first, weights = rows[0], {"prompt": _label(rows[0].prompt)}
        # Providers that differ only in their config have one id.
        if names[first.provider, first.prompt] > 1:
            weights["column"] = str((first.column or 0) + 1)
        listed = first.column is not None and first.column < len(evaluation.columns)
        totals = evaluation.columns[first.column or 0].get("metrics") or {} if listed else {}
        measured = _measured(evaluation.file, rows, ids, totals, request)
        yield Run(
            model=first.provider,
            benchmark=benchmark,
            file=evaluation.file,
            load=preloaded(measured),
            weights=weights,
            time=evaluation.time,
            size=len({ids[row.test] for row in rows}),
            finished=not measured[Measure(PASS)].short,
            metric=PASS,
            remarks=_remarks,
            versions={"harness version": evaluation.version},
        )


def _label(prompt: str) -> str:
    """A prompt without a label of its own is labelled with its whole text, after its file's name if it has one."""
    text = " ".join(prompt.split())
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 10].rstrip()}... #{hash_of(text)[:6]}"


def _measured(
    file: File, rows: Sequence[Row], ids: Mapping[tuple[str, str], str], totals: Json, request: Request
) -> dict[Measure, Measured]:
    items = as_trials(
        Item(ids[row.test], None, f"vars:{ids[row.test]}", cluster_in(row.fields, request), texts=row.texts)
        for row in rows
    )
    planned = sum(totals.get(f"test{kind}Count") or 0 for kind in ("Pass", "Fail", "Error"))
    short = f"{file.name} has {len(rows):,} of its {planned:,} results" if len(rows) < planned else None
    groupings = groupings_in({row.test: row.fields for row in rows}.values(), request)
    found: dict[Measure, Measured] = {}
    for item, row in zip(items, rows, strict=True):
        named = {f"{n} (named)" if n in (PASS, SCORE) else n: value for n, (value, _) in row.named.items()}
        for name, value in ({PASS: row.success, SCORE: row.score} | named).items():
            if Measure(name) not in found:
                notes = {"file": base_name(file), "rules": {}}
                found[Measure(name)] = Measured(short=short, groupings=groupings, notes=notes)
            (one := found[Measure(name)]).add(item, value)
            if row.failed:
                mark_error(one)
            if row.checks is not None:
                checks = (check for check in row.checks if name not in named or check[0] == name)
                one.notes["rules"][item.id] = sorted(check[1:] for check in checks)
    for (name, _), one in found.items():
        total = {PASS: totals.get("testPassCount"), SCORE: totals.get(SCORE)}.get(name)
        if planned and total is not None:
            one.figures.append(("", mean_of_rows(one.items), Published(total / planned)))
        elif (weight := (totals.get("namedScoreWeights") or {}).get(name)) and _are_numbers(one):
            own = sum((row.named[name][0] or 0) * row.named[name][1] for row in rows if name in row.named)
            one.figures.append(("", own / weight, Published(totals["namedScores"][name] / weight)))
    return found


def _are_numbers(one: Measured) -> bool:
    return not one.unusable and set(one.texts) <= set(one.notes.get("errors", ()))


def _remarks(models: Models) -> Iterator[Notice]:
    yield from errors_of(models, "A provider's errors", "count as failures, as in promptfoo")
    yield from unlike_passing(models)
    yield from unequal_trials(models, NAME)
