"""An export as a board, with the options that need no items."""

from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np

from auditor.errors import InputError
from auditor.loading.published import published_scoring, refuse_item_work
from auditor.loading.selection import choose_benchmarks
from auditor.loading.votes import refuse_vote_options
from auditor.model.board import Benchmark, Board, about, check_named, check_scoring, chosen_scoring, unused_options
from auditor.model.source import Source, SourceKind
from auditor.options.read import ReadOptions
from auditor.storage.exports.reader import opened, read_benchmark
from auditor.storage.exports.votes import add_votes
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.names import choose
from auditor_adapters.support.wording import note_names
from auditor_stats.paired.tally import StoredTally


def exported_votes(path: Path, name: str, kind: SourceKind, scores: Scores) -> tuple[Provenance, Source] | None:
    """An export of votes holds all that the store would, so it is read into the scratch database like a snapshot."""
    with opened(path) as (archive, manifest):
        if not (provenance := Provenance.from_dict(manifest["provenance"])).votes:
            return None
        note_names(name for entry in manifest["benchmarks"] for name in (entry["name"], *entry["models"]))
        try:
            for number, entry in enumerate(manifest["benchmarks"]):
                add_votes(scores, archive, number, entry, len(provenance.votes.traits))
        except duckdb.Error as error:
            raise ValueError("its table of votes") from error
        return provenance, Source.of(provenance, name, kind, manifest["snapshot"], manifest["taken_at"])


def is_published(path: Path) -> bool:
    with opened(path) as (_, manifest):
        return bool(manifest["provenance"].get("published"))


def read_export(path: Path, name: str, kind: SourceKind, reading: ReadOptions, *, by_item: bool = False) -> Board:
    with opened(path) as (archive, manifest):
        provenance = Provenance.from_dict(manifest["provenance"])
        source = Source.of(provenance, name, kind, manifest["snapshot"], manifest["taken_at"])
        if provenance.published:
            refuse_item_work(name, reading, by_item=by_item)
        policy = manifest["missing"]
        refuse_vote_options(reading, name)
        needs_items = {
            "--group": reading.group,
            "human labels": reading.judged,
            "--value": reading.value.codes,
            f"--missing {reading.missing}": reading.missing not in (None, policy),
        }
        if option := next((option for option, given in needs_items.items() if given), None):
            raise InputError(f"{name} holds sums and no items, so it cannot take {option}. Audit its table.")
        note_names(name for entry in manifest["benchmarks"] for name in (entry["name"], *entry["models"]))
        numbers = {entry["name"]: number for number, entry in enumerate(manifest["benchmarks"])}
        chosen, benchmarks = choose_benchmarks(list(numbers), reading, name), []
        excluded = reading.exclude.among(filter(None, numbers), "benchmark")
        chosen = [benchmark for benchmark in chosen if benchmark not in excluded]
        entries = (entry for entry in manifest["benchmarks"] if entry["name"] in chosen and not provenance.published)
        limits.SUMS.check(sum(len(entry["models"]) ** 2 * len(entry["cluster_sizes"]) for entry in entries), name)
        unused = list[Notice]()
        for benchmark in chosen:
            entry = manifest["benchmarks"][numbers[benchmark]]
            scoring = chosen_scoring(benchmark, provenance.scoring[benchmark], reading)
            if provenance.published:
                scoring = published_scoring(benchmark, provenance.scoring[benchmark], reading, source)
            check_scoring(name, benchmark, scoring, entry["extremes"])
            unused += (about(benchmark, notice) for notice in unused_options(benchmark, scoring, reading))
            benchmarks.append(read_benchmark(archive, numbers[benchmark], entry, scoring))
    notices = (*provenance.notices, *unused)
    board = Board(source, tuple(benchmarks), policy, notices, provenance.unread_names, bool(reading.missing))
    return _narrowed(replace(board, entries=provenance.entries), reading)


def _narrowed(board: Board, reading: ReadOptions) -> Board:
    """Apply --rename, --models and --exclude, which need no items."""
    if not reading.rename and not reading.models and not reading.exclude:
        return board
    check_named("--rename", list(reading.rename), board.models, "model")
    renamed = {model: reading.rename.get(model, model) for model in board.models}
    if len(set(renamed.values())) < len(renamed):
        raise InputError(f"--rename would give two models of {board.source.name} one name. Choose another.")
    chosen = set(choose(sorted(renamed.values()), reading.models, "model", board.source.name))
    chosen -= reading.exclude.among(renamed.values(), "model")
    notices = (*board.notices, *reading.exclude.report(board.source.name, has_item_ids=False))
    if not chosen:
        raise InputError(f"--exclude leaves nothing of {board.source.name}. Narrow it.")
    if board.missing == "common" and len(chosen) < len(renamed):
        flag = "--models" if reading.models else "--exclude"
        raise InputError(f"{board.source.name} holds the items common to all its models, so it cannot take {flag}.")
    benchmarks = []
    for benchmark in board.benchmarks:
        kept = sorted((renamed[m], i) for i, m in enumerate(benchmark.models) if renamed[m] in chosen)
        if kept and benchmark.published:
            scores = (benchmark.published[i]._replace(model=name) for name, i in kept)
            benchmarks.append(Benchmark.of_published(benchmark.name, scores, benchmark.scoring))
        elif kept and isinstance(benchmark.tally, StoredTally):
            models, rows = tuple(name for name, _ in kept), np.array([i for _, i in kept])
            noise = None if benchmark.run_noise is None else benchmark.run_noise[rows]
            runs = {renamed[model]: own for model, own in benchmark.whole_runs.items() if renamed[model] in chosen}
            tally = benchmark.tally.select(rows)
            benchmarks.append(replace(benchmark, models=models, tally=tally, run_noise=noise, whole_runs=runs))
    unread = tuple(reading.rename.get(model, model) for model in board.unread)
    checks = tuple(replace(check, model=renamed.get(check.model, check.model)) for check in board.source.checks)
    source = replace(board.source, checks=checks)
    return replace(board, source=source, benchmarks=tuple(benchmarks), unread=unread, notices=notices)
