"""The boards that are stored or shipped, and the sources that can be pulled."""

from auditor.errors import StoreError
from auditor.options.values import PathLike
from auditor.storage.database import opened, store_path
from auditor.storage.exports.files import shipped
from auditor.storage.exports.reader import describe_export
from auditor.workflows.store.results import Boards, SourceEntry
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.errors import SourceError

# Long enough for most pulls to commit. The shipped boards are worth listing without the store.
LOCK_WAIT_SECONDS = 2.0


def list_boards(db: PathLike | None) -> Boards:
    from auditor_adapters.core.registry import load_source, source_names

    stored, warnings = [], []
    try:
        with opened(db, wait=LOCK_WAIT_SECONDS) as store:
            stored = store.boards()
    except StoreError as error:
        warnings.append(Notice("store_unusable", f"The stored boards are not listed. {error}"))
    sources = []
    for name in source_names():
        try:
            sources.append(SourceEntry(name, load_source(name).USAGE, load_source(name).SUMMARY))
        except SourceError as error:
            sources.append(SourceEntry(name, name, str(error)))
    packaged = (describe_export(file, name) for name, file in shipped().items())
    return Boards(str(store_path(db)), (*stored, *packaged), tuple(sources), tuple(warnings))
