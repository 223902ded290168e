"""The boards that are stored or shipped, and the sources that can be pulled."""

from auditor.exports.files import shipped
from auditor.exports.reading import describe_export
from auditor.option_values import PathLike
from auditor.store.database import opened, store_path
from auditor.store_results import Boards, SourceEntry
from auditor_adapters.errors import SourceError


def list_boards(db: PathLike | None) -> Boards:
    from auditor_adapters.registry import load_source, source_names

    with opened(db) as store:
        stored = store.boards()
    sources = []
    for name in source_names():
        try:
            sources.append(SourceEntry(name, load_source(name).USAGE, load_source(name).SUMMARY))
        except SourceError as error:
            sources.append(SourceEntry(name, name, str(error)))
    return Boards(
        str(store_path(db)), (*stored, *(describe_export(f, name) for name, f in shipped().items())), tuple(sources)
    )
