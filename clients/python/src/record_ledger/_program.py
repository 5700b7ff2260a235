"""Reaches a ledger through the record program."""

from __future__ import annotations

import json
import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ._errors import BadInput, Failed, error_in
from ._types import File

log = logging.getLogger("record_ledger")


class Program:
    def __init__(self, program: str, location: str, key: str) -> None:
        self._program = program
        # These may hold secrets, so they stay out of the arguments.
        self._env = {name: value for name, value in {"RECORD_LEDGER": location, "RECORD_KEY": key}.items() if value}
        self._folder = Path.cwd()

    def start(
        self, args: Sequence[str], stderr: IO[bytes], env: Mapping[str, str], folder: Path | None = None
    ) -> subprocess.Popen[bytes]:
        if shutil.which(self._program) is None:
            raise BadInput("no-program", f"this needs the program {self._program}; install it, or name it in program=")
        # In a session of its own it is spared Ctrl-C, and can record what this process makes of that.
        return subprocess.Popen(
            [self._program, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=folder or self._folder,
            env={**os.environ, **self._env, **env},
            start_new_session=True,
        )

    def call(self, operation: str, request: bytes, files: Sequence[File], actor: str, request_id: str) -> Any:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as stderr:
            args = ["call", f"--as={actor}", f"--request-id={request_id}"]
            for number, file in enumerate(files):
                args.append(f"--file={_on_disk(file, Path(scratch, str(number)))}")
            with self.start([*args, "--", operation, "-"], stderr, {}) as process:
                try:
                    stdout, _ = process.communicate(request)
                finally:
                    process.terminate()
            return reply_of(stdout, stderr)

    @contextmanager
    def content(self, artifact: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() as stderr:
            with self.start(["cat", "--", artifact], stderr, {}) as process:
                assert process.stdout is not None
                yield process.stdout
            if process.returncode != 0:
                raise Failed("unreadable", _text_of(stderr))


def _on_disk(file: File, spare: Path) -> Path:
    if isinstance(file.content, Path):
        return file.content.absolute()
    spare.write_bytes(file.open().read())
    return spare


def _text_of(stderr: IO[bytes]) -> str:
    stderr.seek(0)
    return stderr.read().decode(errors="replace").strip()


def in_python(advice: str) -> str:
    """Name the argument that stands for a flag."""
    return advice.replace("add --unchanged-ok", "pass unchanged_ok=True")


def reply_of(stdout: bytes, stderr: IO[bytes]) -> Any:
    """Return the JSON that the program printed, and log its remarks. Raise the error that it holds."""
    try:
        reply = json.loads(stdout)
    except ValueError:
        raise Failed("failed", _text_of(stderr) or "record ended with no answer") from None
    if error := error_in(reply):
        if error.kept is None and "artifacts" in reply:
            error.kept = reply
        raise error
    for line in _text_of(stderr).splitlines():
        log.warning("%s", in_python(line))
    return reply
