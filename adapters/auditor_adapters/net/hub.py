"""Data sets on the Hugging Face Hub. huggingface_hub owns the requests, the retries, the cache and the token."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import huggingface_hub as hf
from huggingface_hub import errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff, validate_repo_id
from tqdm import tqdm

from auditor_adapters.errors import SourceError, UnavailableError
from auditor_adapters.files import replacing
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.runs.run import hash_of
from auditor_adapters.source import Advance

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
UNSAFE_PATH = re.compile(r"(^|/)(\.\.?|[A-Za-z]:[^/]*|)(/|$)|[\\\0]")


class Repository:
    """One data set, pinned to the commit that its revision names when it is first asked."""

    def __init__(self, name: str, revision: str = "main") -> None:
        try:
            validate_repo_id(name)
        except errors.HFValidationError as error:
            raise UnavailableError(f"{name!r} is not the name of a data set, which is OWNER/NAME.") from error
        self.name, self._revision = name, revision
        self.refusal: UnavailableError | None = None

    @property
    def page(self) -> str:
        return f"{hf.constants.ENDPOINT}/datasets/{self.name}"

    @cached_property
    def commit(self) -> str:
        note = self._note("revision", self._revision)
        if hf.constants.is_offline_mode() and note.exists():
            return note.read_text()
        revision = "" if self._revision == "main" else f"/revision/{quote(self._revision, safe='')}"
        with self.explained(self.name):
            # `dataset_info` asks the same, but gives up at the first 429.
            url = f"{hf.constants.ENDPOINT}/api/datasets/{self.name}{revision}"
            response = http_backoff("GET", url, headers=build_hf_headers(), timeout=30)
            hf_raise_for_status(response)
            commit = str(response.json().get("sha"))
        if not COMMIT.fullmatch(commit):
            raise UnavailableError(f"The Hub names no commit for {self.name}. Check HF_ENDPOINT.")
        with replacing(note) as draft:
            draft.write_text(commit)
        return commit

    def files(self, folder: str = "") -> list["HubFile"]:
        """A commit's listing never changes, so it is kept beside the cache, which also serves offline use."""
        note = self._note(self.commit, folder)
        if not note.exists():
            with self.explained(f"{self.name}/{folder}".rstrip("/")):
                tree = hf.list_repo_tree(
                    self.name, folder or None, recursive=True, revision=self.commit, repo_type="dataset"
                )
                sizes = {entry.path: entry.size for entry in tree if isinstance(entry, hf.RepoFile)}
            with replacing(note) as draft:
                draft.write_text(json.dumps(sizes))
        sizes = json.loads(note.read_text())
        if unsafe := [path for path in sizes if UNSAFE_PATH.search(path)]:
            raise UnavailableError(
                f"{self.name} lists a file whose name leads outside it, {unsafe[0]!r}, and is not used."
            )
        return [HubFile(self, path, size) for path, size in sorted(sizes.items())]

    def tables(self, prefix: str) -> list["HubFile"]:
        """The Parquet files whose paths start so."""
        found = [file for file in self.files() if file.path.startswith(prefix) and file.path.endswith(".parquet")]
        if not found:
            raise SourceError(f"{self.name} has no file {prefix}*.parquet, so its layout has changed. See {self.page}")
        return found

    @contextmanager
    def explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The client raises from several libraries' trees of errors, and one of them is not ours to import.
            raise self._explain(what, error) from error

    def _explain(self, what: str, error: BaseException) -> UnavailableError:
        if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
            error = error.__cause__
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, errors.OfflineModeIsEnabled):
            return UnavailableError(f"{what} is not in the cache, and HF_HUB_OFFLINE is set.")
        if isinstance(error, errors.RevisionNotFoundError):
            return UnavailableError(f"{self.name} has no revision {self._revision!r}. See {self.page}")
        if isinstance(error, errors.RemoteEntryNotFoundError):
            return UnavailableError(f"{what} does not exist. See {self.page}")
        if isinstance(error, errors.GatedRepoError):
            cause = "is gated. Set HF_TOKEN, and accept its terms at"
        elif isinstance(error, errors.RepositoryNotFoundError) or status in (401, 404):
            cause = "does not exist, or is private and needs a valid HF_TOKEN. See"
        elif status in (402, 403):
            cause = f"was refused (HTTP {status}). Check HF_TOKEN, its permissions and its download allowance, and see"
        else:
            cause = f"HTTP {status}" if status else type(error).__name__
            if isinstance(error, OSError) and error.errno:
                cause = error.strerror or cause
            return UnavailableError(f"{what} could not be fetched whole ({cause}). Pull again to go on from here.")
        self.refusal = UnavailableError(f"{self.name} {cause} {self.page}")
        return self.refusal

    def _note(self, *about: str) -> Path:
        name = hash_of(hf.constants.ENDPOINT, self.name, *about)
        return Path(hf.constants.HF_ASSETS_CACHE) / "leaderboard-auditor" / "listings" / name


class HubFile(RemoteFile):
    def __init__(self, repository: Repository, path: str, size: int) -> None:
        super().__init__(f"{repository.name}/{path}", size, repository.commit)
        self.repository, self.path = repository, path

    @property
    def cached(self) -> bool:
        found = hf.try_to_load_from_cache(self.repository.name, self.path, revision=self.revision, repo_type="dataset")
        return isinstance(found, str)

    def _download(self, advance: Advance) -> Path:
        class Relay(tqdm):  # type: ignore[type-arg]
            """A progress bar that shows nothing, and passes its bytes on."""

            def __init__(self, **_: Any) -> None:
                super().__init__(disable=True)

            def update(self, n: float | None = 1) -> None:
                advance(int(n or 0))

        repository = self.repository
        if repository.refusal and not self.cached:
            raise repository.refusal
        with repository.explained(self.name):
            return Path(
                hf.hf_hub_download(
                    repository.name, self.path, repo_type="dataset", revision=self.revision, tqdm_class=Relay
                )
            )
