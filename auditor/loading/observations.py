"""One benchmark's scores as arrays, with every run, label and level kept apart."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import InputError
from auditor.loading.matrix import check_scores
from auditor.loading.targets import open_items
from auditor.model.board import check_scoring, chosen_scoring, known_range
from auditor.model.source import Source
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.names import count, listing, quoted
from auditor_stats.base.arrays import Bools, Floats, divide

# The share of all items that every model must have for the design to be paired without being asked.
NEARLY_COMPLETE = 0.9


@dataclass(frozen=True)
class Observations:
    """`scores` is models x levels x items x runs. `human` and `second` are averaged over the runs.

    Items are in the natural order of their ids, and `first_seen` gives their order in the files. `facts` are other
    columns, as models x items.
    """

    source: Source
    benchmark: str | None
    scoring: Scoring
    models: tuple[str, ...]
    levels: tuple[str, ...]
    scores: Floats
    human: Floats | None
    second: Floats | None
    first_seen: Floats
    facts: dict[str, NDArray[Any]]
    notices: tuple[Notice, ...]

    @property
    def means(self) -> Floats:
        return mean_of_runs(self.scores)

    @property
    def range(self) -> tuple[float, float] | None:
        """The judge's and the labels' together, so that ratings are not taken for shares."""
        values = np.concatenate([table.ravel() for table in (self.scores, self.human) if table is not None])
        return known_range(self.scoring, (float(np.nanmin(values)), float(np.nanmax(values))))

    def noting(self, code: str, message: str) -> "Observations":
        return replace(self, notices=(*self.notices, Notice(code, message)))

    def of_items(self, keep: Bools) -> "Observations":
        human, second = (None if table is None else table[:, :, keep] for table in (self.human, self.second))
        facts = {name: table[:, keep] for name, table in self.facts.items()}
        kept = self.scores[:, :, keep]
        return replace(self, scores=kept, human=human, second=second, first_seen=self.first_seen[keep], facts=facts)


def mean_of_runs(table: Floats) -> Floats:
    return divide(np.nansum(np.sort(table, axis=-1), axis=-1), (~np.isnan(table)).sum(axis=-1))


def observe(target: Any, reading: ReadOptions) -> Observations:
    with open_items(target, reading) as (scores, provenance, source):
        if len(provenance.scoring) > 1:
            raise InputError(
                f"{source.name} has the benchmarks {quoted(provenance.scoring)}. Choose one with --benchmark."
            )
        [(benchmark, default)] = provenance.scoring.items()
        scoring = chosen_scoring(benchmark, default, reading)
        found = _arrays(scores, reading, source, benchmark, scoring, provenance.notices)
    check_scoring(source.name, benchmark, scoring, check_scores(found.scores.ravel(), source.name, benchmark))
    return found


def _arrays(
    scores: Scores, reading: ReadOptions, source: Source, benchmark: str, scoring: Scoring, notices: tuple[Notice, ...]
) -> Observations:
    rows = scores.fetch(
        """select model, coalesce(level, ''), item,
        row_number() over (partition by model, level, item order by run) - 1,
        score, human, second, file * 1e12 + coalesce(row, 0), cluster, facts from scores"""
    )
    *ids, runs, judge, human, second, places, clusters, facts = zip(*rows, strict=True)
    names = [sorted(set(ids[0])), sorted(set(ids[1])), sorted(set(ids[2]), key=natural_order)]
    numbers = [{name: i for i, name in enumerate(distinct)} for distinct in names]
    model, level, item = ([number[name] for name in column] for number, column in zip(numbers, ids, strict=True))

    limits.JUDGED_CELLS.check(math.prod(map(len, names)) * (max(runs) + 1), source.name)

    def filled(values: tuple[float | None, ...]) -> Floats:
        table = np.full((*map(len, names), max(runs) + 1), np.nan)
        table[model, level, item, runs] = np.array(values, dtype=float)
        return table

    def by_model(values: list[str | None]) -> NDArray[Any]:
        table = np.full((len(names[0]), len(names[2])), "", dtype=object)
        table[model, item] = [value or "" for value in values]
        try:
            return np.where(table == "", "nan", table).astype(float)
        except ValueError:
            return table.astype(str)

    first_seen = np.full(len(names[2]), np.inf)
    np.minimum.at(first_seen, item, places)
    others = {name: by_model([row[i] for row in facts]) for i, name in enumerate(reading.facts)}
    if any(clusters):
        others["cluster"] = by_model([f"cluster {name}" for name in clusters])
    table = filled(judge)
    found = Observations(
        source=source,
        benchmark=benchmark or None,
        scoring=scoring,
        models=tuple(names[0]),
        levels=tuple(names[1]) if "level" in reading.columns else (),
        scores=table,
        human=mean_of_runs(np.where(np.isnan(table), np.nan, filled(human))) if reading.judged else None,
        second=mean_of_runs(filled(second)) if "second" in reading.columns else None,
        first_seen=first_seen,
        facts=others,
        notices=notices,
    )
    if reading.judged and table.shape[-1] > 1:
        message = (
            "A label is held against the judge's mean over the item's runs, so they agree less than on one answer."
        )
        found = found.noting("labels_of_runs", message)
    if blanks := judge.count(None):
        found = found.noting("blank_scores", f"{count(blanks, 'score is', 'scores are')} blank, and taken as missing.")
    return found


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Puts q9 before q10, as the table that the ids came from most likely did."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]{1,18})", name))], name


def completed(found: Observations, missing: str | None) -> Observations:
    """A paired comparison needs every model on every item."""
    absent = np.isnan(found.means) | (False if found.second is None else np.isnan(found.second))
    if not absent.any():
        return found
    where, items = found.source.name, absent.shape[2]
    if missing == "wrong":
        if found.range is None:
            raise InputError(f"{where}: --missing wrong needs the worst possible score. Give --range LOW HIGH.")
        worst, scores = found.range[found.scoring.lower_is_better], found.scores.copy()
        scores[np.isnan(found.means), 0] = worst
        message = f"{count(int(absent.sum()), 'missing item counts', 'missing items count')} as {worst:g}"
        return replace(found, scores=scores).noting("missing_wrong", f"{message} (--missing wrong).")
    common, share = np.asarray(~absent.any(axis=(0, 1))), 1 - absent.mean(axis=2).max(axis=1)
    if not common.any() or (missing != "common" and share.min() < NEARLY_COMPLETE):
        short = listing((f"{found.models[i]} has {share[i]:.0%}" for i in np.argsort(share) if share[i] < 1), 3)
        keep = f"To keep only the {int(common.sum()):,} that all have, add --missing common. " if common.any() else ""
        raise InputError(
            f"{where}: of the {items:,} items, {short}. {keep}"
            "If each model was given its own random items, add --unpaired."
        )
    message = f"{int((~common).sum()):,} of {items:,} items are left out, since some model lacks them."
    return found.of_items(common).noting("missing_common", message)
