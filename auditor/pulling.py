"""Storing a source as a snapshot."""

import re
from dataclasses import replace
from typing import Any

from auditor.arranging import arrange, one_of
from auditor.errors import OptionError
from auditor.loading import load_board
from auditor.options import Reading
from auditor.results import Pull
from auditor.store.database import Store, store_path
from auditor.targets import read_source
from auditor_adapters.names import choose
from auditor_adapters.scores import Scores


def pull_board(target: Any, name: str, reading: Reading) -> Pull:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise OptionError(f"{name!r} cannot name a board. Use letters, digits and . _ + -, such as 'nightly'.")
    path = store_path(reading.db)
    with Scores() as scores:
        provenance, source = read_source(target, scores, reading)
        provenance = arrange(scores, provenance, reading, source.name)
        if reading.models:
            scores.keep(one_of("model", choose(scores.distinct("model"), reading.models, "model", source.name)))
            present = scores.distinct("benchmark")
            provenance = replace(provenance, scoring={b: provenance.scoring[b] for b in present})
        # Loading checks the scores, so nothing is stored that could not be read back.
        board = load_board(scores, provenance, source, reading)
        provenance = replace(provenance, scoring={b.name: b.scoring for b in board.benchmarks})
        entry, changed = Store.open(scores, path, write=True).write(name, source.name, provenance)
    return Pull(str(path), entry, changed, provenance.origins, board.notices)
