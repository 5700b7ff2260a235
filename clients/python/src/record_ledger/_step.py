from __future__ import annotations

import inspect
import json
import linecache
import logging
import os
import sys
import tempfile
import traceback
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from types import FrameType, TracebackType

from ._errors import BadInput, Failed, RecordError
from ._program import Program, in_python, reply_of
from ._types import Artifact, Claim, PathLike

#: Files, folders and globs.
Paths = PathLike | Iterable[PathLike]

log = logging.getLogger("record_ledger")

_LONGEST_CELL = 24_000  # characters, which fit in one argument on every system


class Step:
    """A `with` block whose inputs and outputs are recorded by record run, which runs beside it."""

    def __init__(
        self, program: Program, actor: str, subject: str | None, args: list[str], claim: Claim | None, private: bool
    ) -> None:
        if subject and claim:
            raise BadInput("invalid", "a step is for a subject or under a claim, and not both")
        #: Whether `if_changed` found the outputs up to date. The block must then do nothing, and nothing is recorded.
        self.up_to_date = False
        #: The step's id, once the block has ended.
        self.id = ""
        #: What the step wrote, once the block has ended.
        self.outputs: list[Artifact] = []
        self._program = program
        self._env = {"RECORD_NEED": claim.need, "RECORD_TOKEN": claim.token} if claim else {}
        self._env["RECORD_PRIVATE"] = "1" if private else ""
        self._args = ["run", "--block", "--json", f"--as={actor}", *args]
        if subject:
            self._args.append(f"--for={subject}")
        elif claim or os.environ.get("RECORD_TOKEN"):
            self._args.append("--partial")  # whoever made the claim ends it

    def __enter__(self) -> Step:
        frame = inspect.currentframe()
        assert frame is not None and frame.f_back is not None
        with ExitStack() as held:
            self._stderr = held.enter_context(tempfile.TemporaryFile())
            args = [*self._args, *_describe_code(frame.f_back)]
            self._process = held.enter_context(self._program.start(args, self._stderr, self._env, Path.cwd()))
            held.callback(self._process.terminate)
            assert self._process.stdout is not None
            first = self._process.stdout.readline()
            self.up_to_date = first.strip() != b"started"
            if self.up_to_date:
                self.id = reply_of(first + self._process.stdout.read(), self._stderr)["step"]
            else:
                self._held = held.pop_all()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> None:
        if self.up_to_date:
            return
        if isinstance(error, SystemExit) and not error.code:
            error = None
        ending = {"exit_status": 1, "stderr": describe_error(error)} if error else {"exit_status": 0}
        try:
            with self._held:
                stdout, _stderr = self._process.communicate(json.dumps(ending).encode() + b"\n")
                reply = reply_of(stdout, self._stderr)
        except RecordError as refusal:
            if error is None:
                raise
            log.warning("the block's failure is not on record as such: %s", refusal)
            return
        self.id = reply["step"]
        if "reason" not in reply:
            self.outputs = [Artifact.of(raw) for raw in reply["artifacts"]]
        elif error is None:
            raise Failed("step-failed", in_python(reply["reason"]), reply)


def describe_error(error: BaseException) -> str:
    """Return the end of a traceback."""
    return "".join(traceback.format_exception(error))[-16_000:].encode(errors="replace").decode()


def _describe_code(frame: FrameType) -> list[str]:
    """Return the arguments that say which code the block is in, so that an edit of its file makes the step stale."""
    python, name = Path(sys.executable or "python").name, frame.f_code.co_filename
    source = Path(name)
    main = getattr(sys.modules["__main__"], "__file__", None)
    if not source.is_file() or (frame.f_globals.get("__name__") == "__main__" and not main):
        # A notebook keeps its cells where tracebacks look for them.
        cell = "".join(linecache.getlines(name, frame.f_globals))
        return ["--", python, "-c", cell[:_LONGEST_CELL] or "# typed at a prompt"]
    if not main or not Path(main).is_file() or _installed(Path(main)):
        return ["--", python, _shown(source)]
    module = [] if source.samefile(main) or _installed(source) else [f"--in={_shown(source)}"]
    return [*module, "--", python, _shown(Path(main)), *sys.argv[1:]]


def _installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts) or file.is_relative_to(
        Path(os.__file__).parent
    )


def _shown(file: Path) -> str:
    try:
        return os.path.relpath(file)
    except ValueError:  # it is on another drive
        return str(file)
