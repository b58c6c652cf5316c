"""Calls tensorscope-cli."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A child's peak starts at its parent's size, so a small interpreter stands between.
WATCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class CannotRunError(Exception):
    pass


@dataclass(frozen=True)
class Usage:
    """A program's CPU time, and the most resident memory that it has while it runs, mapped files included."""

    seconds: float
    megabytes: float


def usage_of(command: Sequence[str | Path]) -> Usage:
    result = subprocess.run([sys.executable, "-S", "-c", WATCHER, *command], capture_output=True, check=False)
    if result.returncode != 0:
        raise CannotRunError(f"{command[0]} failed: {result.stderr.decode(errors='replace').strip()}")
    seconds, kibibytes = result.stdout.split()
    return Usage(float(seconds), int(kibibytes) * 1024 / 1e6)


def peak_megabytes(command: Sequence[str | Path]) -> float:
    return usage_of(command).megabytes


@dataclass(frozen=True)
class Engine:
    """tensorscope-cli with the options of every run."""

    program: str
    backend: str
    threads: int

    def command_line(self, command: str, *arguments: str | Path) -> list[str | Path]:
        return [self.program, command, *arguments, "--backend", self.backend, "--threads", str(self.threads), "--json"]

    def call(self, command: str, *arguments: str | Path) -> Any:
        try:
            result = subprocess.run(self.command_line(command, *arguments), capture_output=True, check=False)
        except OSError as error:
            raise CannotRunError(f"cannot start {self.program}: {error.strerror}") from error
        if result.returncode != 0:
            message = result.stderr.decode(errors="replace").strip()
            raise CannotRunError(f"`{command}` exited with {result.returncode}: {message}")
        return json.loads(result.stdout)
