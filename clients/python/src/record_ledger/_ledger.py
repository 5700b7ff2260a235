from __future__ import annotations

import copy
import hashlib
import io
import json
import logging
import os
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any, TypeVar

from ._errors import BadInput, Failed, RecordError, Refused, Unavailable
from ._http import Server
from ._program import Program
from ._step import Paths, Step
from ._types import (
    Amount,
    Artifact,
    Claim,
    Duration,
    File,
    Need,
    PathLike,
    amount_text,
    as_file,
    duration_text,
    seconds,
)
from ._worker import Task, Worker

R = TypeVar("R")
_Input = File | PathLike | Artifact

log = logging.getLogger("record_ledger")

_LONGEST_AWAIT = 30.0
_LEAST_AWAIT = 0.025  # keeps a claim that looks ready, and is refused, from being made without pause
_CAN_BE_PRIVATE = {"submit", "need.post", "run.begin", "run.sources", "run.end"}
_NOT_YET = {"nothing-to-claim", "claimed", "waiting", "held", "over-budget", "delayed", "pending"}


class Ledger:
    """A ledger in a folder, in PostgreSQL or behind a server. Threads can share one.

    The defaults are those of the record program: RECORD_LEDGER or else the nearest ledger, RECORD_KEY, and
    RECORD_ACTOR or else the login name. A server is spoken to directly, and any other ledger through `program`.
    `patience` is for how many seconds a request is repeated while the server is away.
    """

    def __init__(
        self,
        location: PathLike | None = None,
        *,
        key: str | None = None,
        actor: str | None = None,
        program: PathLike = "record",
        patience: float = 30,
    ) -> None:
        place = os.fspath(location or os.environ.get("RECORD_LEDGER", "")).strip()
        key = (key or os.environ.get("RECORD_KEY", "")).strip()
        if place and "://" not in place:
            place = str(Path(place).absolute())
        self._actor = actor or ""
        self._private = bool(os.environ.get("RECORD_PRIVATE"))
        self._program = Program(os.fspath(program), place, key)
        served = place.lower().startswith(("http://", "https://"))
        self._transport = Server(place, key, patience) if served else self._program

    def acting_as(self, actor: str) -> Ledger:
        """Return the same ledger for another actor. Through a server, the name must be below the key's."""
        other = copy.copy(self)
        other._actor = actor
        return other

    def call(
        self, operation: str, /, *, files: Iterable[File | PathLike] = (), request_id: str | None = None, **request: Any
    ) -> Any:
        """Run any operation of the HTTP API, and return its reply. Members that are None are left out."""
        sent = [as_file(file) for file in _several(files)]
        request = {name: value for name, value in request.items() if value is not None}
        if self._private and operation in _CAN_BE_PRIVATE:
            request["private"] = True
        elif self._private and sent:
            raise Refused("private", f"this work is private, and {operation} cannot keep files private; use submit")
        if sent:
            request["files"] = [{"name": os.fsencode(file.name).decode(errors="replace")} for file in sent]
        encoded = json.dumps(request, allow_nan=False).encode()
        return self._transport.call(operation, encoded, sent, self._actor, request_id or secrets.token_hex(16))

    def items(self, operation: str, /, *, page: int = 1000, **request: Any) -> Iterator[Any]:
        """Yield every item of an operation that lists, asking for `page` of them at a time."""
        cursor = None
        while True:
            reply = self.call(operation, limit=page, cursor=cursor, **request)
            yield from reply["items"]
            if not (cursor := reply.get("next")):
                return

    def post(
        self,
        kind: str,
        subject: str,
        *,
        inputs: _Input | Iterable[_Input] = (),
        unique: bool = False,
        at: datetime | None = None,
        delay: Duration | None = None,
        backoff: tuple[Duration, Duration] | None = None,
        attempts: int | None = None,
        urgency: int | None = None,
        after: Iterable[str] = (),
        parent: str | None = None,
        claim: Claim | None = None,
        request_id: str | None = None,
    ) -> Need:
        """Say what is missing. Under a mission's `claim`, the need joins that mission. A naive `at` is local time.

        Each input is a file, an artifact, or an artifact's id. Those that are recorded already come first.
        """
        given = _several(inputs)
        files = [one for one in given if not _recorded(one)]
        request = {
            "inputs": [id for one in given if (id := _recorded(one))],
            "kind": kind,
            "subject": subject,
            "unique": unique,
            "at": at and at.astimezone().isoformat(),
            "in": duration_text(delay),
            "backoff": backoff and {"first": duration_text(backoff[0]), "longest": duration_text(backoff[1])},
            "attempts": attempts,
            "urgency": urgency,
            "after": _several(after),
            "parent": parent,
            "token": claim and claim.token,
        }
        return Need.of(self.call("need.post", files=files, request_id=request_id, **request))

    def need(self, id: str) -> Need:
        """Return a need as it stands now."""
        return Need.of(self.call("need.get", id=id))

    def wait(self, need: str | Need, timeout: float | timedelta | None = None) -> Need:
        """Wait until a need has a result. Raise Refused if it cannot get one unless someone steps in."""
        id = need if isinstance(need, str) else need.id
        deadline = float("inf") if timeout is None else time.monotonic() + seconds(timeout)
        events = 0
        while True:
            found, left = self.need(id), deadline - time.monotonic()
            if found.status == "vetoed" or (found.status == "stopped" and "vetoed" in found.raw.get("marks", [])):
                raise Refused("vetoed", f"no use waiting for {id}: its result is vetoed")
            if found.results:
                return found
            if found.status in ("parked", "stopped"):
                raise Refused(found.status, f"no use waiting for {id}: it is {found.status}")
            if left <= 0:
                raise Unavailable("timeout", f"{id} is still {found.status}")
            # A lease runs out with no event.
            events = self.call("event.await", after=events, wait=duration_text(max(min(left, 5), 0.001)))["events"]

    def claim(
        self,
        *kinds: str,
        need: str | None = None,
        lease: Duration | None = None,
        wait: float | timedelta = 0,
        mission: str | None = None,
        reserve: Amount | None = None,
        skip: Iterable[str] = (),
    ) -> Claim:
        """Take a need, or the best one of some kinds, after a wait if need be. Raise Unavailable if there is none."""
        wish: dict[str, Any] = {"need": need, "skills": kinds, "except": _several(skip), "mission": mission}
        wish["reserve"] = amount_text(reserve)
        deadline = time.monotonic() + seconds(wait)
        while True:
            try:
                return Claim.of(self.call("claim", lease=duration_text(lease), token=secrets.token_hex(20), **wish))
            except RecordError as error:
                left = deadline - time.monotonic()
                if left <= 0 or error.code not in _NOT_YET or (need and error.code == "nothing-to-claim"):
                    raise
            began = time.monotonic()
            self.call("claim.await", wait=duration_text(max(min(left, _LONGEST_AWAIT), 0.001)), **wish)
            time.sleep(max(began + _LEAST_AWAIT - time.monotonic(), 0))

    def renew(self, claim: Claim, lease: Duration | None = None) -> None:
        """Extend a live claim's lease."""
        self.call("renew", token=claim.token, lease=duration_text(lease))

    def unclaim(self, claim: Claim, reason: str | None = None, *, cost: Amount | None = None) -> None:
        """Give a need back, which is no failed attempt."""
        self.call("unclaim", token=claim.token, reason=reason, cost=amount_text(cost))

    def submit(
        self, claim: Claim, *files: File | PathLike, cost: Amount | None = None, private: bool = False, **request: Any
    ) -> list[Artifact]:
        """Hand in work. A server keeps the bytes of `private` files to your own voice and admins.

        Other members of the request, such as `failed` and `partial`, are those of the HTTP API.
        """
        request["private"] = private or None
        reply = self.call("submit", need=claim.need, token=claim.token, files=files, cost=amount_text(cost), **request)
        return [Artifact.of(raw) for raw in reply["artifacts"]]

    def artifact(self, id: str) -> Artifact:
        """Return the artifact that an id or a digest names, or the one result of a need."""
        return Artifact.of(self.call("artifact.locate", id=id))

    def read(self, id: str) -> bytes:
        """Return an artifact's bytes, checked against their digest. Any marks on it are logged as a warning."""
        content = io.BytesIO()
        self._copy(id, content)
        return content.getvalue()

    def fetch(self, id: str, to: PathLike) -> Path:
        """Write an artifact's bytes to a file, which appears only if they match their digest."""
        target = Path(to)
        partial = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with partial.open("xb") as file:
                self._copy(id, file)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _copy(self, id: str, to: IO[bytes]) -> None:
        artifact, digest = self.artifact(id), hashlib.sha256()
        if artifact.marks:
            log.warning("%s is %s", artifact.id, ", ".join(artifact.marks))
        with self._transport.content(artifact.id) as content:
            while block := content.read(1 << 18):
                digest.update(block)
                to.write(block)
        if digest.hexdigest() != artifact.sha256:
            raise Failed("bad-object", f"the bytes of {artifact.id} do not match their digest")

    def worker(
        self,
        *kinds: str,
        lease: float | timedelta = 30,
        mission: str | None = None,
        reserve: Amount | None = None,
        private: bool = False,
    ) -> Callable[[Callable[[Task], R]], Worker[R]]:
        """Make a function the worker for some kinds of need, or for any. `Worker.run` starts it."""
        if not all(isinstance(kind, str) for kind in kinds):
            raise BadInput("invalid", 'name the kinds of need, as in @ledger.worker("count")')
        return lambda function: Worker(self, function, kinds, seconds(lease), mission, reserve, private)

    def step(
        self,
        subject: str | None = None,
        *,
        inputs: Paths = (),
        outputs: Paths = (),
        refs: Paths = (),
        env: Sequence[str] = (),
        if_changed: bool = False,
        unchanged_ok: bool = False,
        type: str | None = None,
        cost: Amount | None = None,
        lease: Duration | None = None,
        claim: Claim | None = None,
    ) -> Step:
        """Return a `with` block that is recorded as a step. The arguments are the flags of record run."""
        flags = {"in": inputs, "out": outputs, "ref": refs, "env": env}
        args = [f"--{flag}={os.fspath(path)}" for flag, paths in flags.items() for path in _several(paths)]
        args += [f"--{flag}" for flag, on in {"if-changed": if_changed, "unchanged-ok": unchanged_ok}.items() if on]
        values = {"type": type, "cost": amount_text(cost), "lease": duration_text(lease)}
        args += [f"--{flag}={value}" for flag, value in values.items() if value is not None]
        actor = claim.raw["actor"] if claim else self._actor
        return Step(self._program, actor, subject, args, claim, self._private)


def step(
    subject: str | None = None,
    *,
    inputs: Paths = (),
    outputs: Paths = (),
    refs: Paths = (),
    env: Sequence[str] = (),
    if_changed: bool = False,
    unchanged_ok: bool = False,
    type: str | None = None,
    cost: Amount | None = None,
    lease: Duration | None = None,
) -> Step:
    """Return a `with` block that is recorded as a step in the nearest ledger. See `Ledger.step`."""
    return Ledger().step(
        subject,
        inputs=inputs,
        outputs=outputs,
        refs=refs,
        env=env,
        if_changed=if_changed,
        unchanged_ok=unchanged_ok,
        type=type,
        cost=cost,
        lease=lease,
    )


def _recorded(given: _Input) -> str | None:
    """Return the id of an input that is an artifact. As for --input, a file of that name comes first."""
    if isinstance(given, Artifact):
        return given.id
    return given if isinstance(given, str) and re.fullmatch("a[0-9]+", given) and not os.path.lexists(given) else None


def _several(values: Any) -> list[Any]:
    """Keep one path or id from being taken for a list of its letters."""
    return [values] if isinstance(values, str | os.PathLike | File | Artifact) else list(values)
