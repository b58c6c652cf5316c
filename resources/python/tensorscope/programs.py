"""Finds and starts Tensorscope's two programs, which a wheel carries beside this file."""

from __future__ import annotations

import functools
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn


@dataclass(frozen=True)
class Opener:
    """What Tensorscope has said, if it is Tensorscope that runs this Python."""

    recording: Path
    operators: frozenset[str]


opener: Opener | None = None


class Shown(BaseException):
    """Ends a file that Tensorscope runs, once it has something to show."""


def path_of(name: str) -> str:
    found = shutil.which(name, path=Path(__file__).with_name("bin")) or shutil.which(name)
    if found is None:
        raise FileNotFoundError(f"{name} is neither in this package nor on the PATH; install Tensorscope's wheel")
    return found


def environment() -> dict[str, str]:
    """A wheel that carries its libraries has fonts too, which it adds to the system's."""
    fonts = Path(__file__).with_name("fonts") / "fonts.conf"
    carried = {"FONTCONFIG_FILE": str(fonts)} if fonts.exists() else {}
    return {"TENSORSCOPE_PYTHON": sys.executable} | carried | dict(os.environ)


def call(*arguments: str) -> Any:
    """The JSON of a command. Status 1 only says that a comparison has found a difference."""
    command = [path_of("tensorscope-cli"), *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr.strip() or f"tensorscope-cli ended with status {done.returncode}")
    return json.loads(done.stdout)


@functools.cache
def operators() -> frozenset[str]:
    """The names in the aten vocabulary."""
    if opener is not None:
        return opener.operators
    return frozenset(each["name"] for each in call("operators")["operators"] if each["vocabulary"] == "aten")


def open_window(recording: Path) -> None:
    """The window may outlive this Python. The recording's folder goes when it closes."""
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise RuntimeError("there is no display here; save the run with tensorscope.record(), and open it elsewhere")
    command = ["sh", "-c", '("$0" "$1"; rm -r "$2") &', path_of("tensorscope"), str(recording), str(recording.parent)]
    quiet = subprocess.DEVNULL
    subprocess.run(command, env=environment(), stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def become(name: str) -> NoReturn:
    program = Path(__file__).with_name("bin") / name
    os.execve(program, [str(program), *sys.argv[1:]], environment())


def window() -> NoReturn:
    become("tensorscope")


def command_line() -> NoReturn:
    become("tensorscope-cli")
