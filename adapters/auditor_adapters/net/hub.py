"""Data sets on the Hugging Face Hub. huggingface_hub owns the requests, the cache and the token."""

import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any
from urllib.parse import quote

import huggingface_hub as hf
from huggingface_hub import errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff, validate_repo_id
from tqdm import tqdm

from auditor_adapters.core.source import Advance
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.net.retries import raise_if_transient, retrying
from auditor_adapters.net.transfers import CURRENT, Outcome, Transfer, cut_short
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import SourceError, UnavailableError
from auditor_adapters.support.files import replacing

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
UNSAFE_PATH = re.compile(r"(^|/)(\.\.?|[A-Za-z]:[^/]*|)(/|$)|[\\\0]")
_LISTENING = RLock()


class Repository:
    """One data set, pinned to the commit that its revision names when it is first asked."""

    def __init__(self, name: str, revision: str = "main") -> None:
        try:
            validate_repo_id(name)
        except errors.HFValidationError as error:
            raise UnavailableError(f"{name!r} is not the name of a data set, which is OWNER/NAME.") from error
        self.name, self._revision = name, revision
        self.page = f"{hf.constants.ENDPOINT}/datasets/{name}"
        self.refusal: UnavailableError | None = None

    @cached_property
    def commit(self) -> str:
        cached = self.cache_file("revision", self._revision)
        if hf.constants.is_offline_mode() and cached.exists():
            return cached.read_text()
        revision = "" if self._revision == "main" else f"/revision/{quote(self._revision, safe='')}"

        def sha(_: Transfer) -> str:
            url = f"{hf.constants.ENDPOINT}/api/datasets/{self.name}{revision}"
            response = http_backoff("GET", url, headers=build_hf_headers(), timeout=30)
            hf_raise_for_status(response)
            return str(response.json().get("sha"))

        commit = self.ask(self.name, sha)
        if not COMMIT.fullmatch(commit):
            raise UnavailableError(f"The Hub names no commit for {self.name}. Check HF_ENDPOINT.")
        with replacing(cached) as draft:
            draft.write_text(commit)
        return commit

    def files(self, folder: str = "") -> list["HubFile"]:
        """A commit's listing never changes, so it is kept beside the cache, which also serves offline use."""
        cached = self.cache_file(self.commit, folder)
        if not cached.exists():
            sizes = self.ask(f"{self.name}/{folder}".rstrip("/"), lambda transfer: self._sizes(folder, transfer))
            with replacing(cached) as draft:
                draft.write_text(json.dumps(sizes))
        sizes = json.loads(cached.read_text())
        if unsafe := [path for path in sizes if UNSAFE_PATH.search(path)]:
            raise UnavailableError(
                f"{self.name} lists a file whose name leads outside it, {unsafe[0]!r}, and is not used."
            )
        return [HubFile(self, path, size) for path, size in sorted(sizes.items())]

    def _sizes(self, folder: str, transfer: Transfer) -> dict[str, int]:
        sizes: dict[str, int] = {}
        tree = hf.list_repo_tree(self.name, folder or None, recursive=True, revision=self.commit, repo_type="dataset")
        for entry in tree:
            if isinstance(entry, hf.RepoFile) and entry.path not in sizes:
                sizes[entry.path] = entry.size
                transfer.moved()
        return sizes

    def tables(self, prefix: str) -> list["HubFile"]:
        """The Parquet files whose paths start so."""
        found = [file for file in self.files() if file.path.startswith(prefix) and file.path.endswith(".parquet")]
        if not found:
            raise SourceError(f"{self.name} has no file {prefix}*.parquet, so its layout has changed. See {self.page}")
        return found

    def ask(self, what: str, question: Callable[[Transfer], Outcome]) -> Outcome:
        """Call the Hub's client under our time limit, and with our rules for trying again."""
        transfer = Transfer(what)
        advice = "" if hf.get_token() else "A token in HF_TOKEN raises the limit."

        def attempt() -> Outcome:
            _listen_to_client()
            return question(transfer)

        with self.explained(what):
            return transfer.run(lambda: retrying(what, attempt, outwait_limits=True, advice=advice))

    @contextmanager
    def explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except SourceError:
            raise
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
            return cut_short(what, cause)
        self.refusal = UnavailableError(f"{self.name} {cause} {self.page}")
        return self.refusal

    def cache_file(self, *about: str) -> Path:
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
        repository, size, reported = self.repository, self.size or 0, 0
        if repository.refusal and not self.cached:
            raise repository.refusal

        def download(transfer: Transfer) -> str:
            class Relay(tqdm):  # type: ignore[type-arg]
                """A bar that shows nothing. Xet makes two, and each try a new one, so only the furthest counts."""

                def __init__(self, **_: Any) -> None:
                    super().__init__(disable=True)

                def update(self, n: float | None = 1) -> None:
                    nonlocal reported
                    transfer.check_wanted()
                    # Xet's bytes pass through no client of Python's, so this is their only sign.
                    transfer.received(max(int(n or 0), 0))
                    self.n += int(n or 0)
                    if (reached := min(int(self.n), size)) > reported:
                        advance(reached - reported)
                        reported = reached

            return hf.hf_hub_download(
                repository.name, self.path, repo_type="dataset", revision=self.revision, tqdm_class=Relay
            )

        return Path(repository.ask(self.name, download))


def _listen_to_client() -> None:
    """The client is shared, and its user may have configured it, so it is kept. The hooks heed only our transfers."""
    with _LISTENING:
        hooks = hf.get_session().event_hooks
        if _on_request not in hooks["request"]:
            hooks["request"].append(_on_request)
            hooks["response"].append(_on_response)
            for module in ("file_download", "utils._http"):
                logging.getLogger(f"huggingface_hub.{module}").addFilter(_on_warning)


def _on_warning(_: logging.LogRecord) -> bool:
    """The client warns before it tries again, which is our only sight of a broken connection."""
    if transfer := CURRENT.get():
        transfer.check_wanted()
        # It replaces itself after a failure to connect.
        _listen_to_client()
    return True


def _on_request(request: Any) -> None:
    if transfer := CURRENT.get():
        transfer.on_request(request)


def _on_response(response: Any) -> None:
    """Raising here keeps the client from sleeping through a rate limit, however long, in each of its threads."""
    if transfer := CURRENT.get():
        transfer.on_response(response)
        raise_if_transient(response)
