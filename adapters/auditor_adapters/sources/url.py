"""A score table at a URL."""

import json
import re
from email.message import Message
from pathlib import Path

import httpx

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Advance, Plan, Request
from auditor_adapters.net import web
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.net.retries import TransientError
from auditor_adapters.support.digests import file_digest, hash_of
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.files import first_bytes, replacing
from auditor_adapters.table import filetypes
from auditor_adapters.table.reader import plan_tables

USAGE = "https://HOST/FILE"
SUMMARY = "A score table at a URL"
VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# The size is only nice to know, and the download has a minute of its own.
HEAD_SECONDS = 5.0
MEDIA_TYPES = {
    "text/csv": ".csv",
    "application/csv": ".csv",
    "text/comma-separated-values": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/jsonl": ".jsonl",
    "application/jsonlines": ".jsonl",
    "application/ndjson": ".jsonl",
    "application/parquet": ".parquet",
    "application/vnd.apache.parquet": ".parquet",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}
# By its start and not its Content-Type: scripts send tables as text/html, and stores send pages as text/csv.
WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!--|(!doctype\s+html|html|head|body|meta|title|script|form|div)[\s>])",
    re.IGNORECASE,
)
GZIP = b"\x1f\x8b"


def plan(request: Request) -> Plan:
    try:
        file = UrlFile(request.argument)
    except httpx.InvalidURL as error:
        raise SourceError("That is not a valid URL. It should be like https://HOST/scores.csv") from error
    return plan_tables([file], request, Provenance("url"))


class UrlFile(RemoteFile):
    """Cached under a digest of its URL, with the headers by which the server can say that it is unchanged.

    `ending` gives its format once it is fetched, since its name need not.
    """

    def __init__(self, url: str) -> None:
        super().__init__(web.redacted(url), None, None)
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
            if web.save(response, file, advance) < (self.size or 0) and web.ends_by_hanging_up(response):
                raise TransientError("it is shorter than the server had said")
            return response

        with replacing(self._note) as note:
            # The body waits under the note's draft name until its format, and so its own name, is known.
            with note.open("wb") as file:
                response = web.get(self._url, keep, self._conditions)
            if response is not None:
                self.ending = _ending_of(self.name, self._url, response, note)
                told = {name: value for name, value in response.headers.items() if value.isascii()}
                self._conditions = {ask: told[name] for name, ask in VALIDATORS.items() if name in told}
                note.replace(self._path)
            note.write_text(json.dumps({"ending": self.ending, "conditions": self._conditions}))


def _ending_of(name: str, url: str, response: httpx.Response, body: Path) -> str:
    """The ending of a download. `.gz` goes by the content, since a server may count a file's packing as its own."""
    start = first_bytes(body, 4096)
    if WEB_PAGE.match(start):
        raise SourceError(
            f"{name} gives a web page, perhaps one to sign in, so it is no table. Use the file's raw or export "
            "address and make it readable by its link, or download the file and pull that."
        )
    for told in _names(httpx.URL(url), response):
        if filetypes.is_table(Path(told)):
            return filetypes.suffix(Path(told)) + (".gz" if start.startswith(GZIP) else "")
    raise SourceError(
        f"Neither the address {name} nor its server names a format, so it is no table that can be read. "
        f"Download it to a file that ends in {filetypes.ENDINGS}, and pull that."
    )


def _names(url: httpx.URL, response: httpx.Response) -> list[str]:
    """File names that might tell the format, the most telling first."""
    headers = Message()
    headers["content-disposition"] = response.headers.get("content-disposition", "")
    media = response.headers.get("content-type", "").partition(";")[0].strip().lower().replace("/x-", "/")
    # As in format=csv, file=scores.csv and tqx=out:csv.
    asked = [f"table.{value.rpartition(':')[2]}" for _, value in url.params.multi_items()]
    plain = ["table.txt"] if media == "text/plain" else []
    typed = f"table{MEDIA_TYPES.get(media, '')}"
    return [url.path, headers.get_filename(""), response.url.path, typed, *asked, *plain]
