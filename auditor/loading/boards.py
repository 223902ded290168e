"""The only loader: from item scores in DuckDB to a board."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from auditor.errors import InputError
from auditor.loading import missing
from auditor.loading.broken_off import broken_off
from auditor.loading.corpus import count_columns, scorable_models, with_counts
from auditor.loading.labels import most_raters
from auditor.loading.matrix import (
    further_columns,
    has_repeat,
    item_scores,
    lacking_cluster,
    ratings,
    runs_that_failed,
    short_runs,
    two_clusters,
    usable_labels,
)
from auditor.loading.passes import as_passes
from auditor.loading.plain_mean import unlike_plain_mean
from auditor.loading.published import load_published, refuse_item_work
from auditor.loading.rounds import rounds_of
from auditor.loading.rows import RowReader, ScoreRows, checked_extremes, read_rows
from auditor.loading.screening import Screen
from auditor.loading.votes import load_votes
from auditor.model.board import Benchmark, Board, about, check_scoring, chosen_scoring, unused_options
from auditor.model.items import ItemScores
from auditor.model.rounds import UNPLANNED
from auditor.model.source import Source
from auditor.options.read import ReadOptions
from auditor_adapters.core.metrics import CORPUS, RATIO, passes
from auditor_adapters.core.provenance import Notice, Provenance, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.sql import literal
from auditor_adapters.table.headers import named_like_a_loss


def load_board(
    scores: Scores, provenance: Provenance, source: Source, reading: ReadOptions, *, by_item: bool = False
) -> Board:
    """Work that goes `by_item` gets every run. It needs no clusters, so faulty ones do not stop it."""
    if provenance.published:
        refuse_item_work(source.name, reading, provenance.notices, by_item=by_item)
        return load_published(scores, provenance, source, reading)
    if provenance.votes:
        return load_votes(scores, provenance, provenance.votes, source, reading)
    screen = Screen(scores, source.name, stored=source.kind == "stored")
    with scores.working(f"Counting the models and items of {source.name}"):
        loader = _Loader(screen, reading, by_item, RowReader(scores, provenance.scoring, source.name))
    benchmarks, notices = [], [notice for notice in provenance.notices if reading.judged or notice.code != UNPLANNED]
    skipped = []
    for name, default in provenance.scoring.items():
        if default.metric in CORPUS and reading.needs_means:
            skipped.append(about(name, Notice("skipped_benchmark", _no_mean(default.metric or ""))))
            continue
        benchmark, said = loader.benchmark(name, chosen_scoring(name, default, reading))
        benchmarks.append(benchmark)
        notices += [about(name, notice) for notice in (*said, *unused_options(name, default, reading))]
    if not benchmarks:
        raise InputError(f"{source.name}: {skipped[0].message}")
    notices += skipped
    if not screen.stored:
        notices += _doubtful_direction(provenance, reading)
    notices += unlike_plain_mean(screen, provenance, benchmarks)
    if rounds := rounds_of(benchmarks, provenance) if reading.judged else None:
        notices += rounds.cautions()
    policy, chosen = reading.missing or "pairwise", reading.missing is not None
    described = policy, tuple(notices), provenance.unread_names, chosen, provenance.entries
    return Board(source, tuple(benchmarks), *described, rounds)


@dataclass(frozen=True)
class _Loader:
    screen: Screen
    reading: ReadOptions
    by_item: bool
    rows: RowReader

    def benchmark(self, name: str, scoring: Scoring) -> tuple[Benchmark, list[Notice]]:
        where, policy, corpus = self.screen.where, self.reading.missing, scoring.metric in CORPUS
        place = f"{where}, {name}" if name else where
        with self.screen.scores.working(f"Arranging the scores of {name or where}"):
            rows, notices = self._checked_rows(name, scoring)
            extremes = rows.extremes
            if self.reading.judged:
                # Ratings from 1 to 5 are not shares, even if the judge only ever gave 1.
                labels = usable_labels(rows) if (rated := ratings(rows)) is None else rated
                extremes = checked_extremes(np.append(labels, extremes), where, name)
            check_scoring(where, name, scoring, extremes)
            worst = missing.worst_score(scoring, extremes, where) if policy == "wrong" and not corpus else None
            if worst is not None and self.reading.batches and self.screen.scores.has_wide_table:
                raise InputError(
                    f"{where} has a column for each model, where a blank may be an item that is not run yet. "
                    "Leave out --missing wrong, and write the score of each item that failed."
                )
            rows, blanks = missing.settle_blanks(rows, worst, hint=not corpus)
            items, said = self._item_scores(rows, scoring, place)
        # The tally needs the memory that the rows hold.
        del rows
        if self.reading.batches is not None:
            # In a run that may stop early, an item with no row has not been run yet, and is not wrong.
            worst = None
        items, absent = missing.scored_models(items) if worst is None else missing.count_as_wrong(items, worst)
        if policy == "common":
            items, left_out = missing.common_items(items, place)
            absent += left_out
        if corpus:
            if policy == "wrong" and items.absent.any():
                raise InputError(
                    f"{place}: --missing wrong needs a worst score for an item, and a corpus metric has none. Give the "
                    "missing items rows, with an empty output or a prediction such as 'none', or use --missing common."
                )
            items, left_out = scorable_models(items, scoring.metric or "", place)
            absent += left_out
        return Benchmark.of(name, items, scoring, extremes), [*notices, *blanks, *said, *absent]

    def _item_scores(self, rows: ScoreRows, scoring: Scoring, place: str) -> tuple[ItemScores, list[Notice]]:
        metric = scoring.metric or ""
        items, left_out = item_scores(rows, self.reading), list[str]()
        notices = [*runs_that_failed(items, lower_is_better=scoring.lower_is_better), *broken_off(rows, items, scoring)]
        if rule := passes(metric):
            rows, left_out, said = as_passes(rows, metric, rule, place)
            items, notices = item_scores(rows, self.reading), [*notices, *said]
        if self.reading.batches is None:
            notices += short_runs(rows, items)
        if left_out:
            return items.of_models(np.flatnonzero([model not in left_out for model in rows.models])), notices
        items, said = with_counts(items, rows, metric, place) if metric in CORPUS else (items, [])
        return items, [*notices, *said]

    def _checked_rows(self, name: str, scoring: Scoring) -> tuple[ScoreRows, list[Notice]]:
        scores, notices = self.screen.scores, list[Notice]()
        raters = most_raters(scores) if self.reading.judged else 0
        others = further_columns(self.reading, with_runs=self.by_item or self.reading.judged, raters=raters)
        if scoring.metric in CORPUS:
            others |= count_columns(scores, name)

        def read_again() -> ScoreRows:
            return read_rows(scores, name, self.screen.where, others)

        def without_clusters(fault: SourceError) -> ScoreRows:
            if not self.by_item:
                raise fault
            notices.append(Notice("clusters_ignored", f"The clusters are not used. {fault}"))
            scores.rewrite(cluster=f"if(benchmark = {literal(name)}, null, cluster)")
            return read_again()

        rows = self.rows.read(name, others)
        if fault := two_clusters(scores, rows):
            rows = without_clusters(fault)
        if rows.level is not None:
            limits.JUDGED_CELLS.check(len(rows.models) * len(rows.levels) * len(rows.items), self.screen.where)
        if has_repeat(rows):
            raise scores.repeat_error()
        # The item scores of the other corpus metrics were computed here, and are nobody's slip.
        typed = scoring.metric not in CORPUS or scoring.metric == RATIO
        rows, screened = self.screen.sift(rows, scoring, read_again) if typed else (rows, [])
        # Only now, since a row of totals has no cluster.
        if fault := lacking_cluster(scores, rows):
            rows = without_clusters(fault)
        return rows, [*notices, *screened]


def _no_mean(metric: str) -> str:
    return (
        f"This cannot take {CORPUS[metric].title}, which is no mean of item scores. `audit`, `pair`, `report` "
        "and `diff` can, without human labels or an order."
    )


def _doubtful_direction(provenance: Provenance, reading: ReadOptions) -> Iterator[Notice]:
    names = sorted({name for o in provenance.origins if named_like_a_loss(name := o.columns.get("score", ""))})
    if names and reading.lower_is_better is None and not any(s.lower_is_better for s in provenance.scoring.values()):
        fix = "If it is worse, add --lower-is-better, and otherwise --higher-is-better."
        yield Notice("doubtful_direction", f"A higher {names[0]!r} counts as better. {fix}")
