"""The package's functions. They import PyTorch only when they are called, so that the programs start at once."""

from __future__ import annotations

import os
import shutil
import tempfile
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tensorscope import notebooks, programs

Model = Callable[..., Any]
Loss = Callable[[Any], Any]
Keywords = Mapping[str, Any] | None
FileName = str | os.PathLike[str]


class NonFinite(FloatingPointError):  # noqa: N818
    """A step that watch() saw had a NaN or an infinity. `path` is its recording."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class Verdict:
    """How a converted model compares with the original. Layers are the converted model's."""

    outcome: Literal["same", "differs", "undecided"]
    first_difference: str | None
    suspects: list[str]
    explanation: str


def _expect_recording(path: FileName) -> None:
    if Path(path).suffix != ".tsrun":
        raise ValueError(f"{path}: a recording's name must end in .tsrun")


def record(path: FileName, model: Model, args: Any = (), kwargs: Keywords = None, loss: Loss | None = None) -> None:
    """Saves one call of a module or a function as a .tsrun, with what PyTorch computed in it.

    `loss` takes the model's result. With it, the gradients are recorded too, and the backward pass starts from it.
    """
    from tensorscope import capture, recording

    _expect_recording(path)
    captured = capture.capture(model, args, kwargs or {}, loss)
    recording.write(Path(path), captured)
    if caveat := captured.notes.get("caveat"):
        warnings.warn(caveat, stacklevel=2)


def show(model: Model, args: Any = (), kwargs: Keywords = None, loss: Loss | None = None) -> None:
    """Opens the window on such a call, and returns without waiting for it. A notebook shows it as a page instead."""
    if programs.opener is not None:
        record(programs.opener.recording, model, args, kwargs, loss)
        raise programs.Shown
    if notebooks.is_running():
        with tempfile.TemporaryDirectory(prefix="tensorscope-") as scratch:
            record(recorded := Path(scratch) / "shown.tsrun", model, args, kwargs, loss)
            notebooks.display_page_of(recorded)
        return
    folder = Path(tempfile.mkdtemp(prefix="tensorscope-"))
    try:
        record(folder / "shown.tsrun", model, args, kwargs, loss)
        programs.open_window(folder / "shown.tsrun")
    except BaseException:
        shutil.rmtree(folder)
        raise


def diff(model: Model, converted: FileName, args: Any = (), kwargs: Keywords = None) -> Verdict:
    """Compares a file that the model was converted to with it, layer by layer, on these inputs."""
    from tensorscope import capture, pt2, recording

    captured = capture.capture(model, args, kwargs or {}, None)
    other = os.fspath(Path(converted).absolute())
    with tempfile.TemporaryDirectory(prefix="tensorscope-") as folder:
        original = Path(folder) / "original.pt2"
        pt2.write(original, captured)
        info = programs.call("info", other)
        theirs, ours = [each["name"] for each in info["inputs"]], list(captured.inputs)
        if not set(theirs) <= set(ours) and len(theirs) != len(ours):
            raise ValueError(f"{converted} takes {', '.join(theirs)}, but the model takes {', '.join(ours)}")
        flags = []
        for index, name in enumerate(theirs):
            values = captured.inputs[name if set(theirs) <= set(ours) else ours[index]]
            (file := Path(folder) / f"{index}.npy").write_bytes(recording.as_npy(values))
            flags += ["--input", f"{name}={file}"]
        report = programs.call("diff", other, "--against", str(original), *flags)
    return Verdict(report["outcome"], report["first_difference"], report["suspects"], report["verdict"])


def watch(model: Any, path: FileName) -> AbstractContextManager[None]:
    """Inside the block, saves the first step with a NaN or an infinity in an output or a gradient of the module.

    It then raises NonFinite, before an optimiser has used the gradient.
    """
    from tensorscope import watching

    _expect_recording(path)
    return watching.watching(model, Path(path).absolute())
