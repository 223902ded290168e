"""Files in a GitHub repository, pinned to one commit. They are cached by their content's hash, never by name."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from auditor_adapters.errors import SourceError, UnavailableError, expecting
from auditor_adapters.net import web
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.source import Advance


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
        return web.request("GET", f"{base}/repos/{self.name}/{question}", lambda r: json.loads(r.read()))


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
            draft = self._path.with_suffix(f".{os.getpid()}-{id(self)}")
            web.request("GET", self._url, lambda response: web.save(response, draft, advance))
            if _blob_hash(draft) != self._path.name:
                draft.unlink()
                raise UnavailableError(f"{self.name} arrived cut off or changed. Pull again to go on from here.")
            draft.replace(self._path)
        return self._path


def _hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", text):
        raise ValueError(text)
    return text


def _blob_hash(path: Path) -> str:
    start = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()
