"""Runs the playground's Python. PyTorch is imported once, and each text runs in a fresh fork of this process.

A worker says that it is `ready`, and reads lines of JSON: a text to run, and then expressions to evaluate. SIGTERM
ends the worker with whatever it has started, and another takes its place.
"""

from __future__ import annotations

import builtins
import importlib
import io
import itertools
import json
import linecache
import os
import random
import signal
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

import tensorscope
from tensorscope import trace_files
from tensorscope.assignments import FILE, HOOK, compiled
from tensorscope.reports import cause_of
from tensorscope.tracing import Tracer

# What PyTorch imports only when it is first used, which would be in every run.
LATE_IMPORTS = ("numpy", "numpy.random", "torch._dynamo", "torch.fx.experimental.symbolic_shapes")
NO_MORE_REQUESTS = 113


def say(**fields: object) -> None:
    """The mark can stand in the middle of a printed line."""
    with open(1, "w", closefd=False) as output:
        output.write(f"\x1e@tensorscope {json.dumps(fields)}\n")


class Warnings(io.TextIOBase):
    """Standard error, which keeps its place among what is printed."""

    def write(self, text: str) -> int:
        sys.stdout.flush()
        say(warning=text)
        return len(text)


def failure_of(error: BaseException) -> dict[str, Any]:
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return {"error": f"{type(error).__name__}: {error.msg}", "line": error.lineno or 0}
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    cause = f": {cause_of(error)}" if str(error) else ""
    return {"error": type(error).__name__ + cause, "line": lines[-1] if lines else 0}


def show_here(model: Any, args: Any = (), kwargs: Any = None, loss: Any = None) -> None:
    """Takes the place of tensorscope.show(), as the window is open already."""
    result = model(*(args if isinstance(args, tuple | list) else (args,)), **(kwargs or {}))
    if loss is not None:
        loss(result).sum().backward()


def prepare(request: dict[str, Any], main: ModuleType) -> None:
    """As `python FILE` would find things in the file's folder, but with seeded random numbers."""
    if request["folder"]:
        os.chdir(request["folder"])
        sys.path[0] = request["folder"]
    if request["file"]:
        main.__file__ = request["file"]
    sys.argv, sys.modules["__main__"] = [request["file"], *request["arguments"]], main
    linecache.cache[FILE] = (0, None, request["text"].splitlines(keepends=True), FILE)
    tensorscope.show = show_here
    warnings.formatwarning = lambda message, _kind, file, line, *_: f"Line {line}: " * (file == FILE) + f"{message}\n"
    random.seed(0)
    torch.default_generator.manual_seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)


def run(request: dict[str, Any], main: ModuleType, operators: frozenset[str], out: Path) -> dict[str, Any]:
    try:
        code = compiled(request["text"])
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return failure_of(error) | {"is_syntax_error": True}
    tracer = Tracer(operators)
    setattr(builtins, HOOK, tracer.note_assignment)
    outcome: dict[str, Any] = {}
    try:
        prepare(request, main)
        with tracer.tracing():
            exec(code, vars(main))
    except SystemExit as leaving:
        outcome = failure_of(leaving) if leaving.code else {}
    except BaseException as error:
        outcome = failure_of(error)
    setattr(builtins, HOOK, lambda *_, **__: None)
    try:
        return (trace_files.write(out, tracer, request["text"]) if request["wants_graph"] else {}) | outcome
    except Exception as error:
        return {"error": f"The graph cannot be made: {cause_of(error)}."} | outcome


def evaluate(expression: str, main: ModuleType) -> dict[str, Any]:
    try:
        try:
            code = compile(expression.strip(), "<console>", "eval")
        except SyntaxError:
            code = compile(expression.strip(), "<console>", "exec")
        value = eval(code, vars(main))
        return {"text": "" if value is None else repr(value)}
    except BaseException as error:
        return failure_of(error)


def work(serial: int, operators: frozenset[str], out: Path) -> None:
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = io.TextIOWrapper(io.FileIO(os.dup(1), "w"), "utf-8", "backslashreplace", line_buffering=True)
    sys.stderr = Warnings()
    main, worker = ModuleType("__main__"), os.getpid()
    say(ready=serial)
    for line in requests:
        # A worker that was stopped may have left a request unread, or half of one.
        if not line.startswith(f"{serial} {{"):
            continue
        request = json.loads(line.partition(" ")[2])
        answer = evaluate(request["ask"], main) if "ask" in request else run(request, main, operators, out)
        if os.getpid() != worker:
            os._exit(0)
        with suppress(ValueError):
            sys.stdout.flush()
        say(done=answer)


def serve(operators: frozenset[str], out: Path) -> None:
    """Computes nothing itself, as neither PyTorch's threads nor CUDA outlive a fork."""
    for name in LATE_IMPORTS:
        with suppress(ImportError):
            importlib.import_module(name)
    # Python tells stale bytecode by the second, and a module beside the text can be saved twice in one.
    sys.dont_write_bytecode = True
    worker = 0

    def end_worker(*_: Any) -> None:
        with suppress(ProcessLookupError):
            os.killpg(worker, signal.SIGKILL)

    for serial in itertools.count(1):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            worker = os.fork()
        with suppress(OSError):
            os.setpgid(worker, worker)
        signal.signal(signal.SIGTERM, end_worker if worker else signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
        if worker == 0:
            try:
                work(serial, operators, out)
            finally:
                os._exit(NO_MORE_REQUESTS)
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        finally:
            end_worker()
        if status == NO_MORE_REQUESTS:
            os._exit(0)
        say(ended=status)
