"""Where in the program the operators that are being recorded come from."""

from __future__ import annotations

import linecache
import sys
from collections import defaultdict
from pathlib import Path
from types import CodeType, FrameType

import torch

TORCH = str(Path(torch.__file__).parent) + "/"
PACKAGE = str(Path(__file__).parent) + "/"


class Origins:
    def __init__(self) -> None:
        self.modules: list[str] = []
        # By file and number. A recording goes to other people, so it has only the functions that made its layers.
        self.sources: dict[str, dict[int, str]] = defaultdict(dict)
        # Takes the place of Python's own stack, for TorchScript.
        self.line: tuple[str, int] | None = None
        self.outermost: FrameType | None = None
        self._kept: set[CodeType] = set()

    def current_line(self) -> tuple[str, int] | None:
        """The innermost line that is the model's own, or else the innermost of PyTorch's modules."""
        if self.outermost is None:
            return self.line
        frames = []
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame is not self.outermost:
            frames.append(frame)
            frame = frame.f_back
        own = [each for each in frames if not each.f_code.co_filename.startswith((TORCH, PACKAGE))]
        if not (chosen := own or [each for each in frames if each.f_code.co_name == "forward"]):
            return None
        self._keep(chosen[0].f_code)
        return chosen[0].f_code.co_filename, chosen[0].f_lineno

    def _keep(self, code: CodeType) -> None:
        if code not in self._kept:
            self._kept.add(code)
            last = max(line for _, _, line in code.co_lines() if line)
            for number in range(code.co_firstlineno, last + 1):
                self.sources[code.co_filename][number] = linecache.getline(code.co_filename, number).rstrip()

    def metadata(self) -> dict[str, str]:
        metadata = {"nn_module_stack": f"key,{self.modules[-1] if self.modules else ''},class"}
        if line := self.current_line():
            metadata["stack_trace"] = f'File "{line[0]}", line {line[1]}, in function'
        return metadata
