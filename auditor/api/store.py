"""The stored boards, and exports."""

from pathlib import Path
from typing import Any, Literal, overload

from auditor.api.arguments import READING, Progress, Target
from auditor.options.criteria import Criteria
from auditor.options.keywords import public
from auditor.options.read import AverageOptions, Missing, ReadOptions, SizeOptions, SourceOptions, VoteOptions
from auditor.options.values import Names, PathLike, check_pair
from auditor.workflows.store.results import Boards, DryRun, Export, Pull
from auditor.workflows.watch.results import History, Removal


@overload
def pull(
    source: Target,
    name: str,
    *,
    dry_run: Literal[False] = False,
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> Pull: ...
@overload
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: Literal[True],
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> DryRun: ...
@public(ReadOptions, reading=READING)
def pull(
    source: Target,
    name: str | None = None,
    *,
    dry_run: bool = False,
    progress: Progress = None,
    best: int | None = None,
    published: bool = False,
    **reading: Any,
) -> Pull | DryRun:
    """Store a source's item scores as a new snapshot of the board `name`.

    `source` is a DataFrame, files, folders, a URL, or a name such as 'oll-v1' or 'hf:OWNER/NAME'. `range`,
    `average`, `lower_is_better` and `chance` become the board's defaults. `progress` is called with the bytes
    downloaded and the bytes due. A `dry_run` lists the files, and neither fetches a large one nor stores.
    """
    options = locals() | reading
    from auditor.workflows.store import pull as pulling

    if dry_run:
        return pulling.dry_run(source, name, ReadOptions.of(options))
    return pulling.pull_board(source, name, ReadOptions.of(options), progress)


@public(ReadOptions)
def boards(*, db: PathLike | None = None) -> Boards:
    """List the stored boards, the shipped ones and the sources."""
    from auditor.workflows.store.catalogue import list_boards

    return list_boards(db)


@public(ReadOptions, reading=(VoteOptions, AverageOptions, SourceOptions, SizeOptions))
def export(
    target: Target,
    output: PathLike,
    *,
    title: str | None = None,
    credit: str | None = None,
    cluster_noun: str | None = None,
    missing: Missing | None = None,
    **reading: Any,
) -> Export:
    """Write a board as a small file of sums, which audits like the board but holds no item table.

    Audits of the file show `title` and `credit`, and call its clusters by the plural `cluster_noun`.
    """
    options = locals() | reading
    from auditor.loading.targets import open_board
    from auditor.workflows.store.export import export_board

    board = open_board(target, ReadOptions.of(options), or_votes=True)
    return export_board(board.described(title, credit, cluster_noun), Path(output))


@public(Criteria, ReadOptions)
def history(
    name: str,
    *,
    pair: tuple[str, str] | None = None,
    benchmark: Names = (),
    alpha: float = Criteria.alpha,
    power: float = Criteria.power,
    missing: Missing | None = None,
    db: PathLike | None = None,
) -> History:
    """List a stored board's snapshots. With `pair`, also the first model's lead over the second in each."""
    options = locals()
    from auditor.workflows.watch.history import board_history

    check_pair(pair)
    return board_history(name, pair, ReadOptions.of(options), Criteria.of(options))


@public(ReadOptions)
def remove(name: str, *, db: PathLike | None = None) -> Removal:
    """Delete a stored board and all its snapshots. Unlike the command, this does not ask."""
    from auditor.workflows.watch.history import remove_board

    return remove_board(name, db)
