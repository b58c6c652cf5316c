"""The lines of Python that a TorchScript file remembers for its nodes."""

from __future__ import annotations

import ast
import functools
import linecache
import re
from typing import Any

Sources = dict[str, dict[int, str]]


def is_pytorchs(path: str) -> bool:
    return bool(re.search(r"[/\\]torch[/\\](nn|jit|autograd|utils|_|functional)", path))


@functools.cache
def functions_in(path: str) -> list[Any]:
    try:
        tree = ast.parse("".join(linecache.getlines(path)) if path.endswith(".py") else "")
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def traced_line(stack: str, sources: Sources) -> tuple[str, int] | None:
    """Tracing keeps no text. That comes from the file, if it still has a function of that name in that place."""
    frames = re.findall(r"^(.+)\((\d+)\): (\S+)$", stack, re.MULTILINE)
    tracer = next((i for i, (path, _, _) in enumerate(frames) if re.search(r"[/\\]jit[/\\]_trace", path)), None)
    if not (frames := frames[:tracer]):
        return None
    path, number, function = next((frame for frame in frames if not is_pytorchs(frame[0])), frames[0])
    for each in functions_in(path):
        if each.name == function and each.lineno <= int(number) <= each.end_lineno:
            sources[path] |= {n: linecache.getline(path, n).rstrip() for n in range(each.lineno, each.end_lineno + 1)}
    return path, int(number)


def line_of(node: Any, sources: Sources) -> tuple[str, int] | None:
    """Adds the text round it to the sources."""
    original = node.sourceRange().partition("Serialized ")[0]
    if not (scripted := re.match(r'\s*File "(.+)", line (\d+).*\n', original)):
        return traced_line(original, sources)
    path, number = scripted[1], int(scripted[2])
    if path.startswith("code/"):
        return None
    rows = original[scripted.end() :].splitlines()
    marks = [index for index, row in enumerate(rows) if re.fullmatch(r"\s*~*( <--- HERE)?", row) and "~" in row]
    texts = [row for index, row in enumerate(rows) if index not in marks]
    for offset, text in enumerate(texts if marks else []):
        sources[path].setdefault(number - marks[0] + 1 + offset, text.rstrip())
    return path, number
