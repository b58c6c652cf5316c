"""What Tensorscope's programs ask of the user's Python. They carry this package, so it need not be installed."""

from __future__ import annotations

import argparse
import importlib.util
import json
import logging
import os
import runpy
import shlex
import shutil
import signal
import sys
import traceback
import warnings
from pathlib import Path

from tensorscope import NonFinite, programs
from tensorscope.reports import RefusalError, cause_of, report, report_stage

NEEDED_MODULES = {
    "torchscript": "torch",
    "run": "torch",
    "serve": "torch",
    "onnxruntime": "onnxruntime",
    "litert": "ai_edge_litert",
    "folder": "torch",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=list(NEEDED_MODULES), help="capture or run the file, or serve texts")
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("out", type=Path, help="the .pt2, the .tsrun or the folder to write")
    parser.add_argument("--operators", default="", help="the aten vocabulary, with commas")
    parser.add_argument("--inputs", type=json.loads, default=[], help="what is known of the inputs, as JSON")
    parser.add_argument("--any-batch", action="store_true", help="leave the first axis open if the model allows it")
    # In Python 3.11, parse_args() skips an optional positional that comes after a flag.
    return parser.parse_intermixed_args()


def run_file(file: Path, recording: Path) -> None:
    """As `python FILE` in its folder, up to the first show()."""
    report_stage("Running", 0.1)
    os.chdir(file.parent)
    sys.argv, sys.path[0] = [str(file)], str(file.parent)
    # Python tells stale bytecode by the second, and a file can be saved twice in one.
    sys.dont_write_bytecode = True
    try:
        runpy.run_path(str(file), run_name="__main__")
    except programs.Shown:
        pass
    except NonFinite as caught:
        shutil.copyfile(caught.path, recording)
    except SystemExit as leaving:
        if leaving.code:
            raise RefusalError(f"it exits with {leaving.code}") from None
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = f"line {lines[-1]}: " if lines else ""
        raise RefusalError(f"{place}{type(error).__name__}: {cause_of(error)}") from None


def expect_module(needed: str) -> None:
    if importlib.util.find_spec(needed) is None:
        raise RefusalError(
            f"this needs Python, and {sys.executable} lacks {needed}; run "
            f"`{shlex.quote(sys.executable)} -m pip install {needed}`, "
            "or set TENSORSCOPE_PYTHON to a Python that has it"
        )


def export_folder(arguments: argparse.Namespace) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    config = json.loads((arguments.file / "config.json").read_bytes())
    # transformers can wrap a model of timm, but the folder is timm's all the same.
    is_timms = "architecture" in config and config.get("model_type", "timm_wrapper") == "timm_wrapper"
    expect_module("timm" if is_timms else "transformers")
    module = importlib.import_module("tensorscope." + ("timm_folders" if is_timms else "folders"))
    report_stage("Capturing", 0.4)
    module.export(arguments.file, arguments.out, arguments.inputs[0]["shape"] if arguments.inputs else None)


def perform(arguments: argparse.Namespace) -> None:
    expect_module(NEEDED_MODULES[arguments.command])
    if arguments.command == "onnxruntime":
        from tensorscope import runtimes

        runtimes.run_onnxruntime(arguments.file, arguments.out)
        return
    if arguments.command == "litert":
        from tensorscope import litert

        litert.run(arguments.file, arguments.out)
        return
    programs.opener = programs.Opener(arguments.out, frozenset(arguments.operators.split(",")))
    if arguments.command == "serve":
        from tensorscope import playground

        playground.serve(programs.opener.operators, arguments.out)
        return
    if arguments.command == "run":
        run_file(arguments.file, arguments.out)
        return
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    report_stage("Starting PyTorch", 0.05)
    if arguments.command == "folder":
        export_folder(arguments)
        return
    from tensorscope import inputs, pt2, torchscript

    report_stage("Capturing", 0.5)
    hints = [inputs.Hint(**hint) for hint in arguments.inputs]
    pt2.write(arguments.out, torchscript.capture(arguments.file, hints, arguments.any_batch))


def main() -> int:
    arguments = parse_arguments()
    # As an exception, a request to stop lets drafts be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    library = {"onnxruntime": "ONNX Runtime", "litert": "LiteRT"}.get(arguments.command, "PyTorch")
    try:
        perform(arguments)
    except RefusalError as refusal:
        report(error=str(refusal), inputs=refusal.inputs)
    except ImportError as error:
        report(error=f"{sys.executable} cannot load {library} ({cause_of(error)}); install it again")
    except MemoryError:
        report(error=f"there is not enough memory for {library} to read it")
    except KeyboardInterrupt:
        report(error="the capture was cancelled")
    except Exception as error:
        report(error=f"{library} cannot run it: {cause_of(error)}")
    else:
        return 0
    return 2
