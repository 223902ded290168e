"""Files in a GitHub repository, pinned to one commit. They are cached by their content's hash, never by name."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from auditor_adapters.core.source import Advance
from auditor_adapters.net import web
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.net.transfers import Outcome
from auditor_adapters.support.errors import SourceError, UnavailableError, expecting
from auditor_adapters.support.files import replacing

TOKEN = "GITHUB_TOKEN"


class GitHubRepository:
    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def commit(self) -> str:
        with expecting(f"GitHub's answer for {self.name}", "a commit"):
            return _hash(self._ask("commits/HEAD")["sha"])

    def files(self, folder: str) -> list["GitHubFile"]:
        with expecting(f"GitHub's answer for {self.name}", "a listing"):
            found = self._walk(self.commit, "", f"{folder}/")
            files = [GitHubFile(self, path, int(entry["size"]), _hash(entry["sha"])) for path, entry in found]
        if not files:
            raise SourceError(f"{self.name} has no folder {folder}, so its layout has changed.")
        return files

    def folders(self) -> list[str]:
        """Those at the top."""
        with expecting(f"GitHub's answer for {self.name}", "a listing"):
            return [entry["path"] for entry in self._ask(f"git/trees/{self.commit}")["tree"] if entry["type"] == "tree"]

    def _walk(self, tree: str, prefix: str, folder: str) -> Iterator[tuple[str, Any]]:
        """One request lists a whole tree. Where GitHub cuts that short, the subtrees that matter are walked."""
        listing = self._ask(f"git/trees/{tree}?recursive=1")
        truncated = listing.get("truncated")
        for entry in (self._ask(f"git/trees/{tree}") if truncated else listing)["tree"]:
            path = prefix + entry["path"]
            if entry["type"] == "blob" and path.startswith(folder):
                yield path, entry
            elif truncated and entry["type"] == "tree" and (folder.startswith(f"{path}/") or path.startswith(folder)):
                yield from self._walk(_hash(entry["sha"]), f"{path}/", folder)

    def _ask(self, question: str) -> Any:
        base = os.environ.get("AUDITOR_GITHUB_API", "https://api.github.com").rstrip("/")
        return json.loads(_get(f"{base}/repos/{self.name}/{question}", lambda answer: b"".join(web.whole_body(answer))))


class GitHubFile(RemoteFile):
    def __init__(self, repository: GitHubRepository, path: str, size: int, blob: str) -> None:
        super().__init__(f"{repository.name}/{path}", size, repository.commit)
        base = os.environ.get("AUDITOR_GITHUB_RAW", "https://raw.githubusercontent.com").rstrip("/")
        self._url = f"{base}/{repository.name}/{repository.commit}/{quote(path)}"
        self._path = web.cache_folder() / "github" / blob

    @property
    def cached(self) -> bool:
        return self._path.exists()

    def _download(self, advance: Advance) -> Path:
        if not self.cached:
            with replacing(self._path) as draft:
                with draft.open("wb") as file:
                    _get(self._url, lambda response: web.save(response, file, advance))
                if _blob_hash(draft) != self._path.name:
                    raise UnavailableError(f"{self.name} arrived cut off or changed. Pull again to go on from here.")
        return self._path


def _get(url: str, use: Callable[[httpx.Response], Outcome]) -> Outcome:
    """The only requests that carry the token. `url` starts with one of GitHub's two base URLs."""
    token = os.environ.get(TOKEN, "").strip()
    if not token:
        return web.get(url, use, advice=f"A token in {TOKEN} raises the limit.")
    if not re.fullmatch("[!-~]+", token):
        raise SourceError(f"{TOKEN} holds a space or another character that no token has. Correct it, or unset it.")
    try:
        return web.get(url, use, {"Authorization": f"Bearer {token}"})
    except web.RefusedError as error:
        if error.status != httpx.codes.UNAUTHORIZED:
            raise
        raise UnavailableError(f"GitHub does not accept {TOKEN} (HTTP 401). Renew it, or unset it.") from error


def _hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", text):
        raise ValueError(text)
    return text


def _blob_hash(path: Path) -> str:
    start = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()
