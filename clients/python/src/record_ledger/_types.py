from __future__ import annotations

import io
import os
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from ._errors import BadInput

#: Seconds, a timedelta, or text such as "15m".
Duration = float | timedelta | str
Amount = Decimal | float | str
PathLike = str | os.PathLike[str]


def duration_text(length: Duration | None) -> str | None:
    if length is None or isinstance(length, str):
        return length
    return f"{seconds(length):.3f}s"


def seconds(length: float | timedelta) -> float:
    return length.total_seconds() if isinstance(length, timedelta) else length


def amount_text(amount: Amount | None) -> str | None:
    if amount is None or isinstance(amount, str):
        return amount
    return format(Decimal(str(amount)), "f")


@dataclass(frozen=True)
class File:
    """Bytes to record, under a name. Text is stored as UTF-8, and a Path is read as it is sent."""

    name: str
    content: bytes | str | Path = field(repr=False)

    def open(self) -> BinaryIO:
        if isinstance(self.content, Path):
            try:
                return self.content.open("rb")
            except OSError as error:
                raise BadInput("invalid", f"cannot read {self.content}: {error.strerror}") from error
        return io.BytesIO(self.content.encode() if isinstance(self.content, str) else self.content)


def as_file(file: File | PathLike) -> File:
    return file if isinstance(file, File) else File(Path(file).name, Path(file))


@dataclass(frozen=True)
class _Record:
    #: Every member of the reply, as the HTTP API has it.
    raw: dict[str, Any] = field(repr=False, compare=False)
    id: str
    status: str


@dataclass(frozen=True)
class Need(_Record):
    """Something that is missing."""

    kind: str
    subject: str
    inputs: list[str]
    results: list[str]
    failures: int
    #: Whether a unique post found it there already.
    existing: bool

    @classmethod
    def of(cls, raw: dict[str, Any]) -> Need:
        return cls(
            raw,
            raw["id"],
            raw["status"],
            raw["kind"],
            raw["subject"],
            raw.get("inputs", []),
            raw.get("results", []),
            raw["failures"],
            raw.get("existing", False),
        )


@dataclass(frozen=True)
class Claim(_Record):
    """A need under a lease, and the token that proves it."""

    need: str
    kind: str
    subject: str
    #: The artifacts to build on: the need's inputs, its parent, and the results that it waited for.
    parents: list[str]
    token: str = field(repr=False)

    @classmethod
    def of(cls, raw: dict[str, Any]) -> Claim:
        return cls(
            raw, raw["id"], raw["status"], raw["need"], raw["kind"], raw["subject"], raw["parents"], raw["token"]
        )


_MARKS = ("vetoed", "tainted", "disputed", "contested", "pruned", "held")


@dataclass(frozen=True)
class Artifact(_Record):
    """One record of some bytes."""

    need: str
    name: str
    size: int
    sha256: str
    parents: list[str]
    #: What stands against it, such as "vetoed".
    marks: list[str]

    @classmethod
    def of(cls, raw: dict[str, Any]) -> Artifact:
        marks = [mark for mark in _MARKS if raw.get(mark)]
        return cls(
            raw,
            raw["id"],
            raw["status"],
            raw["need"],
            raw.get("name", ""),
            raw["size"],
            raw["sha256"],
            raw["parents"],
            marks,
        )
