"""An old and a new run as two models of one board, from two targets or from the board that has both."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from auditor.errors import InputError, OptionError
from auditor.loading.boards import load_board
from auditor.loading.labels import without_unlabelled
from auditor.loading.published import refuse_item_work
from auditor.loading.selection import arrange, keep_models
from auditor.loading.targets import PIPED, NoItemsError, as_paths, not_found, open_board, plan_local, read_plan
from auditor.model.board import Benchmark, Board
from auditor.model.source import Source
from auditor.options.read import ReadOptions
from auditor.storage.exports.files import is_export
from auditor_adapters.core.metrics import ACCURACY, computed_name, passes
from auditor_adapters.core.provenance import DOUBTS, ErrorsNotice, Notice, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.assembly import RunsPlan
from auditor_adapters.runs.sides import check_one_model, read_sides
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import choose, listing, one_meant, quoted, suggest
from auditor_adapters.support.sql import literal
from auditor_adapters.table.counted import unlike_references
from auditor_adapters.table.in_memory import vector_pairing
from auditor_adapters.table.item_ids import pair_items
from auditor_adapters.table.reader import TABLE

OLD, NEW = "OLD", "NEW"
# Formats hash their questions each in its own way, but share the text that stands before the choices.
QUESTION_DIGEST = r"md5(nullif(trim(split_part(facts[1], e'\n\nA. ', 1)), ''))[:16]"


@dataclass(frozen=True)
class Sides:
    """`old` and `new` are models of `board`, which may have others. `names` are what the user called the two."""

    board: Board
    old: str
    new: str
    names: tuple[str, str]
    formats: tuple[str, str]


def open_sides(old: Any, new: Any, board: Any, reading: ReadOptions, *, in_batches: bool = False) -> Sides:
    """`old` and `new` are targets or, where a `board` is given, names of its models. `new` may be `in_batches`."""
    batches = (NEW if board is None else str(new)) if in_batches else None
    reading = replace(reading, explains=True, batches=batches)
    sides = _of_targets(old, new, reading) if board is None else _of_board(str(old), str(new), board, reading)
    for benchmark in sides.board.benchmarks:
        _check_one_scale(benchmark, sides)
    return sides


def _check_one_scale(benchmark: Benchmark, sides: Sides) -> None:
    """Fractions against percentages or ratings. A range says that the scores are meant as they are."""
    pair, items = (sides.old, sides.new), benchmark.item_scores
    if items is None or benchmark.scoring.range or benchmark.corpus or not set(pair) <= set(benchmark.models):
        return
    scores = {model: items.scores_of(model) for model in pair}
    for small, large in (pair, pair[::-1]):
        if scores[small].min() >= 0 and scores[small].max() <= 1 and np.median(scores[large]) > 2:
            low, high = benchmark.extremes
            raise InputError(
                f"{benchmark.name and f'{benchmark.name}: '}{small} scores from 0 to 1, and {large} up to {high:.6g}. "
                "Put both on one scale; a % sign marks a percentage. If the scores are meant as they are, add "
                f"--range {math.floor(min(low, 0))} {math.ceil(high)}."
            )


def open_baseline(target: Any, reading: ReadOptions) -> Board:
    """As a diff will read it: as OLD, or else as the board that OLD is on."""
    paths = [path for path in as_paths(target) or () if path != PIPED]
    if len(paths) == 1 and (not paths[0].exists() or is_export(paths[0])):
        return open_board(target, reading)
    plan, name = plan_local(target, replace(reading.request(), one_model=True))
    try:
        with Scores() as scores:
            provenance, source = read_plan(plan, name, scores, reading)
            scores.rewrite(model=f"coalesce(nullif(model, ''), {literal(OLD)})")
            return load_board(scores, provenance, source, reading, by_item=len(scores.distinct("model")) == 1)
    except SourceError:
        if len(plan.files) > 1:
            # Each file may be a model of a board.
            with suppress(SourceError, InputError):
                return open_board(target, reading)
        elif _is_published(target, reading):
            refuse_item_work(name, reading, by_item=True)
        raise


def _is_published(target: Any, reading: ReadOptions) -> bool:
    try:
        return open_board(target, replace(reading, batches=None)).published
    except (SourceError, InputError):
        return False


def _of_board(old: str, new: str, target: Any, reading: ReadOptions) -> Sides:
    try:
        board = open_board(target, reading, by_item=reading.usual_texts)
    except NoItemsError:
        board = open_board(target, reading)
    for name in (old, new):
        board.check_scored(name)
    # Any diff can be checked as a gate, which must not take a part of a name for another model if its own is missing.
    old, new = (one_meant(name, board.models, "model", board.source.name, whole=True) for name in (old, new))
    if old == new:
        raise InputError(f"A diff needs two models, but {old!r} was given twice.")
    board = without_unlabelled(board, (old, new))
    theirs = tuple(benchmark for benchmark in board.benchmarks if {old, new}.intersection(benchmark.models))
    return Sides(replace(board, benchmarks=theirs), old, new, (old, new), (board.source.adapter,) * 2)


def _of_targets(old: Any, new: Any, reading: ReadOptions) -> Sides:
    if unfit := reading.given("rename", "labels"):
        raise OptionError(f"{unfit[0]} is for the models of one board. Give their names, and the board with --in.")
    targets = {OLD: old, NEW: new}
    _check_paths(targets)
    request = replace(reading.request(), one_model=True)
    pairing = vector_pairing(targets, request)
    formats = _format(old, request), _format(new, request)
    unlike = formats[0] != formats[1]
    planned = {
        side: plan_local(target, (_beside_another_format(request, own, formats) if unlike else request).of_side(side))
        for (side, target), own in zip(targets.items(), formats, strict=True)
    }
    (old_plan, old_name), (new_plan, new_name) = planned.values()
    where = f"{old_name} and {new_name}"
    with ExitStack() as held:
        scores = held.enter_context(Scores())
        if isinstance(old_plan, RunsPlan) and isinstance(new_plan, RunsPlan) and not unlike:
            provenance = read_sides({OLD: old_plan, NEW: new_plan}, request, where, scores)
            reading = replace(reading, benchmark=())
        else:
            parts = {
                side: _Part.read(side, *own, held.enter_context(Scores()), reading) for side, own in planned.items()
            }
            provenance = _joined(parts, request, where, scores, unlike=unlike)
        provenance = replace(provenance, notices=(*pairing, *provenance.notices))
        provenance = arrange(scores, provenance, replace(reading, models=()), where)
        source = Source.of(provenance, where, "dataframe" if as_paths(old) is as_paths(new) is None else "file")
        board = load_board(scores, provenance, source, reading, by_item=True)
    return Sides(board, OLD, NEW, (old_name, new_name), formats)


def _check_paths(targets: Mapping[str, Any]) -> None:
    paths = [path for target in targets.values() for path in as_paths(target) or ()]
    if paths.count(PIPED) > 1:
        raise OptionError("Only one of OLD and NEW can be standard input.")
    for path in paths:
        if path != PIPED and not path.exists():
            raise InputError(f"{not_found(path, 'file or folder', [])} If it is a model, name its board with --in.")


def _format(target: Any, request: Request) -> str:
    """Whatever options are given, since those may be meant for the other side. A fault shows when it is read."""
    with suppress(SourceError):
        if (paths := as_paths(target)) is not None and PIPED not in paths:
            plan = plan_local(target, Request(exclude=request.exclude, items=request.items))[0]
            if isinstance(plan, RunsPlan):
                return plan.about.source
    return TABLE.source


def _beside_another_format(request: Request, own: str, formats: Collection[str]) -> Request:
    """Each side takes the options that fit its format. Their questions can be matched only by their texts."""
    request = replace(request, texts=Texts._fields, match="id" if request.match == "question" else request.match)
    if own == TABLE.source:
        computed = [own for own in request.metrics if computed_name(own[1]) and (request.references or request.per)]
        return replace(request, metrics=computed, filters=(), items=None)
    return (
        replace(request, columns={}, references=(), per=None)
        if TABLE.source in formats
        else replace(request, beside_another_harness=True)
    )


@dataclass(frozen=True)
class _Part:
    """One side, read by itself."""

    scores: Scores
    provenance: Provenance

    @classmethod
    def read(cls, side: str, plan: Plan, name: str, scores: Scores, reading: ReadOptions) -> "_Part":
        about, models = plan.read(scores), scores.distinct("model")
        if reading.models and not plan.names_models and any(models):
            models = choose(models, reading.models, "model", name)
            about = keep_models(scores, about, models)
        check_one_model(side, name, models, joined=bool(reading.repeats))
        scores.rewrite(model=literal(side))
        own = replace(
            about,
            origins=tuple(replace(origin, model=side) for origin in about.origins),
            checks=tuple(replace(check, model=side) for check in about.checks),
            entries=tuple(replace(entry, name=side) for entry in about.entries),
            unread=(side,) if about.unread else (),
            notices=tuple(_of_side(notice, side, models[0]) for notice in about.notices),
        )
        return cls(scores, own)

    def as_benchmark(self, name: str) -> "_Part":
        self.scores.rewrite(benchmark=literal(name))
        return replace(self, provenance=replace(self.provenance, scoring=dict.fromkeys([name], *self.rules)))

    @property
    def rules(self) -> list[Scoring]:
        return list(self.provenance.scoring.values())


def _of_side(notice: Notice, side: str, model: str) -> Notice:
    if isinstance(notice, ErrorsNotice):
        return replace(notice, errors=((side, sum(errors for name, errors in notice.errors if name in (model, ""))),))
    return replace(notice, message=notice.message.replace(model, side, 1)) if notice.code in DOUBTS else notice


def _joined(parts: Mapping[str, _Part], request: Request, where: str, scores: Scores, *, unlike: bool) -> Provenance:
    """Add both sides to `scores`, and pair their items as those of two models' tables. `unlike` formats need more."""
    notices = [notice for part in parts.values() for notice in part.provenance.notices]
    if sum(notice.code == "no_repeats" for notice in notices) < len(parts):
        notices = [notice for notice in notices if notice.code != "no_repeats"]
    names = [name for part in parts.values() for name in part.provenance.scoring]
    if len(set(names)) == len(names) == 2 and (unlike or not all(names)):
        parts = {side: part.as_benchmark(names[1] or names[0]) for side, part in parts.items()}
        if all(names):
            notices.append(Notice("one_benchmark", f"{quoted(names)} are taken to be one benchmark."))
    for part in parts.values():
        scores.absorb(part.scores)
    if unlike:
        scores.rewrite(digest=QUESTION_DIGEST)
        scores.question_columns.add("question")
        notices += _unproved_questions(scores)
    notices += pair_items(
        scores, replace(request, repeats=None, one_model=False, batches=None), where, scores.question_columns
    )
    scores.settle(cluster="coalesce(cluster, max(cluster) over (partition by benchmark, item))")
    old, new = (part.provenance for part in parts.values())
    if not unlike:
        graded = old.source == TABLE.source and any(computed_name(name) == ACCURACY for _, name in request.metrics)
        notices += unlike_references(scores, ACCURACY if graded else next(iter(old.scoring.values())).metric)
    _check_measures(request, old, new)
    return Provenance(
        source=listing(dict.fromkeys([old.source, new.source])),
        origins=old.origins + new.origins,
        scoring={name: _scoring(name, old, new) for name in sorted({*old.scoring, *new.scoring})},
        notices=tuple(dict.fromkeys(notices)),
        partial=old.partial or new.partial,
        unread=old.unread + new.unread,
        checks=old.checks + new.checks,
        entries=old.entries + new.entries,
    )


def _check_measures(request: Request, *sides: Provenance) -> None:
    origins = [origin for side in sides for origin in side.origins]
    computed = {rules.metric for side in sides for rules in side.scoring.values()} - {None}
    computed |= {ACCURACY for side in sides if side.source == TABLE.source}
    for kind, asked in (("metric", request.metrics), ("filter", request.filters)):
        taken = {getattr(origin, kind) or "none" for origin in origins if origin.task is not None}
        for _, name in asked:
            if name not in taken and not (kind == "metric" and (passes(name) or computed_name(name) in computed)):
                raise InputError(f"--{kind}: neither run is scored by the {kind} {name!r}. {suggest(name, taken)}")


def _unproved_questions(scores: Scores) -> Iterator[Notice]:
    if scores.fetch("select 1 from scores group by model having count(digest) = 0"):
        yield Notice(
            "unproved_questions",
            "The runs are in different formats, and one does not hold its questions. So it is not proved that their "
            "item ids stand for the same questions.",
        )


def _scoring(name: str, old: Provenance, new: Provenance) -> Scoring:
    """A harness knows how its benchmark is scored, where a table does not."""
    having = [about for about in (old, new) if name in about.scoring]
    known = [about.scoring[name] for about in having if about.entries]
    metrics = {about.scoring[name].metric for about in having}
    if len({(rules.lower_is_better, rules.weighted) for rules in known}) > 1 or len(metrics) > 1:
        raise InputError(
            f"{OLD} and {NEW} score {name} in different ways. Choose a metric that both have with --metric."
        )
    return known[0] if known else having[0].scoring[name]
