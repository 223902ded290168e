"""Making a board of the runs that a source found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from auditor_adapters.errors import SourceError, UnavailableError
from auditor_adapters.grouping import grouped
from auditor_adapters.names import count, listing
from auditor_adapters.provenance import Check, Notice, Origin, Provenance, Scoring
from auditor_adapters.runs import published, questions
from auditor_adapters.runs.measures import Loaded, choose_measures
from auditor_adapters.runs.run import Found, Measure, Measured, Run
from auditor_adapters.runs.selection import select
from auditor_adapters.scores import Item, Scores
from auditor_adapters.source import File, Plan, Request


def plan_of(
    files: Sequence[File],
    find: Callable[[], Found],
    request: Request,
    about: Provenance,
    notices: Sequence[Notice] = (),
    where: str = "",
) -> Plan:
    """The plan of a source whose files hold runs. `about` has its name, title and credit."""

    def read(scores: Scores) -> Provenance:
        return _Assembly(find(), request, where or about.title or about.source).read(scores, about)

    return Plan(files, read, notices, names_models=True)


def plan_known(found: Found, request: Request, about: Provenance) -> Plan:
    """The plan of a source that knows its runs before it has their files, and so fetches only the chosen ones."""
    return plan_of(select(found.runs, request, about.title or about.source).files, lambda: found, request, about)


@dataclass
class _Assembly:
    found: Found
    request: Request
    where: str
    origins: list[Origin] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    def read(self, scores: Scores, about: Provenance) -> Provenance:
        request = self.request
        self._require(self.found.runs)
        selection = select(self.found.runs, request, self.where)
        self.found.notices += selection.notices
        loaded = self._load(selection.runs)
        self._require(loaded)
        self._check_cluster_field(loaded)
        by_benchmark = dict(sorted(grouped(loaded, lambda pair: pair[0].benchmark).items()))
        measures = choose_measures(by_benchmark, request)
        scoring = {name: self._add(name, runs, measures[name], scores) for name, runs in by_benchmark.items()}
        memory = {entry.identity: entry for entry in (*request.remembered, *selection.entries)}
        return replace(
            about,
            origins=tuple(self.origins),
            scoring=scoring,
            notices=(*about.notices, *self.found.notices, *published.mismatches(self.checks)),
            partial=bool(self.found.unread),
            unread=tuple(sorted(set(self.found.unread))),
            checks=tuple(self.checks),
            entries=tuple(memory.values()),
        )

    def _require(self, runs: Sequence[object]) -> None:
        if not runs:
            reasons = " ".join(notice.message for notice in self.found.notices[:5])
            raise SourceError(f"{self.where} gives no item scores. {reasons or 'Check --models and --benchmark.'}")

    def _check_cluster_field(self, loaded: Sequence[Loaded]) -> None:
        """A mistyped field would leave the items without clusters, and their errors too small."""
        asked = self.request.columns.get("cluster")
        if not asked or asked.lower() == "none":
            return
        items = (item for run, own in loaded for measured in own.values() for item in in_benchmark(run, measured.items))
        if all(item.cluster is None for item in items):
            raise SourceError(
                f"--cluster-column: no item of {self.where} has the field {asked!r}. "
                "Name a field of lm-eval's documents or of Inspect's metadata, or leave the flag out."
            )

    def _load(self, runs: Sequence[Run]) -> list[Loaded]:
        """A model whose benchmark cannot be had whole is left out of it, since a part would rank wrongly."""
        loaded = []
        for (model, benchmark), parts in grouped(runs, lambda run: (run.model, run.benchmark)).items():
            try:
                loaded += [(run, run.load()) for run in parts]
            except UnavailableError as error:
                self.found.lacks(model, "unavailable", f"{model} is left out of {benchmark}. {error}")
        for run, measured in loaded:
            if not measured:
                raise SourceError(f"{run.file.name} holds no scores. Write it again, or remove it.")
        return loaded

    def _add(self, benchmark: str, loaded: Sequence[Loaded], measure: Measure, scores: Scores) -> Scoring:
        parts = [(run, measured[measure]) for run, measured in loaded]
        scoring = self._scoring(benchmark, parts)
        by_model = grouped(parts, lambda part: part[0].model)
        board: questions.Board = {
            model: self._items(model, benchmark, own, measure, scoring) for model, own in by_model.items()
        }
        if self.request.match == "question":
            board = {model: questions.by_question(benchmark, model, items) for model, items in board.items()}
        else:
            self.found.notices += questions.check_questions(benchmark, board, self.request.match)
        if scoring.average == "micro" and (folded := questions.fold_copies(board)):
            board, weight, rows = folded
            scoring = self._folded(benchmark, scoring, board, weight, rows)
        if self.request.columns.get("cluster", "").lower() == "none":
            board = {model: [item._replace(cluster=None) for item in items] for model, items in board.items()}
        for model, items in board.items():
            files = listing((run.file.name for run, _ in by_model[model]), 1)
            scores.add_items(files, benchmark, model, items)
        return scoring

    def _scoring(self, benchmark: str, parts: Sequence[tuple[Run, Measured]]) -> Scoring:
        if len({measured.lower_is_better for _, measured in parts}) > 1:
            raise SourceError(f"The runs of {benchmark} disagree on whether lower is better. Choose with --models.")
        ranges = [measured.range for _, measured in parts if measured.range]
        # A run with one subtask cannot show how they are averaged.
        scoring = max((run.scoring for run, _ in parts), key=lambda scoring: scoring.average == "macro")
        return replace(
            scoring,
            range=(min(r[0] for r in ranges), max(r[1] for r in ranges)) if len(ranges) == len(parts) else None,
            lower_is_better=parts[0][1].lower_is_better,
            weighted=any(measured.weighted for _, measured in parts),
        )

    def _items(
        self, model: str, benchmark: str, parts: Sequence[tuple[Run, Measured]], measure: Measure, scoring: Scoring
    ) -> list[Item]:
        """One model's items on all subtasks, checked against what its files and its board say."""
        items: list[Item] = []
        short = []
        for run, measured in parts:
            self.origins.append(Origin(run.file.name, run.file.revision, {}, model, run.task, *measure))
            own = list(in_benchmark(run, measured.items))
            self.checks += published.check(model, run.task, published.recompute(own, Scoring()), measured.published)
            size = len({item.id for item in own})
            if not run.finished:
                short.append(f"{run.file.name} is from a run that did not finish")
            elif size < (run.size or 0):
                short.append(f"{run.file.name} has {size:,} of {run.size:,} items")
            self.found.notices += measured.notices
            items += own
        if short:
            more = len(short) - 1
            others = f", and {count(more, 'more file is', 'more files are')} short" if more else ""
            self.found.lacks(model, "incomplete_run", f"{model} on {benchmark} is incomplete: {short[0]}{others}.")
        run, wholes = parts[0][0], {measured.whole for _, measured in parts}
        # Subtasks from several runs have no published score together.
        whole = wholes.pop() if len(wholes) == 1 else None
        shown = list(published.check(model, benchmark, published.recompute(items, scoring), run.shown or whole))
        self.checks += shown
        if all(check.agrees for check in shown):
            score = published.recompute(items, scoring, displayed=True)
            self.checks += published.check(model, f"{benchmark}/displayed", score, run.displayed)
        return items

    def _folded(self, benchmark: str, scoring: Scoring, board: questions.Board, weight: float, rows: int) -> Scoring:
        units = len({item.id for items in board.values() for item in items})
        message = (
            f"{benchmark}: {rows:,} rows are {count(units, 'question')}, each counted once and weighted by its copies."
        )
        self.found.notices.append(Notice("copied_questions", message))
        shares = all(0 <= (item.score or 0) <= weight for items in board.values() for item in items)
        if weight == 1 or not (scoring.range or shares):
            return scoring
        low, high = scoring.range or (0.0, 1.0)
        return replace(
            scoring, range=(min(low * weight, 0), max(high * weight, 0)), weighted=scoring.weighted or shares
        )


def in_benchmark(run: Run, items: Sequence[Item]) -> Iterator[Item]:
    """A subtask is its items' cluster, and part of their ids, which start again in each."""
    for item in items:
        yield item if run.subtask is None else item._replace(id=f"{run.subtask}/{item.id}", cluster=run.subtask)
