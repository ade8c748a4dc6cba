"""Records the HTTP requests that would write, in place of sending them.

Each gets the status 200. Its body was never produced, so reading that is refused.
"""

import hashlib
import io
import os
import re
import sys
import urllib.parse
from typing import Any, Callable, Dict, NoReturn, Set

IS_WORKER = "PYTHON_WORKER_FACTORY_SECRET" in os.environ
READING = ("GET", "HEAD", "CONNECT")
LONGEST_TEXT = 1 << 20
SECRET = r"auth|cookie|token|secret|passw|pwd|credential|signature|session|api[-_]?key|access[-_]?key|private[-_]?key|routing[-_]?key"
# They come from the client's version or the moment, or are credentials, which rotate.
UNCOMPARED_HEADERS = re.compile(SECRET + r"|key$|^(accept|user-agent|connection|host|date|expect|content-length|transfer-encoding)|"
                                r"request-id|trace|timestamp", re.IGNORECASE)
SECRET_FIELD = re.compile(r"""((?:%s)\w*["']?\s*[:=]\s*)("(?:[^"\\]|\\.)*"|[^&\s,}]+)""" % SECRET, re.IGNORECASE)
URL_IN_TEXT = re.compile(r"""\w+://[^\s"']+""")
# A date or a time stays readable, so that a run's own can be told from a change.
TIME_OR_WORD = re.compile(r"(\b(?:20\d\d-?[01]\d-?[0-3]\d(?:[T _-]?[\d:.]+)?|1\d{9}(?:\d{3})?)\b)|[^\W_]+")


def digest(content: bytes) -> str:
    """It has no digits, which could pass for a time or an id."""
    return hashlib.sha256(content).hexdigest()[:32].translate(str.maketrans("0123456789abcdef", "GHIJKLMNOPQRSTUV"))


def hide(text: str) -> str:
    """Any part of a URL or of a header may be a secret, as a webhook's path is."""
    whole = TIME_OR_WORD.sub(lambda found: "" if found.group(1) else found.group(), text)
    return " ".join([digest(whole.encode("utf-8", "replace")), *filter(None, TIME_OR_WORD.findall(text))])


def bytes_of(body: Any) -> bytes:
    if hasattr(body, "read"):
        body = body.read()
    if isinstance(body, str):
        return body.encode()
    return bytes(body) if isinstance(body, (bytes, bytearray, memoryview)) else b"".join(map(bytes_of, body or ()))


def text_of(body: bytes) -> str:
    try:
        text = body.decode()
    except UnicodeDecodeError:
        return digest(body)
    if len(text) > LONGEST_TEXT:
        return digest(body)
    text = SECRET_FIELD.sub(lambda found: found.group(1) + digest(found.group(2).encode()), text)
    return URL_IN_TEXT.sub(lambda found: hide(found.group()), text)


class Unanswered(io.RawIOBase):
    """The body of an answer that was never given."""

    def __init__(self, refuse: Callable[[], NoReturn]) -> None:
        self.refuse = refuse

    def readinto(self, _: Any) -> int:
        self.refuse()

    def readable(self) -> bool:
        return True


class Requests:
    """Enters each client where it has a whole request, and no connection yet."""

    def __init__(self, journal: Callable[..., None], refuse: Callable[[str], NoReturn], is_left_alone: Callable[[], bool]) -> None:
        self.journal, self.refuse, self.is_left_alone = journal, refuse, is_left_alone
        # As host:port.
        self.written: Set[str] = set()

    def is_staged(self, method: str, host: str, port: int) -> bool:
        if self.is_left_alone():
            return False
        if method.upper() in READING and "{}:{}".format(host, port) in self.written:
            self.refuse("an HTTP {} to {}:{}, which would miss what the run has sent there".format(method, host, port))
        return method.upper() not in READING

    def record(self, method: str, host: str, port: int, path: str, headers: Any, body: Any) -> Unanswered:
        target, content = "{}:{}".format(host, port), bytes_of(body)
        named = {str(name).lower(): os.fsdecode(value) if isinstance(value, bytes) else str(value) for name, value in headers.items()}
        kind, _, boundary = named.pop("content-type", "").partition("; boundary=")
        if boundary:
            content = content.replace(boundary.encode(), b"boundary")
        compared = sorted(name + ": " + value for name, value in named.items() if not UNCOMPARED_HEADERS.search(name))
        text = "\n".join([hide(urllib.parse.unquote(path)), hide("\n".join([kind, *compared])), text_of(content)])
        self.written.add(target)
        self.journal("request", target, method.upper(), text, "task" if IS_WORKER else "driver")
        return Unanswered(lambda: self.refuse("reading the answer to an HTTP {} to {}, which was not sent".format(method, target)))

    def enter_http_client(self, module: Any) -> None:
        """urllib uses it too."""
        request, respond = module.HTTPConnection.request, module.HTTPConnection.getresponse

        def staged_request(connection: Any, method: str, url: str, body: Any = None, headers: Any = None, **options: Any) -> None:
            host, port = connection._tunnel_host or connection.host, connection._tunnel_port or connection.port
            if not self.is_staged(method, host, port):
                return request(connection, method, url, body, headers or {}, **options)
            connection.unanswered = self.record(method, host, port, url, headers or {}, body)

        def staged_response(connection: Any) -> Any:
            body = vars(connection).pop("unanswered", None)
            if body is None:
                return respond(connection)
            response = module.HTTPResponse(type("Socket", (), {"makefile": lambda *_: io.BytesIO(b"HTTP/1.1 200 OK\r\n\r\n")})())
            response.begin()
            response.fp = io.BufferedReader(body)
            return response

        module.HTTPConnection.request, module.HTTPConnection.getresponse = staged_request, staged_response

    def enter_urllib3(self, module: Any) -> None:
        urlopen = module.HTTPConnectionPool.urlopen

        def staged(pool: Any, method: str, url: str, body: Any = None, headers: Any = None, *rest: Any, **options: Any) -> Any:
            port = pool.port or pool.ConnectionCls.default_port
            if not self.is_staged(method, pool.host, port):
                return urlopen(pool, method, url, body, headers, *rest, **options)
            unanswered = self.record(method, pool.host, port, url, headers or pool.headers, body)
            return sys.modules["urllib3.response"].HTTPResponse(unanswered, status=200, reason="OK", preload_content=False)

        module.HTTPConnectionPool.urlopen = staged

    def enter_requests(self, module: Any) -> None:
        send = module.HTTPAdapter.send

        def content(response: Any) -> bytes:
            is_job_asking = sys._getframe(1).f_globals["__name__"] != "requests.sessions"  # which reads each answer at once
            return response.raw.refuse() if is_job_asking else b""

        unread = type("Response", (module.Response,), {"content": property(content)})

        def staged(adapter: Any, request: Any, *rest: Any, **options: Any) -> Any:
            url = urllib.parse.urlsplit(request.url)
            port = url.port or (443 if url.scheme == "https" else 80)
            if not self.is_staged(request.method, url.hostname, port):
                return send(adapter, request, *rest, **options)
            response = unread()
            response.raw = self.record(request.method, url.hostname, port, request.path_url, request.headers, request.body)
            response.status_code, response.reason, response.url, response.request = 200, "OK", request.url, request
            return response

        module.HTTPAdapter.send = staged

    def entries(self) -> Dict[str, Callable[[Any], None]]:
        return {
            "http.client": self.enter_http_client,
            "urllib3.connectionpool": self.enter_urllib3,
            "requests.adapters": self.enter_requests,
        }
