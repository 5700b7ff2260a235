from __future__ import annotations

import asyncio
import copy
import functools
import inspect
import json
import logging
import secrets
import shutil
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._errors import BadInput, Failed, RecordError, Refused, Unavailable
from ._step import describe_error
from ._types import Amount, Claim, File, Need, PathLike, amount_text, as_file

if TYPE_CHECKING:
    from ._ledger import Ledger

R = TypeVar("R")

log = logging.getLogger("record_ledger")

# In seconds.
_LOOK_FOR_STOP = 5.0
_TROUBLE_REST = 2.0
_GIVEN_BACK_REST = 30 * 60.0
_STORE_TRUSTED = 5.0
_SUBMIT_TRIES = 4


class GiveBack(Exception):
    """Raise this in a worker to leave its need to others, which is no failed attempt."""


@dataclass(frozen=True)
class Result:
    """What a worker returns if it has more to say than one value."""

    files: Sequence[File | PathLike] = ()
    cost: Amount | None = None
    #: Each has "text" and "evidence".
    findings: Sequence[dict[str, str]] = ()
    answer: str | None = None
    source: str | None = None
    vintage: str | None = None


@dataclass(frozen=True)
class Outcome:
    """What came of one claim."""

    need: str
    #: That of what was submitted, such as "accepted", "failed" or "lease-lost", or else "released".
    status: str
    artifacts: list[str]


class Task:
    """One claimed need, as a worker's function sees it."""

    def __init__(self, ledger: Ledger, claim: Claim, private: bool = False) -> None:
        self.ledger = copy.copy(ledger)
        self.private = private or ledger._private
        self.claim = claim
        self.kind = claim.kind
        self.subject = claim.subject
        #: The latest earlier claims on the need, oldest first, each with the `reason` why it ended.
        self.attempts: list[dict[str, Any]] = claim.raw["attempts"]
        #: Set once the lease is lost. Python cannot stop a function, so a long one should look at this.
        self.lost = threading.Event()

    @property
    def private(self) -> bool:
        """Whether the result, the traceback of a failure and all that is stored through `ledger` are private."""
        return self.ledger._private

    @private.setter
    def private(self, private: bool) -> None:
        self.ledger._private = private

    @functools.cached_property
    def need(self) -> Need:
        return self.ledger.need(self.claim.need)

    def read(self, index: int = 0) -> bytes:
        """Return the bytes of one of the inputs that were posted with the need."""
        return self.ledger.read(self.need.inputs[index])

    def spend(self, amount: Amount) -> None:
        """Draw on a mission's reservation before spending. Raise Refused if there is too little left."""
        self.ledger.call("spend", token=self.claim.token, amount=amount_text(amount))


class Worker(Generic[R]):
    """A function that claims needs and fulfils them. Calling it calls the function."""

    def __init__(
        self,
        ledger: Ledger,
        function: Callable[[Task], R],
        kinds: Sequence[str],
        lease: float,
        mission: str | None,
        reserve: Amount | None,
        private: bool,
    ) -> None:
        functools.update_wrapper(self, function)
        self._ledger, self._function, self._kinds = ledger, function, kinds
        self._lease, self._mission, self._reserve, self._private = lease, mission, reserve, private
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._running: set[Task] = set()
        self._given_back: dict[str, float] = {}

    def __call__(self, task: Task) -> R:
        return self._function(task)

    def stop(self) -> None:
        """Have `run` return once the calls in progress have ended. Any thread or signal handler may ask."""
        self._stopping.set()

    def run(self, *, once: bool = False, jobs: int = 1) -> list[Outcome]:
        """Work as ACTOR/1 to ACTOR/jobs until stopped. With `once`, work until nothing fits, and return the outcomes.

        Ctrl-C gives the claims back. With more than one job, or in a notebook, the function runs in threads.
        """
        if jobs < 1:
            raise BadInput("invalid", "a worker needs at least one job")
        actor = self._ledger.call("brief")["actor"]
        seats = [self._ledger.acting_as(f"{actor}/{seat + 1}") for seat in range(jobs)]
        outcomes: list[Outcome] = []
        errors: list[BaseException] = []
        stopping = self._stopping

        def serve(seat: Ledger) -> None:
            try:
                self._serve(seat, once, outcomes, stopping)
            except BaseException as error:
                errors.append(error)
                stopping.set()

        threads = [threading.Thread(target=serve, args=[seat], daemon=True) for seat in seats]
        try:
            if jobs == 1 and not _in_event_loop():
                self._serve(seats[0], once, outcomes, stopping)
            else:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
        finally:
            # Threads that are still busy keep the old event, so that a new run does not revive them.
            stopping.set()
            self._stopping = threading.Event()
            with self._lock:
                interrupted, self._running = self._running, set()
            for task in interrupted:
                task.lost.set()
                with suppress(RecordError):
                    task.ledger.unclaim(task.claim, "the worker was interrupted")
        if errors:
            raise errors[0]
        return outcomes

    def _serve(self, ledger: Ledger, once: bool, outcomes: list[Outcome], stopping: threading.Event) -> None:
        checked: float | None = None  # when the store last worked, unless it is in doubt
        troubled = ""
        while not stopping.is_set():
            try:
                if checked is None:
                    need, troubled = troubled, ""
                    checked = _check_store(ledger)
                    if need:  # the store works, so the trouble may lie with that need, and would come again at once
                        self._leave_alone(need)
                with self._lock:
                    self._given_back = {need: end for need, end in self._given_back.items() if end > time.monotonic()}
                    skip = list(self._given_back)
                claim = ledger.claim(
                    *self._kinds,
                    lease=self._lease,
                    wait=0 if once else _LOOK_FOR_STOP,
                    mission=self._mission,
                    reserve=self._reserve,
                    skip=skip,
                )
                if stopping.is_set():
                    ledger.unclaim(claim, "the worker was stopped", cost=0)
                    return
                try:
                    if time.monotonic() - checked >= _STORE_TRUSTED:
                        checked = _check_store(ledger)
                except Failed:
                    checked = None
                    _give_back(ledger, claim, "the function was not called", 0)
                    raise
                try:
                    outcome = self._work(Task(ledger, claim, self._private))
                except Failed:
                    checked, troubled = None, claim.need
                    raise
            except RecordError as error:
                if isinstance(error, Unavailable) or error.code == "over-budget":
                    if once:
                        return
                elif once or not isinstance(error, Failed):
                    raise
                else:
                    log.warning("%s; trying again shortly", error)
                    if not troubled:
                        stopping.wait(_TROUBLE_REST)
                continue
            log.info("%s %s", outcome.need, outcome.status)
            if once:
                outcomes.append(outcome)

    def _work(self, task: Task) -> Outcome:
        with self._lock:
            self._running.add(task)
        # An interrupt leaves the task among those that are running, for `run` to give back.
        try:
            with _renewing(task, self._lease):
                outcome = self._attempt(task)
        except Exception:
            self._forget(task)
            raise
        self._forget(task)
        return outcome

    def _forget(self, task: Task) -> None:
        with self._lock:
            self._running.discard(task)

    def _leave_alone(self, need: str) -> None:
        with self._lock:
            self._given_back[need] = time.monotonic() + _GIVEN_BACK_REST

    def _attempt(self, task: Task) -> Outcome:
        try:
            value: Any = self._function(task)
            result = _as_result(asyncio.run(value) if inspect.iscoroutine(value) else value)
        except GiveBack:
            self._leave_alone(task.claim.need)
            try:
                task.ledger.unclaim(task.claim)
            except Refused as refusal:
                return Outcome(task.claim.need, refusal.code, [])
            return Outcome(task.claim.need, "released", [])
        except BaseException as error:
            if _is_interrupt(error):
                raise
            try:
                return _fail(task, f"the function raised {type(error).__name__}", error)
            except RecordError:
                _give_back(task.ledger, task.claim, "the failure could not be recorded", None)
                raise
        try:
            return self._hand_in(task, result)
        except RecordError:
            _set_aside(task.claim.need, result)
            _give_back(task.ledger, task.claim, "the result could not be recorded", result.cost)
            raise

    def _hand_in(self, task: Task, result: Result) -> Outcome:
        now = _persist(lambda: task.ledger.call("claim.get", id=task.claim.id))
        if now["status"] in ("fulfilled", "failed", "pending", "rejected", "released", "handed-off"):
            return Outcome(task.claim.need, now["status"], now.get("artifacts", []))  # the function ended it itself
        # A mission would charge a claim that reports nothing its whole reservation.
        drawn = max(Decimal(now.get("cost", 0)), Decimal(now.get("spent", 0))) if "mission" in now else None
        try:
            return _submit(
                task,
                result.files,
                cost=amount_text(drawn if result.cost is None else result.cost),
                findings=list(result.findings),
                answer=result.answer,
                source=result.source,
                vintage=result.vintage,
            )
        except (BadInput, Refused, TypeError, ValueError, ArithmeticError) as error:
            if isinstance(error, BadInput) and error.code == "over-quota":  # the key's fault, and not the need's
                raise
            return _fail(task, "the function's result could not be recorded", error)


def _is_interrupt(error: BaseException) -> bool:
    """Tell Ctrl-C, or an exit from a signal's handler, from an exit that the function chose."""
    if isinstance(error, KeyboardInterrupt):
        return True
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    codes = [getattr(getattr(handler, "func", handler), "__code__", None) for handler in handlers]
    frames = traceback.walk_tb(error.__traceback__)
    return isinstance(error, SystemExit) and any(frame.f_code in codes for frame, _ in frames)


def _check_store(ledger: Ledger) -> float:
    """Raise the failure that a result would meet, or return the time. A refusal says nothing about the store."""
    with suppress(BadInput, Refused):
        ledger.call("store.check")
    return time.monotonic()


def _give_back(ledger: Ledger, claim: Claim, reason: str, cost: Amount | None) -> None:
    with suppress(RecordError):  # then the lease runs out
        ledger.unclaim(claim, reason, cost=cost)


def _set_aside(need: str, result: Result) -> None:
    """Keep a result that the ledger could not take, and say where it is."""
    try:
        folder = Path(tempfile.mkdtemp(prefix=f"record-result-{need}-"))
        for number, file in enumerate(map(as_file, result.files), 1):
            with file.open() as content, (folder / f"{number}-{Path(file.name).name}").open("wb") as copy:
                shutil.copyfileobj(content, copy)
        if said := {name: value for name, value in vars(result).items() if value and name != "files"}:
            (folder / "report.json").write_text(json.dumps(said, default=str))
    except (OSError, ValueError, BadInput) as error:
        log.error("the result for %s could not be recorded, nor set aside: %s", need, error)
    else:
        log.error("the result for %s could not be recorded, and is kept in %s", need, folder)


def _in_event_loop() -> bool:
    """Report whether this thread runs a loop, as a notebook's does. An async function cannot start another there."""
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def _as_result(value: Any) -> Result:
    if isinstance(value, Result):
        return value
    if isinstance(value, File | Path):
        return Result([value])
    if isinstance(value, bytes | str) or value is None:
        return Result([File("result", value or b"")])
    return Result([File("result.json", json.dumps(value, allow_nan=False) + "\n")])


def _fail(task: Task, reason: str, error: BaseException) -> Outcome:
    """Record a failure. A message can hold a secret, so it goes in a file, which unlike the reason can be erased."""
    log.warning("%s failed", task.claim.need, exc_info=error)
    try:
        return _submit(task, [File("stderr", describe_error(error))], failed=reason)
    except Refused as refusal:
        if refusal.code != "redacted":
            raise
        return _submit(task, [], failed=reason)


def _persist(attempt: Callable[[], Any]) -> Any:
    for tries in range(1, _SUBMIT_TRIES):
        with suppress(Failed):
            return attempt()
        time.sleep(0.25 * 2**tries)
    return attempt()


def _submit(task: Task, files: Sequence[File | PathLike], **request: Any) -> Outcome:
    """Hand in work once, however often it has to be sent, and sit out a hold."""
    request.update(need=task.claim.need, token=task.claim.token, files=files)
    while True:
        try:
            reply = _persist(functools.partial(task.ledger.call, "submit", request_id=secrets.token_hex(16), **request))
        except Refused as refusal:
            if (reply := refusal.kept) is None:
                raise
        if reply["status"] != "held" or not _await_unhold(task):
            return Outcome(task.claim.need, reply["status"], [artifact["id"] for artifact in reply["artifacts"]])


def _await_unhold(task: Task) -> bool:
    while not task.lost.wait(0.5):
        with suppress(Failed):
            if "hold" not in task.ledger.need(task.claim.need).raw:
                return True
    return False


@contextmanager
def _renewing(task: Task, lease: float) -> Iterator[None]:
    """Renew a lease each time a third of it has passed. Only this machine's clock times it."""
    done = threading.Event()

    def keep() -> None:
        ends, pause = time.monotonic() + lease, lease / 3
        while not done.wait(pause):
            asked = time.monotonic()
            try:
                task.ledger.renew(task.claim)
                ends, pause = asked + lease, lease / 3
            except RecordError as error:
                pause = lease / 10
                if not isinstance(error, Failed) or time.monotonic() >= ends:
                    task.lost.set()
                    return

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        done.set()
