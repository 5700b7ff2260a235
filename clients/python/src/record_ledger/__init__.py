"""A client for record, the hash-chained ledger of artifacts and their lineage."""

from ._errors import BadInput, Failed, RecordError, Refused, Unavailable
from ._ledger import Ledger, step
from ._step import Step
from ._types import Artifact, Claim, File, Need
from ._worker import GiveBack, Outcome, Result, Task, Worker

__all__ = [
    "Artifact",
    "BadInput",
    "Claim",
    "Failed",
    "File",
    "GiveBack",
    "Ledger",
    "Need",
    "Outcome",
    "RecordError",
    "Refused",
    "Result",
    "Step",
    "Task",
    "Unavailable",
    "Worker",
    "step",
]
