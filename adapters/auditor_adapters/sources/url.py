"""A score table at a URL."""

import json
from dataclasses import replace
from pathlib import Path

import httpx

from auditor_adapters.core.source import Advance, Plan, Request, file_digest
from auditor_adapters.net import web
from auditor_adapters.net.bodies import ends_by_hanging_up
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.net.endings import ending_of
from auditor_adapters.net.retries import PassingFault
from auditor_adapters.runs.run import hash_of
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.files import replacing
from auditor_adapters.table.reader import plan_tables

USAGE = "https://HOST/FILE"
SUMMARY = "A score table at a URL"
VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# The size is only nice to know, and the download has a minute of its own.
HEAD_SECONDS = 5.0


def plan(request: Request) -> Plan:
    try:
        file = UrlFile(request.argument)
    except httpx.InvalidURL as error:
        raise SourceError("That is not a valid URL. It should be like https://HOST/scores.csv") from error
    tables = plan_tables([file], request)
    return replace(tables, read=lambda scores: replace(tables.read(scores), source="url"))


class UrlFile(RemoteFile):
    """Cached under a digest of its URL, with the headers by which the server can say that it is unchanged.

    `ending` gives its format once it is fetched, since its name need not.
    """

    def __init__(self, url: str) -> None:
        super().__init__(web.public(url), None, None)
        if url.lower().endswith((".html", ".htm")):
            raise SourceError(f"{self.name} is a web page, so it is no table. Use the file's raw or export address.")
        self._url, self._note = url, web.cache_folder() / "url" / f"{hash_of(url)}.note"
        known = json.loads(self._note.read_text()) if self._note.exists() else {}
        self.ending: str = known.get("ending", "")
        self._conditions: dict[str, str] = known["conditions"] if known and self._path.exists() else {}
        self._unchanged = False
        if answer := web.head(url, self._conditions, HEAD_SECONDS):
            self._unchanged = answer.status_code == httpx.codes.NOT_MODIFIED
            length = answer.headers.get("content-length", "")
            self.size = self._path.stat().st_size if self._unchanged else int(length) if length.isdecimal() else None

    @property
    def cached(self) -> bool:
        return self._unchanged

    @property
    def _path(self) -> Path:
        return self._note.with_suffix(self.ending)

    def _download(self, advance: Advance) -> Path:
        if not self._unchanged:
            self._renew(advance)
        self.revision = file_digest(self._path)
        return self._path

    def _renew(self, advance: Advance) -> None:
        def keep(response: httpx.Response) -> httpx.Response | None:
            if response.status_code == httpx.codes.NOT_MODIFIED:
                return None
            if web.save(response, file, advance) < (self.size or 0) and ends_by_hanging_up(response):
                raise PassingFault("it is shorter than the server had said")
            return response

        with replacing(self._note) as note:
            # The body waits under the note's draft name until its format, and so its own name, is known.
            with note.open("wb") as file:
                response = web.get(self._url, keep, self._conditions)
            if response is not None:
                self.ending = ending_of(self.name, self._url, response, note)
                told = response.headers
                self._conditions = {ask: told[name] for name, ask in VALIDATORS.items() if _is_ascii(told.get(name))}
                note.replace(self._path)
            note.write_text(json.dumps({"ending": self.ending, "conditions": self._conditions}))


def _is_ascii(header: str | None) -> bool:
    return header is not None and header.isascii()
