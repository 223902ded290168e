"""The way from runs to a board: select, load, choose a measure, check, and add to `Scores`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from auditor_adapters.core.provenance import Check, Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, Plan, Request
from auditor_adapters.runs import clusters, published, questions
from auditor_adapters.runs.comparability import comparable
from auditor_adapters.runs.copies import fold_copies
from auditor_adapters.runs.entrants import Entrant, in_benchmark
from auditor_adapters.runs.entries import unlike_shots
from auditor_adapters.runs.faults import FaultPolicy
from auditor_adapters.runs.loader import load_entrants
from auditor_adapters.runs.measures import choose_measures
from auditor_adapters.runs.reruns import seeds_apart
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run
from auditor_adapters.runs.selection import select
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing


def plan_of(
    files: Sequence[File],
    find: Callable[[], FoundRuns],
    request: Request,
    about: Provenance,
    notices: Sequence[Notice] = (),
    where: str = "",
) -> Plan:
    """The plan of a source whose files hold runs. `about` has its name, title and credit."""

    def read(scores: Scores) -> Provenance:
        return _Assembly(find(), request, where or about.title or about.source).read(scores, about)

    return Plan(files, read, notices, names_models=True)


def plan_known(found: FoundRuns, request: Request, about: Provenance) -> Plan:
    """The plan of a source that knows its runs before it has their files, and so fetches only the chosen ones."""
    files = select(found.runs, request, about.title or about.source).files(request) if found.runs else []
    return plan_of(files, lambda: FoundRuns.joined([found]), request, about)


@dataclass
class _Assembly:
    found: FoundRuns
    request: Request
    where: str
    origins: list[Origin] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    def read(self, scores: Scores, about: Provenance) -> Provenance:
        request, found = self.request, self.found
        self._require(found.runs)
        selection = select(found.runs, request, self.where)
        faults = FaultPolicy(found, {entry.name for entry in selection.entries})
        entrants = load_entrants(selection.tasks, request, faults)
        self._require(entrants)
        self._check_cluster_field(entrants)
        by_benchmark = dict(sorted(grouped(entrants, lambda entrant: entrant.benchmark).items()))
        scoring = {}
        for benchmark, (measure, chosen) in choose_measures(by_benchmark, request, faults).items():
            if kept := comparable(chosen, measure, request, faults):
                scoring[benchmark] = self._add(benchmark, kept, measure, scores)
        self._require(self.origins)
        stored = {(origin.model, origin.task) for origin in self.origins}
        ranked = [entry for entry in selection.entries if (entry.name, entry.task) in stored]
        memory = {entry.identity: entry for entry in (*request.remembered, *selection.entries)}
        notices = (*unlike_shots(ranked), *seeds_apart(ranked), *found.notices, *published.mismatches(self.checks))
        return replace(
            about,
            origins=tuple(self.origins),
            scoring=scoring,
            notices=(*about.notices, *dict.fromkeys(notices)),
            partial=bool(found.unread),
            unread=tuple(sorted(set(found.unread))),
            checks=tuple(self.checks),
            entries=tuple(memory.values()),
        )

    def _require(self, runs: Sequence[object]) -> None:
        if not runs:
            notices = sorted(self.found.notices, key=lambda notice: notice.code != "unavailable")
            reasons = " ".join(notice.message for notice in notices[:5])
            options = "--exclude, --models and --benchmark" if self.request.exclude else "--models and --benchmark"
            raise SourceError(f"{self.where} gives no item scores. {reasons or f'Check {options}.'}")

    def _check_cluster_field(self, entrants: Sequence[Entrant]) -> None:
        """A mistyped field would leave the items without clusters, and their errors too small."""
        asked = self.request.columns.get("cluster")
        if not asked or clusters.are_ignored(self.request) or any(run.subtask for one in entrants for run in one.runs):
            return
        measured = (one for entrant in entrants for own in entrant.loaded for one in own.values())
        if all(item.cluster is None for one in measured for item in one.items):
            raise SourceError(
                f"--cluster-column: no item of {self.where} has the field {asked!r}. "
                "Name a field of lm-eval's documents or of Inspect's metadata, or leave the flag out."
            )

    def _add(self, benchmark: str, entrants: Sequence[Entrant], measure: Measure, scores: Scores) -> Scoring:
        parts = [part for entrant in entrants for part in entrant.parts(measure)]
        scoring = _scoring(parts)
        for entrant in entrants:
            self._account_for(entrant, measure, scoring)
        for remarks in dict.fromkeys(run.remarks for run, _ in parts if run.remarks):
            self.found.notices += remarks([(run.model, measured) for run, measured in parts if run.remarks == remarks])
        by_model = grouped(entrants, lambda entrant: entrant.model)
        board: questions.ItemsByModel = {
            model: [item for entrant in own for item in entrant.as_runs()] for model, own in by_model.items()
        }
        if scoring.average == "micro" and (folded := fold_copies(benchmark, board, scoring, self.found)):
            board, scoring = folded
        if clusters.are_ignored(self.request):
            board = {model: [item._replace(cluster=None) for item in items] for model, items in board.items()}
        for model, items in board.items():
            scores.add_items(listing((entrant.files for entrant in by_model[model]), 1), benchmark, model, items)
        return scoring

    def _account_for(self, entrant: Entrant, measure: Measure, scoring: Scoring) -> None:
        """Record where an entrant's items are from, and check them against what its files and its board say."""
        model, benchmark, parts = entrant.model, entrant.benchmark, entrant.parts(measure)
        short = []
        for run, measured in parts:
            self.origins.append(Origin(run.file.name, run.file.revision, {}, model, run.task, *measure))
            if own := published.in_unit(measured.published, measured.items):
                score = published.recompute(measured.items, Scoring(measured.average))
                self.checks += published.check(model, run.task, score, own)
            size = len({item.id for item in measured.items})
            if not run.finished:
                short.append(f"{run.file.name} is from a run that did not finish")
            elif size < (run.size or 0):
                short.append(f"{run.file.name} has {size:,} of {run.size:,} items")
            self.found.notices += measured.notices
        if short:
            more = len(short) - 1
            others = f", and {count(more, 'more file is', 'more files are')} short" if more else ""
            self.found.lacks(model, "incomplete_run", f"{model} on {benchmark} is incomplete: {short[0]}{others}.")
        run, wholes = parts[0][0], {measured.whole for _, measured in parts}
        if not (run.shown or run.displayed or any(wholes)):
            return
        items = [item for part, measured in parts for item in in_benchmark(part, measured.items)]
        # Subtasks from several runs have no published score together.
        whole = published.in_unit(wholes.pop(), items) if len(wholes) == 1 else None
        shown = list(published.check(model, benchmark, published.recompute(items, scoring), run.shown or whole))
        self.checks += shown
        if all(check.agrees for check in shown):
            score = published.recompute(items, scoring, displayed=True)
            self.checks += published.check(model, f"{benchmark}/displayed", score, run.displayed)


def _scoring(parts: Sequence[tuple[Run, Measured]]) -> Scoring:
    ranges = [measured.range for _, measured in parts if measured.range]
    # A run with one subtask cannot show how they are averaged.
    scoring = max((run.scoring for run, _ in parts), key=lambda scoring: scoring.average == "macro")
    return replace(
        scoring,
        average="macro" if any(measured.average == "macro" for _, measured in parts) else scoring.average,
        range=(min(r[0] for r in ranges), max(r[1] for r in ranges)) if len(ranges) == len(parts) else None,
        lower_is_better=any(measured.lower_is_better for _, measured in parts),
        weighted=any(measured.weighted for _, measured in parts),
    )
