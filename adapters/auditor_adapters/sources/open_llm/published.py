"""An Open LLM Leaderboard's own table as a board of published scores. It needs no token and no run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.core.published import UNROUNDED, PublishedScore, add_published
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.aggregates import as_gpqa
from auditor_adapters.runs.run import Published
from auditor_adapters.runs.selection import choose_benchmarks
from auditor_adapters.sources.open_llm.table import Cells, Leaderboard, read_table
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import choose, count, listing, suggest

KEY = "eval_name"


def plan_published(board: Leaderboard, request: Request) -> Plan:
    asked = choose_benchmarks(list(board.benchmarks), request, board.about.source)
    chosen = [name for name in asked if board.benchmarks[name].no_bounds is None]
    why = "; ".join(f"{name} {board.benchmarks[name].no_bounds}" for name in asked if name not in chosen)
    if not chosen:
        raise SourceError(f"Nothing follows from those scores alone: {why}. Pull the items, without --published.")
    said = f"Left out, since their scores alone bound nothing: {why}."
    notices = (Notice("skipped_benchmark", said),) if why else ()
    files = Repository(board.contents).tables("data/train")

    def read(scores: Scores) -> Provenance:
        rows = read_table(board, chosen, files)
        table = _chosen({cells.get(KEY) or _name(cells): cells for cells in rows if cells["fullname"]}, board, request)
        flagged = sorted(name for name, cells in table.items() if board.is_flagged(cells))
        if request.best:
            table = {name: cells for name, cells in table.items() if name not in flagged}
        published = [row for name, cells in table.items() for row in _scores(board, chosen, name, cells)]
        if not published:
            raise SourceError(f"{board.about.source} gives those models no scores. Check --models and --benchmark.")
        add_published(scores, board.contents, published)
        lacking = sorted({*table} - {row.model for row in published})
        return replace(
            board.about,
            origins=tuple(Origin(file.name, file.revision) for file in files),
            scoring={name: Scoring(range=(0.0, 1.0)) for name in scores.distinct("benchmark")},
            notices=(*notices, *_about_models(flagged, lacking, passed_over=bool(request.best))),
            published=True,
        )

    return Plan(files, read, notices, names_models=True)


def _name(cells: Cells) -> str:
    """As the board builds its key."""
    return "_".join(filter(None, (cells["fullname"].replace("/", "_"), cells.get("Precision"))))


def _chosen(table: dict[str, Cells], board: Leaderboard, request: Request) -> dict[str, Cells]:
    """A model's own name stands for all its precisions."""
    for old, new in request.rename.items():
        if old not in table or new in table:
            fault = f"there is no model {old!r}. {suggest(old, table)}" if old not in table else f"{new!r} is taken."
            raise SourceError(f"--rename: {fault}")
        table[new] = table.pop(old)
    known = sorted({*table, *(cells["fullname"] for cells in table.values())})
    picked = set(choose(known, request.models, "model", board.about.source)) - request.exclude.among(known, "model")
    unwanted = request.exclude.among(known, "model")
    names = {name: {name, cells["fullname"]} for name, cells in table.items()}
    return {name: table[name] for name, own in names.items() if own & picked and not own & unwanted}


def _scores(board: Leaderboard, benchmarks: Sequence[str], model: str, cells: Cells) -> Iterator[PublishedScore]:
    for name in benchmarks:
        if (shown := board.shown(cells, name)) and 0 <= shown.score <= 1:
            row = PublishedScore(name, model, shown.score, _rounding(board, shown), board.benchmarks[name].items)
            yield as_gpqa(row) if name == "gpqa" else row


def _rounding(board: Leaderboard, shown: Published) -> float:
    """The raw columns are given in full, whatever digits one of their scores happens to end in."""
    return UNROUNDED if board.has_raw else shown.tolerance


def _about_models(flagged: Sequence[str], lacking: Sequence[str], *, passed_over: bool) -> Iterator[Notice]:
    if flagged:
        start = "--best passes over" if passed_over else "The ranks include"
        yield Notice(
            "flagged_models", f"{start} {count(len(flagged), 'model')} that the board flagged: {listing(flagged, 3)}."
        )
    if lacking:
        yield Notice("no_published_score", f"Left out, since the table gives no score: {listing(lacking, 3)}.")
