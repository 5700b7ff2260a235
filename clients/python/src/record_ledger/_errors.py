from __future__ import annotations

from typing import Any


class RecordError(Exception):
    """Why an operation did not go through. Programs may rely on `code`, such as "lease-lost"."""

    def __init__(self, code: str, message: str, kept: Any = None) -> None:
        super().__init__(code, message, kept)
        self.code = code
        self.message = message
        #: The reply, if the ledger kept the work that it refused.
        self.kept = kept

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class BadInput(RecordError):
    """The request is wrong in itself, or names nothing."""


class Unavailable(RecordError):
    """There is nothing to claim, or someone else holds it."""


class Refused(RecordError):
    """A rule is against the request."""


class Failed(RecordError):
    """The surroundings failed. The same request may succeed later."""


_BY_CLASS = {"bad-input": BadInput, "unavailable": Unavailable, "refused": Refused}


def error_in(reply: Any) -> RecordError | None:
    """Return the error that a reply holds, if it is one of the ledger's."""
    error = reply.get("error") if isinstance(reply, dict) else None
    if not isinstance(error, dict) or "code" not in error:
        return None
    return _BY_CLASS.get(error.get("class", ""), Failed)(error["code"], error.get("message", ""), reply.get("kept"))
