"""The rows of a sheet on which people vote: random votes, with no model's name and with the sides shuffled."""

import hashlib
from collections.abc import Iterator, Mapping

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.sheet_ids import Mark, answer_id, is_swapped, score_seal
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count
from auditor_stats.base.inputs import MIN_LABELS

OTHER_SIDE = {"_a": "_b", "_b": "_a"}


def draw_votes(board: Board, size: int, seed: int, mark: Mark) -> tuple[list[str], dict[str, list[str]]]:
    """The ids and the texts of `size` votes of each benchmark, of those that have no label yet."""
    if board.source.kind not in ("file", "dataframe"):
        raise InputError(f"{board.source.name} holds counts and no texts. Draw the sheet from its table.")
    fewest = min(len(votes.unlabelled) for votes in board.votes)
    if fewest < (mark.totals[-1] if mark.totals and not board.rounds else size):
        fix = "Lower --n." if not mark.totals else "Stop here." if board.rounds else "End --rounds at that or under."
        raise InputError(f"Only {count(fewest, 'vote is', 'votes are')} left to label. {fix}")
    # As for items, data of the same shape get different draws.
    data = hashlib.sha256("".join(own.item for votes in board.votes for own in votes.unlabelled).encode()).digest()
    random, rows = np.random.default_rng([seed, int.from_bytes(data[:8])]), []
    for votes in board.votes:
        for ballot in map(votes.unlabelled.__getitem__, random.choice(len(votes.unlabelled), size, replace=False)):
            own = answer_id(votes.name, ballot.model, ballot.item, None, None)
            texts = _swapped(ballot.texts) if is_swapped(own) else ballot.texts
            rows.append((f"{own}-{score_seal(own, ballot.outcome)}", texts))
    keys, shown = zip(*(rows[i] for i in random.permutation(len(rows))), strict=True)
    return list(keys), {name: [texts[name] for texts in shown] for name in shown[0]}


def vote_cautions(board: Board, size: int, shown: Mapping[str, object], *, first: bool) -> Iterator[Notice]:
    if not any(name[-2:] in OTHER_SIDE for name in shown):
        said = "The sheet shows no answers to judge. For the columns X_a and X_b, add --show X."
        yield Notice("nothing_shown", said)
    models = max(len(votes.models) for votes in board.votes)
    if first and 2 * size < MIN_LABELS * models:
        said = f"A correction needs {MIN_LABELS} labelled votes of each model"
        yield Notice("few_labels", f"{said}. For {models:,} models, draw {MIN_LABELS * models:,} or more.")


def _swapped(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: texts.get(name[:-2] + OTHER_SIDE.get(name[-2:], name[-2:]), own) for name, own in texts.items()}
