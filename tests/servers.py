"""Stand-ins on loopback for the Hugging Face Hub, its content host, GitHub, a plain web server and a webhook."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from threading import Event, Thread
from urllib.parse import parse_qs, quote, unquote, urlsplit

PAGE = 3


@dataclass
class Seen:
    host: str
    method: str
    path: str
    token: str | None


def sha(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def commit_of(files):
    return sha(repr(sorted((path, sha(content)) for path, content in files.items())).encode())


def reply(status, headers=(), body=b"", *, sized=True):
    """A fault that answers exactly so."""
    lines = {"Content-Length": len(body)} if sized else {}
    head = f"HTTP/1.1 {status} X\r\n" + "".join(f"{k}: {v}\r\n" for k, v in (lines | dict(headers)).items())
    return lambda stream, _: stream.write(f"{head}Connection: close\r\n\r\n".encode("latin-1") + body)


def drip(start, pieces, pause=0.05):
    """A fault that sends `start` and then the pieces one by one, until they or the test end."""

    def send(stream, released):
        stream.write(start)
        for piece in pieces:
            if released.wait(pause):
                return
            stream.write(piece)

    return send


STALLS = {
    "silence": drip(b"", repeat(b"")),
    "headers": drip(b"HTTP/1.1 200 OK\r\nX-Slow: ", repeat(b"x")),
    "body": drip(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n", repeat(b" ")),
}


class Servers:
    """`hub` and `github` map a repository to its files, and `web` a path to its content.

    `gated` maps a repository to the token that opens it. `fail` makes the next requests for a path fail.
    """

    def __init__(self):
        self.released = Event()
        self.reset()
        self._servers = {name: ThreadingHTTPServer(("127.0.0.1", 0), self._handler(name)) for name in ("hub", "other")}
        for server in self._servers.values():
            Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        self.hub_url, self.url = (f"http://127.0.0.1:{server.server_port}" for server in self._servers.values())
        self.environment = {
            "HF_ENDPOINT": self.hub_url,
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "AUDITOR_GITHUB_API": f"{self.url}/api",
            "AUDITOR_GITHUB_RAW": f"{self.url}/raw",
        }

    def reset(self):
        self.hub, self.github, self.web, self.gated = {}, {}, {}, {}
        self.seen, self.posted, self._faults, self.truncate_trees = [], [], [], False
        # Whether the content host obeys a Range, and how much it has sent.
        self.ranges, self.bytes_sent = False, 0
        self.released.set()
        self.released = Event()

    def close(self):
        self.released.set()
        for server in self._servers.values():
            server.shutdown()
            server.server_close()

    def fail(self, pattern, fault, times=1000, method=None):
        """`fault` is a status, 'cut' for a body that stops halfway, or a function such as `reply` and `drip` give."""
        self._faults.append({"pattern": pattern, "fault": fault, "times": times, "method": method})

    def mend(self):
        self._faults.clear()
        self.seen.clear()

    def downloads(self):
        return [r.path for r in self.seen if r.method == "GET" and r.path.startswith(("/content/", "/raw/", "/web/"))]

    def _handler(self, host):
        servers = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                token = self.headers.get("Authorization")
                servers.seen.append(Seen(host, self.command, unquote(url.path), token))
                fault = servers._fault(self.command, unquote(url.path))
                if callable(fault):
                    return self.misbehave(fault)
                answer = servers._from_hub if host == "hub" else servers._from_elsewhere
                status, headers, body = (
                    (fault, {"Retry-After": "0"}, b"no") if isinstance(fault, int) else answer(url, self.headers)
                )
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)
                return None

            def misbehave(self, fault):
                with suppress(ConnectionError):
                    fault(self.wfile, servers.released)

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                fault = servers._fault("POST", f"{self.path} {json.dumps(body)}")
                if callable(fault):
                    self.misbehave(fault)
                    return
                servers.posted += [] if fault else [body]
                self.send_response(fault or 200)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def do_HEAD(self):
                self.do_GET()

            def log_message(self, *arguments):
                pass

        return Handler

    def _fault(self, method, path):
        for fault in self._faults:
            if fault["times"] and re.search(fault["pattern"], path) and fault["method"] in (None, method):
                fault["times"] -= 1
                return fault["fault"]
        return None

    def _from_hub(self, url, headers):
        asked = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?", url.path)
        token = (headers.get("Authorization") or "").removeprefix("Bearer ")
        if not asked or asked[1] not in self.hub:
            return (404, {"X-Error-Code": "RepoNotFound"}, b"") if token else (401, {}, b"")
        name, action, revision, path = asked[1], asked[2], asked[3], unquote(asked[4] or "")
        files, commit = self.hub[name], commit_of(self.hub[name])
        if revision not in (None, "main", commit):
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if action == "tree":
            listed = [
                {"type": "file", "path": file, "size": len(content), "oid": sha(content)}
                for file, content in sorted(files.items())
                if file.startswith(f"{path}/" if path else "")
            ]
            if not listed:
                return 404, {"X-Error-Code": "EntryNotFound"}, b""
            start = int(parse_qs(url.query).get("cursor", [0])[0])
            link = f'<{self.hub_url}{url.path}?recursive=true&cursor={start + PAGE}>; rel="next"'
            return 200, {"Link": link} if start + PAGE < len(listed) else {}, listed[start : start + PAGE]
        if action != "resolve":
            return 200, {}, {"id": name, "sha": commit}
        if name in self.gated and token != self.gated[name]:
            return 403 if token else 401, {"X-Error-Code": "GatedRepo"}, b""
        if path not in files:
            return 404, {"X-Error-Code": "EntryNotFound"}, b""
        linked = {"X-Linked-Etag": hashlib.sha256(files[path]).hexdigest(), "X-Linked-Size": len(files[path])}
        return 302, {"X-Repo-Commit": commit, "Location": f"{self.url}/content/{name}/{quote(path)}", **linked}, b""

    def _from_elsewhere(self, url, headers):
        path = unquote(url.path)
        if asked := re.fullmatch(r"/content/([^/]+/[^/]+)/(.+)", path):
            content, status = self.hub[asked[1]][asked[2]], 200
            if self.ranges and (ends := re.fullmatch(r"bytes=(\d+)-(\d+)", headers.get("Range", ""))):
                content, status = content[int(ends[1]) : int(ends[2]) + 1], 206
            self.bytes_sent += len(content)
            return status, {}, content
        if asked := re.fullmatch(r"/raw/([^/]+/[^/]+)/\w{40}/(.+)", path):
            return 200, {}, self.github[asked[1]][asked[2]]
        if (asked := re.fullmatch(r"/api/repos/([^/]+/[^/]+)/(.+)", path)) and asked[1] in self.github:
            return 200, {}, self._from_github(self.github[asked[1]], asked[2], "recursive" in url.query)
        if path == "/moved.csv":
            return 302, {"Location": "/web/scores.csv"}, b""
        if (content := self.web.get(path.removeprefix("/web/"))) is None:
            return 404, {}, b""
        return (
            (304, {}, b"") if headers.get("If-None-Match") == sha(content) else (200, {"ETag": sha(content)}, content)
        )

    def _from_github(self, files, question, recursive):
        if question == "commits/HEAD":
            return {"sha": commit_of(files)}
        folders = {path[: slash.end()] for path in files for slash in re.finditer("/", path)}
        root = next((folder for folder in folders if sha(folder.encode()) in question), "")
        blobs = [{"path": p, "type": "blob", "sha": sha(c), "size": len(c)} for p, c in files.items()]
        trees = [{"path": folder[:-1], "type": "tree", "sha": sha(folder.encode())} for folder in folders]
        inside = [e | {"path": e["path"][len(root) :]} for e in blobs + trees if e["path"].startswith(root)]
        if recursive and self.truncate_trees and root.count("/") < 2:
            return {"tree": inside[:1], "truncated": True}
        return {"tree": [entry for entry in inside if recursive or "/" not in entry["path"]], "truncated": False}
