"""pass@k and pass^k: an item's runs become one score."""

from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.loading.rows import ScoreRows
from auditor.model.board import check_named
from auditor.options.read import ReadOptions
from auditor_adapters.core.metrics import CORPUS, Passes, asked_for, passes
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.support.names import count, listing, matches, option
from auditor_stats.base.arrays import divide
from auditor_stats.paired.passes import pass_chance


def with_pass_metrics(provenance: Provenance, reading: ReadOptions) -> Provenance:
    """A harness's own metric of that name comes first."""
    asked = [(benchmark, name) for benchmark, name in reading.metric if passes(name)]
    scoring = dict(provenance.scoring)
    unmatched = [own for own, _ in asked if not any(matches(name, own) for name in scoring)]
    check_named("--metric", unmatched, list(scoring), "benchmark")
    for benchmark, rules in scoring.items():
        members = reading.group.get(benchmark, benchmark)
        taken = {o.metric for o in provenance.origins if matches((o.task or "").partition("/")[0], members)}
        if (names := asked_for(benchmark, asked)) and taken.isdisjoint(names):
            if len(names) > 1 or rules.metric in CORPUS or reading.judged:
                other = "human labels" if reading.judged else [*names, rules.metric][1]
                raise InputError(f"{option('--metric', names[0])} cannot be taken with {other}. Choose one of them.")
            scoring[benchmark] = replace(rules, metric=names[0].lower())
    return replace(provenance, scoring=scoring)


def as_passes(rows: ScoreRows, name: str, rule: Passes, where: str) -> tuple[ScoreRows, list[str], list[Notice]]:
    """A row for each item, and the models to leave out: those with under k runs of half their items or more."""
    scored = ~np.isnan(rows.score)
    if len(odd := rows.score[scored & (rows.score != 0) & (rows.score != 1)]):
        raise InputError(
            f"{where}: {name} needs each run to pass or fail, as 1 or 0, but one scores {odd[0]:.12g}. "
            "Give each run its own row, and translate other scores with --value."
        )
    # That is the mean, and the runs stay for the runs lens.
    if rule.k == 1:
        return rows, [], []
    cell = rows.cell.astype(np.intp) * len(rows.levels) + (0 if rows.level is None else rows.level)
    _, first, own = np.unique(cell, return_index=True, return_inverse=True)
    runs, passed = (np.bincount(own, counted).astype(np.intp) for counted in (scored, rows.score == 1))
    model, short = rows.cell[first] // len(rows.items), (runs > 0) & (runs < rule.k)
    shorts, items = (np.bincount(model, counted, len(rows.models)).astype(int) for counted in (short, runs > 0))
    few = (2 * shorts >= items) & (items > 0)
    if (few | (items == 0)).all():
        raise InputError(
            f"{where}: {name} needs {rule.k:,} runs of each item, and most have {count(int(np.median(runs)), 'run')}. "
            "Choose a smaller k or, if there are more runs, find them with --run-column or --repeats runs."
        )
    left_out, notices = [rows.models[i] for i in np.flatnonzero(few)], []
    if left_out:
        said = f"Left out, since {name} needs {rule.k:,} runs of each item: {listing(left_out, 20)}."
        notices.append(Notice("too_few_runs", said))
    if partly := [f"{count(shorts[i], 'item')} of {rows.models[i]}" for i in np.flatnonzero(shorts * ~few)]:
        said = f"Taken as missing, since {name} needs {rule.k:,} runs of each: {listing(partly)}."
        notices.append(Notice("too_few_runs", said))
    others = {kind: column[first] for kind, column in rows.others.items()}
    if (second := rows.others.get("second")) is not None:
        others["second"] = divide(np.bincount(own, np.nan_to_num(second)), np.bincount(own, ~np.isnan(second)))
    level = None if rows.level is None else rows.level[first]
    score = pass_chance(passed, runs, rule.k, every=rule.every)
    joined = replace(rows, cell=rows.cell[first], score=score, level=level, run=None, runs=(None,), others=others)
    return joined, left_out, notices
