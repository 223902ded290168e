"""A score table at a URL."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx

from auditor_adapters.errors import SourceError, UnavailableError
from auditor_adapters.files import replacing
from auditor_adapters.net import web
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.runs.run import hash_of
from auditor_adapters.source import Advance, Plan, Request, file_digest
from auditor_adapters.table import formats
from auditor_adapters.table.reader import plan_tables

USAGE = "https://HOST/FILE"
SUMMARY = "A score table at a URL"
VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def plan(request: Request) -> Plan:
    try:
        file = UrlFile(request.argument)
    except httpx.InvalidURL as error:
        raise SourceError("That is not a valid URL. It should be like https://HOST/scores.csv") from error
    tables = plan_tables([file], request)
    return replace(tables, read=lambda scores: replace(tables.read(scores), source="url"))


class UrlFile(RemoteFile):
    """Cached under a digest of its URL, with the headers by which the server can say that it is unchanged."""

    def __init__(self, url: str) -> None:
        super().__init__(web.public(url), None, None)
        name = Path(httpx.URL(url).path)
        if not formats.is_table(name):
            raise SourceError(f"{self.name} does not end in {formats.ENDINGS}, so it is no table.")
        ending = formats.suffix(name) + (".gz" if name.suffix.lower() == ".gz" else "")
        self._url, self._path = url, web.cache_folder() / "url" / (hash_of(url) + ending)
        self._note, self._unchanged = self._path.with_name(f"{self._path.name}.headers"), False
        # Some servers answer only GET.
        with suppress(UnavailableError):
            web.request("HEAD", url, self._learn, self._conditions(), retry=False)

    @property
    def cached(self) -> bool:
        return self._unchanged

    def _conditions(self) -> dict[str, str]:
        return json.loads(self._note.read_text()) if self._path.exists() and self._note.exists() else {}

    def _learn(self, response: httpx.Response) -> None:
        self._unchanged = response.status_code == httpx.codes.NOT_MODIFIED
        length = response.headers.get("content-length", "")
        self.size = self._path.stat().st_size if self._unchanged else int(length) if length.isdigit() else None

    def _download(self, advance: Advance) -> Path:
        def keep(response: httpx.Response) -> None:
            if response.status_code != httpx.codes.NOT_MODIFIED:
                web.save(response, self._path, advance)
                known = {ask: response.headers[told] for told, ask in VALIDATORS.items() if told in response.headers}
                with replacing(self._note) as draft:
                    draft.write_text(json.dumps(known))

        if not self._unchanged:
            web.request("GET", self._url, keep, self._conditions())
        self.revision = file_digest(self._path)
        return self._path
