"""The format of a table that was downloaded, as the ending that its file would have."""

import re
from email.message import Message
from pathlib import Path

import httpx

from auditor_adapters.support.errors import SourceError
from auditor_adapters.table import formats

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


def ending_of(name: str, url: str, response: httpx.Response, body: Path) -> str:
    """`.gz` goes by the content, since a server may or may not have counted a file's packing as its own."""
    with body.open("rb") as file:
        start = file.read(4096)
    if WEB_PAGE.match(start):
        raise SourceError(
            f"{name} gives a web page, perhaps one to sign in, so it is no table. Use the file's raw or export "
            "address and make it readable by its link, or download the file and pull that."
        )
    for told in _names(httpx.URL(url), response):
        if formats.is_table(Path(told)):
            return formats.suffix(Path(told)) + (".gz" if start.startswith(GZIP) else "")
    raise SourceError(
        f"Neither the address {name} nor its server names a format, so it is no table that can be read. "
        f"Download it to a file that ends in {formats.ENDINGS}, and pull that."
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
