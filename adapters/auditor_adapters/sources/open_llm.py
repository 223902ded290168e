"""What both Open LLM Leaderboards share: a table of models, and a repository of runs for each model."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import takewhile
from statistics import fmean
from typing import Any

from auditor_adapters import jsonfiles, parquet
from auditor_adapters.errors import SourceError, UnavailableError, expecting
from auditor_adapters.names import choose, count, listing
from auditor_adapters.net.downloads import in_parallel
from auditor_adapters.net.hub import Repository
from auditor_adapters.provenance import Entry, Notice, Provenance, Scoring
from auditor_adapters.runs.assembly import in_benchmark, plan_of
from auditor_adapters.runs.naming import choose_entries, grouped, name_entries
from auditor_adapters.runs.published import recompute
from auditor_adapters.runs.run import Found, Measure, Measured, Published, Run
from auditor_adapters.source import File, Plan, Request, base_name
from auditor_adapters.sources.lighteval import RESULTS, digits

Row = Mapping[str, Any]
# The files of one benchmark that could be the run which the table shows.
Attempt = list[Run]
SMOKE_TEST = 10


@dataclass(frozen=True)
class Benchmark:
    """`tasks` matches the board's task names; its one group, if it has one, is the subtask."""

    column: str
    tasks: str
    metric: str
    items: int
    scoring: Scoring = Scoring()  # noqa: RUF009 (frozen)


@dataclass(frozen=True)
class Leaderboard:
    """`file_name` has the groups `task` and `time`. `load` reads a file, given its task."""

    about: Provenance
    contents: str
    details: str
    benchmarks: Mapping[str, Benchmark]
    file_name: re.Pattern[str]
    load: Callable[[File, str], Mapping[Measure, Measured]]
    # Whether the table has raw shares beside percentages that are corrected for chance.
    has_raw: bool

    def plan(self, request: Request) -> Plan:
        benchmarks = choose(self.benchmarks, request.benchmarks, "benchmark", self.about.source)
        if not request.models and request.best is None:
            raise SourceError(f"{self.about.source} has thousands of models. Choose some with --best K or --models.")
        rows, notices = self._choose_rows(benchmarks, request)
        found = Found(notices=notices)
        by_model = grouped(rows, lambda row: str(row["fullname"]))
        candidates = []
        for own, attempts in in_parallel(partial(self._find, benchmarks=benchmarks), by_model.values()):
            found = Found.joined([found, own])
            candidates += attempts
        files = list(dict.fromkeys(run.file for _, attempts in candidates for run in attempts[0]))

        def settle() -> Found:
            for row, attempts in candidates:
                self._settle(row, attempts, found)
            return found

        # The names were chosen against the whole table, so they hold whichever models are pulled with them.
        settled = replace(
            request, models=(), benchmarks=(), remembered=[*request.remembered, *self._entries(rows, benchmarks)]
        )
        return plan_of(files, settle, settled, self.about, list(found.notices))

    def _choose_rows(self, benchmarks: Sequence[str], request: Request) -> tuple[list[Row], list[Notice]]:
        rows: list[dict[str, Any]] = []
        for file in Repository(self.contents).tables("data/train"):
            columns = parquet.columns(file)
            shown = [
                self.benchmarks[name].column + raw for name in benchmarks for raw in ("", " Raw")[: 1 + self.has_raw]
            ]
            with expecting(file.name, "the leaderboard's table"):
                wanted = ["fullname", *shown, *(name for name in ("Precision", "Flagged") if name in columns)]
                rows += parquet.rows(file, {name: columns[name][0] for name in wanted})
        rows = list({(row["fullname"], row.get("Precision")): row for row in rows if row["fullname"]}.values())
        stored = {(entry.model, entry.weights.get("precision")): entry.name for entry in request.remembered}
        entries = name_entries([Entry("", row["fullname"], "", _weights(row), {}) for row in rows], (), {})
        precisions = grouped(rows, lambda row: str(row["fullname"]))
        for row, entry in zip(rows, entries, strict=True):
            row["precisions"] = precisions[entry.model]
            name = stored.get((entry.model, row.get("Precision")), entry.name)
            row["entry"] = replace(entry, name=request.rename.get(name, name))
        names = choose_entries([row["entry"] for row in rows], request.models, self.about.source)
        chosen: list[Row] = [row for row in rows if row["entry"].name in names]
        if request.best is None:
            return chosen, []
        scores = {id(row): [Published.of(row[self.benchmarks[name].column]) for name in benchmarks] for row in chosen}
        ranked = [row for row in chosen if all(scores[id(row)])]
        ranked.sort(key=lambda row: (-fmean(s.score for s in scores[id(row)] if s), row["entry"].name))
        best = [row for row in ranked if not row.get("Flagged")][: request.best]
        flagged = [
            row["entry"].name
            for row in takewhile(lambda row: not best or row is not best[-1], ranked)
            if row.get("Flagged")
        ]
        message = f"--best passes over {count(len(flagged), 'model')} that the board flagged: {listing(flagged, 3)}."
        return best, [Notice("flagged_models", message)] * bool(flagged)

    def _entries(self, rows: Sequence[Row], benchmarks: Sequence[str]) -> Iterator[Entry]:
        yield from (replace(row["entry"], task=name) for row in rows for name in benchmarks)

    def _find(self, rows: Sequence[Row], benchmarks: Sequence[str]) -> tuple[Found, list[tuple[Row, list[Attempt]]]]:
        """For each precision and benchmark, its attempts with the likeliest first. Only results files are fetched."""
        found, model = Found(), rows[0]["fullname"]
        try:
            repository = Repository(self.details.format(model.replace("/", "__")))
            files = repository.files()
            results = {digits(m["time"]): file for file in files if (m := RESULTS.fullmatch(base_name(file)))}
            candidates = []
            for row in rows:
                for name in benchmarks:
                    if attempts := self._attempts(row, name, files):
                        candidates.append((row, sorted(attempts, key=lambda a: not self._confirmed(a, results))))
                    else:
                        found.lacks(
                            row["entry"].name,
                            "unavailable",
                            f"{row['entry'].name} has no files for {name}. See {repository.page}",
                        )
            if repository.refusal:
                raise repository.refusal
            return found, candidates
        except UnavailableError as error:
            return Found(
                [], [Notice("unavailable", f"{model} is left out. {error}")], [row["entry"].name for row in rows]
            ), []

    def _attempts(self, row: Row, name: str, files: Sequence[File]) -> list[Attempt]:
        """Newest first. Subtasks may be spread over runs, so each is the newest that is no later than some run."""
        benchmark, runs = self.benchmarks[name], []
        for file in files:
            if (named := self.file_name.fullmatch(base_name(file))) and (
                task := re.fullmatch(benchmark.tasks, named["task"])
            ):
                runs.append(
                    Run(
                        model=row["fullname"],
                        benchmark=name,
                        subtask=task[1] if task.groups() else None,
                        file=file,
                        load=cache(partial(self.load, file, named["task"])),
                        weights=_weights(row),
                        time=digits(named["time"]),
                        scoring=benchmark.scoring,
                        metric=benchmark.metric,
                        shown=self._shown(row, benchmark),
                        displayed=Published.of(row[benchmark.column], 100) if self.has_raw else None,
                    )
                )
        runs.sort(key=lambda run: run.time)
        until = sorted({run.time for run in runs}, reverse=True)
        attempts = [list({run.subtask: run for run in runs if run.time <= time}.values()) for time in until]
        return [attempt for attempt in attempts if len(attempt) == len(attempts[0])]

    def _confirmed(self, attempt: Attempt, results: Mapping[str, File]) -> bool:
        """Whether the runs' own results are near the table's score. Their mean is near enough for a first guess."""
        scores, metric = [], attempt[0].metric
        with suppress(SourceError, KeyError, TypeError, AttributeError):
            for run in attempt:
                named = self.file_name.fullmatch(base_name(run.file))
                own = jsonfiles.document(results[run.time])["results"][named["task"] if named else ""]
                scores.append(
                    fmean(
                        v
                        for k, v in own.items()
                        if k.partition(",")[0] == metric or k.endswith(f"_level_{metric},none")
                    )
                )
            return bool(attempt[0].shown and attempt[0].shown.agrees(fmean(scores)))
        return False

    def _settle(self, row: Row, attempts: Sequence[Attempt], found: Found) -> None:
        """Take the first attempt that is whole and gives the table's score; failing that, the fullest.

        A smoke test, or the run of another precision, never stands in for the one that is missing.
        """
        first, name = attempts[0][0], row["entry"].name
        benchmark = self.benchmarks[first.benchmark]
        tried: list[tuple[int, bool, Attempt]] = []
        others = [shown for other in row["precisions"] if other is not row and (shown := self._shown(other, benchmark))]
        fault = "It has only smoke tests, or runs of another precision."
        for attempt in attempts:
            try:
                measured = [(run, m) for run in attempt for key, m in run.load().items() if key.metric == run.metric]
            except SourceError as error:
                fault = str(error).removesuffix(" Write it again, or remove it.")
                if isinstance(error, UnavailableError):
                    tried.clear()
                    break
                continue
            items = [item for run, one in measured for item in in_benchmark(run, one.items)]
            if (score := recompute(items, benchmark.scoring)) is None:
                fault = f"Its files have no {benchmark.metric}."
                continue
            is_own = first.shown is not None and first.shown.agrees(score)
            is_anothers = not is_own and any(shown.agrees(score) for shown in others)
            if is_anothers or all(len(one.items) <= SMOKE_TEST for _, one in measured):
                continue
            agrees = is_own or first.shown is None
            tried.append((min(len(items), benchmark.items), agrees, attempt))
            if agrees and len(items) >= benchmark.items:
                break
        if not tried:
            found.lacks(name, "unavailable", f"{name} is left out of {first.benchmark}. {fault}")
            return
        size, _, best = max(tried, key=lambda outcome: outcome[:2])
        if size < benchmark.items:
            found.lacks(
                name, "incomplete_run", f"{name} has {size:,} of the {benchmark.items:,} items of {first.benchmark}."
            )
        found.runs += best

    def _shown(self, row: Row, benchmark: Benchmark) -> Published | None:
        return (
            Published.of(row[f"{benchmark.column} Raw"]) if self.has_raw else Published.of(row[benchmark.column], 100)
        )


def _weights(row: Row) -> dict[str, str]:
    return {"precision": row["Precision"]} if row.get("Precision") else {}
