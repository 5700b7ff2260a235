"""Reaches a ledger through record serve."""

from __future__ import annotations

import email.utils
import http.client
import itertools
import json
import os
import random
import secrets
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar
from urllib.parse import quote

from ._errors import BadInput, Failed, error_in
from ._types import File

T = TypeVar("T")

_ANSWER_WAIT = 150  # seconds; the server gives an operation two minutes
_PASSING = {408, 502, 503, 504}
_BLOCK = 1 << 18


class _Interrupted(Exception):
    """A failure that the same request may not meet again."""


class _Throttled(Exception):
    """A request that was not run, and may be sent again after a wait."""

    def __init__(self, message: str, retry_after: str) -> None:
        super().__init__(message)
        self.wait = 1.0
        if retry_after.isdecimal():
            self.wait = max(float(retry_after), 0.02)
        else:
            with suppress(ValueError):
                self.wait = max(email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.02)


class _Connection(http.client.HTTPConnection):
    def request(self, *args: Any, **kwargs: Any) -> None:
        # A server that refuses an upload stops reading it, and its answer says why.
        with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            super().request(*args, **kwargs)


class _SecureConnection(_Connection, http.client.HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def __init__(self, context: ssl.SSLContext | None) -> None:
        urllib.request.AbstractHTTPHandler.__init__(self)
        self._tls = context

    def http_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_Connection, req)

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_SecureConnection, req, context=self._tls)


class Server:
    def __init__(self, url: str, key: str, patience: float) -> None:
        scheme, _, rest = url.partition("://")
        if any(mark in rest for mark in "@?#"):
            raise BadInput("invalid", "a server's URL has no user, password or parameters; the key goes in RECORD_KEY")
        if key and not (key.isascii() and key.isidentifier()):
            raise BadInput("invalid", "a key is the one word, starting with rk_, that record key add printed")
        hosts, _, path = rest.partition("/")
        self._url, self._key, self._patience = url, key, patience
        self._servers = [f"{scheme}://{host.strip()}/{path}".rstrip("/") for host in hosts.split(",")]
        self._current = 0
        context = ssl.create_default_context() if scheme.lower() == "https" else None
        if context and (authority := os.environ.get("RECORD_CA")):
            context.load_verify_locations(authority)
        # No handler follows a redirect, so the key goes only where the user sent it.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(_Handler(context))

    def call(self, operation: str, request: bytes, files: Sequence[File], actor: str, request_id: str) -> Any:
        def attempt() -> Any:
            headers = {"Content-Type": "application/json", "Idempotency-Key": quote(request_id, safe="")}
            if actor:
                headers["Record-Actor"] = quote(actor, safe="")
            body: bytes | Iterator[bytes] = request
            if files:
                boundary = secrets.token_hex(24)
                headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
                body = _form(boundary, request, files)
            with self._send(quote(operation, safe=""), body, headers) as answer:
                return json.loads(answer.read())

        return self._persist(attempt)

    @contextmanager
    def content(self, artifact: str) -> Iterator[IO[bytes]]:
        with self._persist(lambda: self._send(f"content/{quote(artifact, safe='')}", None, {})) as answer:
            try:
                yield answer
            except (http.client.HTTPException, ConnectionError, TimeoutError) as error:
                raise Failed("unreadable", f"the download of {artifact} broke off: {error!r}") from error

    def _send(self, path: str, body: bytes | Iterator[bytes] | None, headers: dict[str, str]) -> IO[bytes]:
        url = f"{self._servers[self._current % len(self._servers)]}/v1/{path}"
        request = urllib.request.Request(url, body, {**headers, "Authorization": f"Bearer {self._key}"})
        answer: http.client.HTTPResponse = self._opener.open(request, timeout=_ANSWER_WAIT)
        if answer.status == 200 and answer.headers.get("Record-Api"):
            return answer
        with answer:
            text = answer.read()
        error = None
        with suppress(ValueError):
            error = error_in(json.loads(text))
        if answer.status == 429:
            why = error.message if error else f"a proxy in front of {self._url} limits the rate of requests"
            raise _Throttled(why, answer.headers.get("Retry-After", ""))
        if answer.status in _PASSING:
            raise _Interrupted(error or f"{answer.status} {answer.reason}")
        if not error and answer.status == 413:
            raise BadInput("too-large", f"a proxy in front of {self._url} refuses a request of this size")
        raise error or Failed("no-server", f"what answers at {self._url} is not record serve ({answer.status})")

    def _persist(self, attempt: Callable[[], T]) -> T:
        """Try each server in turn until one answers. That is safe, since every request has an id."""
        deadline, interrupted = None, False
        for failures in itertools.count(1):
            try:
                return attempt()
            except _Throttled as limit:
                deadline = deadline or time.monotonic() + self._patience
                if time.monotonic() + limit.wait > deadline:
                    doubt = "; an earlier try got no answer, so a write may be recorded" if interrupted else ""
                    raise Failed("rate-limited", f"{limit}{doubt}") from None
                time.sleep(limit.wait * random.uniform(1, 1.25))
                continue
            except (_Interrupted, OSError, http.client.HTTPException) as error:
                cause = error.reason if isinstance(error, urllib.error.URLError) else error
                if isinstance(cause, ssl.SSLCertVerificationError):
                    message = f"the certificate of {self._url} is not trusted; if it is your own, name it in RECORD_CA"
                    raise Failed("untrusted", message) from error
                self._current += 1
                interrupted = True
                deadline = deadline or time.monotonic() + self._patience
                if failures % len(self._servers) != 0:
                    continue
                if time.monotonic() >= deadline:
                    message = f"{self._url} gave no answer ({cause}); a write may or may not be recorded"
                    raise Failed("unreachable", message) from error
            time.sleep(min(0.02 * 2 ** min(failures, 6), 1) * random.uniform(0.5, 1))
        raise AssertionError


def _form(boundary: str, request: bytes, files: Sequence[File]) -> Iterator[bytes]:
    # The files' names are in the request, where they need no quoting.
    yield f'--{boundary}\r\nContent-Disposition: form-data; name="request"\r\n\r\n'.encode() + request
    for file in files:
        with file.open() as content:
            yield f'\r\n--{boundary}\r\nContent-Disposition: form-data; name="file"\r\n\r\n'.encode()
            while block := content.read(_BLOCK):
                yield block
    yield f"\r\n--{boundary}--\r\n".encode()
