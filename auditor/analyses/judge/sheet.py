"""Drawing a sheet for people to label."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from auditor.analyses.judge.result import Sheet
from auditor.analyses.judge.vote_sheet import draw_votes, vote_cautions
from auditor.errors import InputError, OptionError
from auditor.loading.rounds import NO_PLAN
from auditor.loading.targets import open_board
from auditor.model.board import Board
from auditor.model.kinds import WORDS, Kind
from auditor.model.rounds import UNPLANNED, not_held
from auditor.model.sheet_ids import Mark, answer_id, score_seal
from auditor.options.read import ReadOptions
from auditor.options.values import Default, PathLike, whole_number
from auditor.output.spreadsheet import LONGEST_CELL, cut_sentence, write_spreadsheet
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing, option, plain
from auditor_adapters.table.headers import kind_of
from auditor_adapters.table.label_sheets import KEY, LABEL
from auditor_stats.base.inputs import MIN_LABELS


def make_sheet(
    target: Any, output: PathLike, n: int, totals: tuple[int, ...], seed: int, reading: ReadOptions
) -> Sheet:
    path, show = Path(output), reading.show
    whole_number("n", n, least=1)
    if path.exists():
        raise InputError(f"{path} exists and may hold labels, so it is left as it is. Choose another name with -o.")
    if path.suffix.lower() != ".csv":
        raise OptionError(f"A sheet is a CSV file, so its name must end in .csv, unlike {path}.")
    if taken := [name for name in show if plain(name) in (KEY, LABEL)]:
        raise OptionError(
            f"{option('--show', taken[0])} would be confused with the sheet's own column. Rename it in the table."
        )
    reading = replace(reading, usual_texts=not show, rounds=totals if reading.judged else ())
    board = open_board(target, reading, by_item=True, or_votes=True)
    roles = (entry for origin in board.source.origins for entry in origin.columns.items())
    hidden = {plain(name) for role, name in roles if kind_of(role) in ("model", "score", "human")}
    if revealing := [name for name in show if plain(name) in hidden]:
        raise OptionError(
            f"{option('--show', revealing[0])} would tell the labeller the model or a score. Leave it out."
        )
    kind: Kind = "votes" if board.votes else "items"
    items, mark = _round(board, n, totals, WORDS[kind].item)
    if board.votes:
        keys, texts = draw_votes(board, items, seed, mark)
        drawn, warnings = len(keys), list(vote_cautions(board, items, texts, first=not reading.judged))
    else:
        answers, drawn = _draw(board, items, seed, mark)
        keys, warnings = [answer.key for answer in answers], []
        texts = {name: [answer.facts[i] for answer in answers] for i, name in enumerate(reading.facts)}
        texts = {name: column for name, column in texts.items() if show or any(column)}
    write_spreadsheet(path, {KEY: [key + mark.suffix for key in keys], **texts, LABEL: [""] * len(keys)})
    warnings += _about_texts(texts, board, named=bool(show or board.votes))
    if items < MIN_LABELS and not reading.judged and not board.votes:
        warnings.append(Notice("few_labels", f"A correction needs {MIN_LABELS} labelled items, and 30 are better."))
    if mark.unplanned:
        warnings.append(not_held(NO_PLAN))
    elif board.rounds and not board.rounds.planned:
        warnings += [notice for notice in board.notices if notice.code == UNPLANNED][:1]
    written = board.source, str(path), drawn, len(keys), tuple(texts), seed, tuple(warnings)
    return Sheet(*written, mark.totals, mark.number if mark.totals else None, tuple(map(str, reading.labels)), kind)


def _round(board: Board, n: int, totals: tuple[int, ...], noun: str) -> tuple[int, Mark]:
    """How many items to draw, and as which round."""
    rounds, asked = board.rounds, not isinstance(n, Default)
    if rounds is None or not rounds.labelled:
        totals = rounds.totals if rounds else totals
        items, mark = totals[0] if totals else int(n), Mark(1, totals)
    elif rounds.due:
        items, mark = rounds.due, Mark(rounds.next_number, rounds.totals)
    elif rounds.totals and not asked:
        raise InputError(
            f"The plan's last round is done, at {count(rounds.labelled, f'labelled {noun}')}, so stop here. "
            "--n draws more all the same, and then the error rate is not held."
        )
    else:
        items, mark = int(n), Mark(unplanned=True)
    if asked and n != items:
        raise OptionError(f"The plan's round {mark.number} has {count(items, noun)}. Leave out --n.")
    return items, mark


def _about_texts(texts: Mapping[str, Sequence[str]], board: Board, *, named: bool) -> Iterator[Notice]:
    if not named and (lacking := [name for name in ("question", "answer") if name not in texts]):
        if board.source.kind == "stored":
            fix = "A stored board keeps no texts, so draw the sheet from its files."
        elif any(origin.columns for origin in board.source.origins):
            fix = "Name the columns with the question and the answer with --show."
        else:
            fix = "These files hold none, so make a table that has them."
        yield Notice("nothing_shown", f"The sheet shows no {listing(lacking, last='and no')} to judge. {fix}")
    if cut := sum(len(text) > LONGEST_CELL for column in texts.values() for text in column):
        yield Notice("texts_cut", cut_sentence(cut))


class _Answer(NamedTuple):
    benchmark: str
    item: str
    model: str
    level: str | None
    id: str
    score: float
    facts: list[str]

    @property
    def key(self) -> str:
        return f"{self.id}-{score_seal(self.id, self.score)}"


def _unlabelled(board: Board) -> Iterator[_Answer]:
    """The scored answers to the items that have no label yet."""
    for benchmark in board.benchmarks:
        items = benchmark.scores_by_item()
        runs = items.every_run()
        model, level, item = np.unravel_index(runs.cell, items.values.shape)
        for i in np.flatnonzero(~np.isin(item, item[~np.isnan(runs.human)]) & ~np.isnan(runs.score)):
            of_model, of_item = items.models[model[i]], items.ids[item[i]]
            at_level = items.levels[level[i]] if items.levels else None
            own_id = answer_id(benchmark.name, of_model, of_item, runs.name[i], at_level)
            facts = [column[i] for column in runs.facts.values()]
            yield _Answer(benchmark.name, of_item, of_model, at_level, own_id, runs.score[i], facts)


def _draw(board: Board, items: int, seed: int, mark: Mark) -> tuple[list[_Answer], int]:
    """The same random items for every model, from each benchmark, in shuffled rows. Also how many items that is.

    Items that have labels already are left out. Of an item's runs, one is drawn.
    """
    answers = sorted(_unlabelled(board))
    # Where no two models share an item, each is a sample of its own.
    apart = all((~b.scores_by_item().absent).any(axis=1).sum(axis=0).max() < 2 for b in board.benchmarks)
    pools: dict[tuple[str, str], dict[str, dict[Any, list[_Answer]]]] = {}
    for answer in answers:
        pool = pools.setdefault((answer.benchmark, answer.model if apart else ""), {})
        pool.setdefault(answer.item, {}).setdefault((answer.model, answer.level), []).append(answer)
    fewest = min(map(len, pools.values()), default=0)
    # The first sheet fixes the plan, so all of it must fit.
    if fewest < (mark.totals[-1] if mark.totals and not board.rounds else items):
        fix = "Lower --n." if not mark.totals else "Stop here." if board.rounds else "End --rounds at that or under."
        raise InputError(f"Only {count(fewest, 'item is', 'items are')} left to label. {fix}")
    # Data of the same shape get different draws, so that a default seed favours no position.
    data = hashlib.sha256("".join(answer.id for answer in answers).encode()).digest()
    random = np.random.default_rng([seed, int.from_bytes(data[:8])])
    sheet = []
    for pooled in map(list, map(dict.values, pools.values())):
        for drawn in random.choice(len(pooled), items, replace=False):
            sheet += [runs[random.integers(len(runs))] for runs in pooled[drawn].values()]
    return [sheet[i] for i in random.permutation(len(sheet))], items * len(pools)
