"""Any data set on the Hub that holds a score table, lighteval's details or lm-eval's samples."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request, base_name
from auditor_adapters.formats import lighteval, lm_eval
from auditor_adapters.net.downloads import fetch_all
from auditor_adapters.net.hub import HubFile, Repository
from auditor_adapters.net.hub_columns import narrowed
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import quoted, suggest
from auditor_adapters.table import filetypes
from auditor_adapters.table.reader import plan_tables
from auditor_adapters.table.votes.needed import vote_columns

USAGE = "hf:OWNER/NAME"
SUMMARY = "A data set on the Hub with a score table, votes or a harness's details; add @REVISION or :CONFIG/SPLIT"
ADDRESS = re.compile(r"(?P<name>[^@:/]+/[^@:]+)(@(?P<revision>[^:]+))?(:(?P<config>[^/]*)(/(?P<split>.+))?)?")


def plan(request: Request) -> Plan:
    if not (address := ADDRESS.fullmatch(request.argument)):
        raise SourceError(f"Name a data set as hf:OWNER/NAME[@REVISION][:CONFIG[/SPLIT]], not hf:{request.argument}")
    repository = Repository(address["name"], address["revision"] or "main")
    listed = repository.files()
    about = Provenance(
        "hf", repository.name, f"{repository.name} on the Hugging Face Hub; see its card for the licence."
    )
    results = [file for file in listed if lighteval.RESULTS.fullmatch(base_name(file))]
    for pattern, find_runs in ((lighteval.DETAILS, lighteval.find_runs), (lm_eval.SAMPLES, lm_eval.find_runs)):
        if details := [file for file in listed if pattern.fullmatch(base_name(file))]:
            if address["config"] is not None:
                raise SourceError(f"{repository.name} holds a harness's files. Choose with --benchmark, not :CONFIG.")
            # File by file, since `datasets` casts all of a task's runs to the first one's layout, and fails.
            fetch_all(results)
            return plan_known(find_runs([*details, *results], request), request, about)
    files = _data_files(repository, listed, address["config"] or None, address["split"])
    for file in files:
        if not filetypes.is_table(Path(file.path)):
            raise SourceError(f"{file.name} does not end in {filetypes.ENDINGS}, so it cannot be read.")
    return plan_tables(narrowed(files, lambda header: vote_columns(header, request)), request, about)


def _data_files(
    repository: Repository, listed: Sequence[HubFile], config: str | None, split: str | None
) -> list[HubFile]:
    """Ask `datasets` which files make up a config and split.

    It is shown the card and empty stand-ins for the other files. So it downloads nothing, meets no script, and
    does not turn the id 007 into 7, as its own CSV reader would.
    """
    import datasets

    by_path = {file.path: file for file in listed if not file.path.endswith(".py")}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "data_set"
        for path, file in by_path.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(file.fetch().read_bytes() if path == "README.md" else b"")
        _refuse_outside_patterns(repository, folder / "README.md")
        try:
            builder = datasets.load_dataset_builder(str(folder), config, cache_dir=scratch)
        except Exception as error:
            # `datasets` has no base class for its errors, and those about configs list the choices.
            cause = str(error).replace(str(folder), repository.name).partition("\nExample")[0].replace("\n", " ")
            raise SourceError(
                f"{repository.name} gives no score table: {cause}. A config is named as hf:{repository.name}:CONFIG."
            ) from error
        splits = {str(name): paths for name, paths in builder.config.data_files.items()}
        if split is None and len(splits) > 1:
            raise SourceError(
                f"{repository.name} has the splits {quoted(splits)}. "
                f"Choose one, such as hf:{repository.name}:{builder.config.name}/{next(iter(splits))}"
            )
        if split is not None and split not in splits:
            raise SourceError(f"{repository.name} has no split {split!r}. {suggest(split, splits)}")
        return [by_path[Path(path).relative_to(folder).as_posix()] for path in splits[split or next(iter(splits))]]


def _refuse_outside_patterns(repository: Repository, card: Path) -> None:
    """A card's patterns could name URLs or files elsewhere on this disk, which `datasets` would go and open."""
    from huggingface_hub import metadata_load

    def texts(value: object) -> list[str]:
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
        return [str(value)] if parts is None else [text for part in parts for text in texts(part)]

    with repository.explained(f"The card of {repository.name}"):
        configs = (metadata_load(card) or {}).get("configs", []) if card.exists() else []
        paths = texts([[config.get("data_files"), config.get("data_dir")] for config in configs])
    for path in paths:
        if re.search(r"^[/~]|^[A-Za-z]:|://|::|\\|(^|/)\.\.(/|$)", path):
            raise SourceError(f"The card of {repository.name} names files outside it, {path!r}, so it is not used.")
