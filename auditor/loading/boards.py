"""From item scores to a board: which models take part, what a missing item counts as, and the tallies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.loading.matrix import ScoreMatrix, SizeBudget, check_once_each, matrix_of, read_rows
from auditor.loading.plain_mean import unlike_plain_mean
from auditor.loading.screening import Screen
from auditor.model.board import Benchmark, Board, check_scoring, chosen_scoring, known_range
from auditor.model.source import Source
from auditor.options.read import Missing, ReadOptions
from auditor_adapters.core.provenance import Notice, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import count, listing
from auditor_adapters.table.headers import LOWER_IS_BETTER, has_word
from auditor_stats.base.arrays import Floats, divide
from auditor_stats.paired.tally import ItemTally


def load_board(scores: Scores, provenance: Provenance, source: Source, reading: ReadOptions) -> Board:
    where, policy = source.name, reading.missing or "pairwise"
    benchmarks, notices = [], list(provenance.notices)
    room, screen = SizeBudget(where), Screen(scores, where, stored=source.kind == "stored")
    for name, default in provenance.scoring.items():
        scoring = chosen_scoring(name, default, reading)
        with scores.working(f"Arranging the scores of {name or where}"):
            rows = read_rows(scores, name, room, labelled=reading.judged)
            check_once_each(scores, rows)
            rows, screened = screen.sift(rows, scoring)
            matrix = matrix_of(scores, rows, where)
        check_scoring(where, name, scoring, matrix.extremes)
        worst = _worst_score(scoring, matrix, where) if policy == "wrong" else None
        if matrix.blanks and worst is not None:
            matrix = matrix_of(scores, rows, where, blank_as=worst)
        del rows
        matrix, said = _handle_missing(matrix, policy, worst, f"{where}, {name}" if name else where)
        notices += [about(name, notice) for notice in (*screened, *said)]
        benchmarks.append(_tallied(name, matrix, scoring))
    notices += _doubtful_direction(provenance, source, reading)
    notices += unlike_plain_mean(scores, provenance, benchmarks, stored=screen.stored)
    return Board(source, tuple(benchmarks), policy, tuple(notices), provenance.unread_names)


def sifted(scores: Scores, provenance: Provenance, source: Source, reading: ReadOptions) -> Provenance:
    """The checks of `load_board`, for work that goes on with the rows themselves."""
    if scores.fetch("select 1 from scores group by benchmark, model, level, item, run having count(*) > 1 limit 1"):
        raise scores.repeat_error()
    screen, notices = Screen(scores, source.name, stored=source.kind == "stored"), list(provenance.notices)
    for name, default in provenance.scoring.items():
        _, said = screen.sift(read_rows(scores, name, SizeBudget(source.name)), chosen_scoring(name, default, reading))
        notices += [about(name, notice) for notice in said]
    return replace(provenance, notices=(*notices, *_doubtful_direction(provenance, source, reading)))


def _doubtful_direction(provenance: Provenance, source: Source, reading: ReadOptions) -> Iterator[Notice]:
    names = sorted({name for o in provenance.origins if has_word(name := o.columns.get("score", ""), LOWER_IS_BETTER)})
    said = reading.lower_is_better is not None or any(
        scoring.lower_is_better for scoring in provenance.scoring.values()
    )
    if names and not said and source.kind != "stored":
        message = f"A higher {names[0]!r} counts as better. If it is worse, add --lower-is-better."
        yield Notice("doubtful_direction", message)


def about(benchmark: str, notice: Notice) -> Notice:
    """The notice, saying which benchmark it concerns where that has a name."""
    return replace(notice, message=f"{benchmark}: {notice.message}") if benchmark else notice


def _worst_score(scoring: Scoring, matrix: ScoreMatrix, where: str) -> float:
    ends = known_range(scoring, matrix.extremes)
    if ends is None:
        raise InputError(f"{where}: --missing wrong needs the worst possible score. Give --range LOW HIGH.")
    return ends[scoring.lower_is_better]


def _handle_missing(
    matrix: ScoreMatrix, policy: Missing, worst: float | None, where: str
) -> tuple[ScoreMatrix, list[Notice]]:
    notices = []
    if matrix.blanks:
        taken = "missing" if worst is None else f"{worst:g} (--missing wrong)"
        message = f"{count(matrix.blanks, 'score is', 'scores are')} blank, and taken as {taken}."
        if worst is None and matrix.extremes == (1, 1):
            message += " All others are 1, so if a blank means a wrong answer, add --missing wrong."
        notices.append(Notice("blank_scores", message))
    absent = np.isnan(matrix.values)
    if not absent.any():
        return matrix, notices
    if worst is not None:
        message = f"{count(int(absent.sum()), 'missing item counts', 'missing items count')} as {worst:g}"
        notices.append(Notice("missing_wrong", f"{message} (--missing wrong)."))
        return replace(matrix, values=np.where(absent, np.float64(worst), matrix.values)), notices

    unscored = absent.all(axis=1)
    if unscored.any():
        names = listing(model for model, none in zip(matrix.models, unscored, strict=True) if none)
        notices.append(Notice("no_scores", f"Left out, because every score is blank: {names}."))
        matrix, absent = matrix.of_models(~unscored), absent[~unscored]
    if policy == "common" and absent.any():
        shared = ~absent.any(axis=0)
        if not shared.any():
            raise InputError(f"{where}: no item is shared by all models. Use --missing pairwise, or --models.")
        message = f"{int((~shared).sum()):,} of {len(shared):,} items are left out, since some model lacks them"
        notices.append(Notice("missing_common", f"{message} (--missing common)."))
        matrix = matrix.of_items(shared)
    return matrix, notices


def _tallied(name: str, matrix: ScoreMatrix, scoring: Scoring) -> Benchmark:
    sizes = matrix.cluster_sizes
    tally = ItemTally(matrix.values, sizes)
    noise = None if matrix.noise is None else _cluster_means(matrix.noise, matrix)
    judged = None if matrix.human is None else (matrix.values.astype(float), matrix.human)
    return Benchmark(name, matrix.models, matrix.clusters, sizes, matrix.extremes, scoring, tally, noise, judged)


def _cluster_means(values: Floats, matrix: ScoreMatrix) -> Floats:
    starts = np.cumsum(matrix.cluster_sizes) - matrix.cluster_sizes
    known = np.add.reduceat(~np.isnan(values), starts, axis=1, dtype=float)
    return divide(np.add.reduceat(np.nan_to_num(values), starts, axis=1), known)
