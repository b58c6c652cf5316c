"""What the helper tells Tensorscope: lines of JSON on standard output, marked apart from whatever a model prints."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence

LONGEST_CAUSE = 400


class RefusalError(Exception):
    """A failure that is worded for the user. `inputs` are those whose shapes must be asked for."""

    def __init__(self, message: str, inputs: Sequence[dict[str, str]] = ()) -> None:
        super().__init__(message)
        self.inputs = list(inputs)


def report(**fields: object) -> None:
    os.write(1, f"\n@tensorscope {json.dumps(fields)}\n".encode())


def report_stage(stage: str, share: float) -> None:
    report(stage=stage, share=share)


def cause_of(error: BaseException) -> str:
    """The one line that matters among PyTorch's tracebacks and graph dumps."""
    while error.__cause__ is not None:
        error = error.__cause__
    lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", str(error)).splitlines() if line.strip()]
    inner = [match[1] for line in lines if (match := re.match(r"[\w.]*(?:Error|Exception): (.+)", line))]
    if not inner and len(lines) > 1 and lines[0].endswith(":"):
        inner = [f"{lines[0]} {lines[1]}"]
    cause = (inner[-1:] or lines or [type(error).__name__])[0]
    return re.split(r" (?:Please feel free|\[Caused by)", cause)[0][:LONGEST_CAUSE].rstrip(". ")
