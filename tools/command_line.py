"""Calls tensorscope-cli."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class CannotRunError(Exception):
    pass


@dataclass(frozen=True)
class Engine:
    """tensorscope-cli with the options of every run."""

    program: str
    backend: str
    threads: int

    def call(self, command: str, *arguments: str | Path) -> Any:
        options = ["--backend", self.backend, "--threads", str(self.threads), "--json"]
        try:
            result = subprocess.run([self.program, command, *arguments, *options], capture_output=True, check=False)
        except OSError as error:
            raise CannotRunError(f"cannot start {self.program}: {error.strerror}") from error
        if result.returncode != 0:
            message = result.stderr.decode(errors="replace").strip()
            raise CannotRunError(f"`{command}` exited with {result.returncode}: {message}")
        return json.loads(result.stdout)
