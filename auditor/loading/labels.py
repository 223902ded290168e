"""Human labels, from columns or sheets: averaging several people's, and checking them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.loading.rounds import agreed_plan, off_plan
from auditor.loading.screening import Screen
from auditor.loading.screening.labels import check_in_range, far_labels
from auditor.loading.sheets import Sheets, first_places, join_sheets, read_sheets, unshuffled
from auditor.model.board import Benchmark, Board, about, is_rank
from auditor.model.rounds import UNPLANNED
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import count, listing, one_meant
from auditor_stats.base.inputs import MIN_LABELS

# What a stored board says of its own labels, and does not hold of sheets that take their place.
OF_STORED_LABELS = ("blank_labels", "same_labels", "raters_averaged", UNPLANNED)


def with_labels(
    scores: Scores, provenance: Provenance, reading: ReadOptions, screen: Screen, narrowed: Sequence[str]
) -> Provenance:
    """Sheets are joined before anything is narrowed, so that their rows can be checked, unless a reader `narrowed`."""
    outdated = ("labels_unused", *(OF_STORED_LABELS if reading.labels else ()))
    notices = [notice for notice in provenance.notices if notice.code not in outdated]
    sheets, unused = read_sheets(scores, reading, screen.where, narrowed) if reading.labels else ({}, [])
    if provenance.votes:
        sheets = unshuffled(sheets)
    rounds = agreed_plan(reading.rounds, () if sheets else provenance.rounds, sheets)
    if sheets:
        notices += [*unused, *join_sheets(scores, sheets, beside_columns=bool(reading.human))]
        notices += off_plan(sheets, rounds, beside_columns=bool(reading.human))
    if most_raters(scores):
        notices += _average_raters(scores)
    declared = reading.range or next(iter(provenance.scoring.values())).range
    if not provenance.votes:
        _check_one_scale(sheets)
        places = first_places(sheets)
        notices += [screen.warning(misfit) for misfit in far_labels(scores, declared, places)]
        if reading.range:
            check_in_range(scores, reading.range, places)
    [(labels, unjudged, repeated)] = scores.fetch(
        """select count(human), count(human) filter (score is null),
        count(human) - count(distinct (benchmark, model, level, item)) filter (human is not null) from scores"""
    )
    if not labels:
        raise InputError(
            f"{screen.where} has no human label. Draw a sheet with `auditor label`, and have it filled in."
        )
    if unjudged:
        notices.append(
            Notice("unused_labels", f"{count(unjudged, 'label is', 'labels are')} beside a blank score, and not used.")
        )
    if repeated and not provenance.votes:
        notices.append(Notice("labels_averaged", "Where several runs of an item have labels, those are averaged."))
    return replace(provenance, notices=tuple(notices), human=reading.labels_name, rounds=rounds)


def _check_one_scale(sheets: Sheets) -> None:
    """A mean of one person's yes and no and another's ratings would be neither."""
    given = {path.name: [row.label for row in rows if row.label is not None] for path, rows in sheets.items()}
    given = {name: labels for name, labels in given.items() if len(labels) >= MIN_LABELS}
    verdicts = [name for name, labels in given.items() if set(labels) == {0, 1}]
    ratings = [name for name, labels in given.items() if min(labels) >= 1 and np.median(labels) > 1]
    if verdicts and ratings:
        raise InputError(
            f"{verdicts[0]} has yes and no, or 0 and 1, but {ratings[0]} has ratings up to {max(given[ratings[0]]):g}. "
            "Sheets that are taken together need one scale: label them alike, or leave one out."
        )


def most_raters(scores: Scores) -> int:
    """The most `ratings` of one answer, which is 0 where the labels are one person's."""
    return int(scores.fetch("select coalesce(max(len(ratings)), 0) from scores")[0][0])


def _average_raters(scores: Scores) -> Iterator[Notice]:
    # Sorted, so that the order of the sheets or columns changes nothing.
    scores.rewrite(ratings="list_sort([rating for rating in ratings if rating is not null])")
    scores.settle(human="if(ratings[1] = ratings[-1], ratings[1], list_avg(ratings))")
    sizes = dict(
        scores.fetch("select len(ratings), sum(coalesce(votes, 1)) from scores where human is not null group by 1")
    )
    most, answers = max(sizes, default=0), sum(sizes.values())
    if most == 1:
        yield Notice("raters_averaged", "The people's labels are taken together, and no answer has more than one.")
    elif len(sizes) == 1:
        yield Notice("raters_averaged", f"Each label is the mean of {most} people's.")
    elif sizes:
        yield Notice(
            "raters_averaged",
            f"Each label is the mean of up to {most} people's; {answers - sizes[most]:,} of the {answers:,} have "
            "fewer. A strict or lenient person biases a gap unless they label the models alike.",
        )


def without_unlabelled(board: Board, pair: Collection[str]) -> Board:
    """A pair needs labels for its own two models only. Any other that has too few to be corrected is left out."""
    if not board.judged or board.votes:
        return board
    # A rank can only be that of a model which is corrected.
    pair = [one_meant(name, board.models, "model", board.source.name) for name in pair if not is_rank(name, board)]
    benchmarks, notices = [], list(board.notices)
    for benchmark in board.benchmarks:
        items, models = benchmark.scores_by_item(), np.array(benchmark.models)
        kept = ((~np.isnan(items.judged()[1])).sum(axis=1) >= MIN_LABELS) | np.isin(models, list(pair))
        if kept.all():
            benchmarks.append(benchmark)
            continue
        said = f"Left out of the ranks and the family, with under {MIN_LABELS} labels: {listing(models[~kept], 3)}."
        notices.append(about(benchmark.name, Notice("unlabelled_models", said)))
        if kept.any():
            own = items.of_models(np.flatnonzero(kept))
            benchmarks.append(Benchmark.of(benchmark.name, own, benchmark.scoring, benchmark.extremes))
    return replace(board, benchmarks=tuple(benchmarks), notices=tuple(notices))
