"""Tensorscope's link to PyTorch. The program carries these files, and runs them in the user's Python.

Each command writes its result whole or not at all.
"""

from __future__ import annotations

import argparse
import importlib.util
import json
import logging
import shlex
import signal
import sys
import warnings
import zipfile
from pathlib import Path

from reports import RefusalError, cause_of, report, report_stage

PACKAGES = {
    "torchscript": ["torch", "onnx"],
    "pt2": ["torch", "onnx", "onnxscript"],
    "state_dict": ["torch"],
}
READERS = {"torchscript": "torchscript", "pt2": "exported", "state_dict": "checkpoints"}
LABELS_FILE = "labels.json"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "command",
        choices=["onnx", "weights", "candle", "update"],
        help="convert a model; write its tensors as safetensors, or as a model-candle folder; copy it with new weights",
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--kind", choices=PACKAGES, default="state_dict", help="what the file is")
    parser.add_argument("--outpath", type=Path, help="by default NAME-candle beside the file, for candle")
    parser.add_argument("--chunksize", type=int, default=20480, help="the bytes in each of candle's chunks")
    parser.add_argument("--inputs", type=json.loads, default=[], help="what is known of the inputs, as JSON")
    parser.add_argument("--any-batch", action="store_true", help="leave the first axis open if the model allows it")
    parser.add_argument("--weights", type=Path, help="the safetensors file for update")
    parser.add_argument("--labels", type=Path, help="a JSON list of class names, for update")
    arguments = parser.parse_args()
    if arguments.outpath is None and arguments.command != "candle":
        parser.error("--outpath is required")
    return arguments


def expect_packages(arguments: argparse.Namespace) -> None:
    needed = PACKAGES[arguments.kind] if arguments.command == "onnx" else ["torch"]
    if missing := [name for name in needed if importlib.util.find_spec(name) is None]:
        raise RefusalError(
            f"PyTorch files are read with Python, and {sys.executable} lacks {' and '.join(missing)}; run "
            f"`{shlex.quote(sys.executable)} -m pip install {' '.join(missing)}`, or set TENSORSCOPE_PYTHON to a "
            f"Python that has {'it' if len(missing) == 1 else 'them'}"
        )


def extra_files(model: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(model) as archive:
        paths = {name: name.split("/", 2) for name in archive.namelist()}
        return {parts[2]: archive.read(name) for name, parts in paths.items() if parts[1:-1] == ["extra"]}


def perform(arguments: argparse.Namespace) -> None:
    report_stage("Starting PyTorch", 0.05)
    import checkpoints
    import tensor_files
    from inputs import Hint

    reader = importlib.import_module(READERS[arguments.kind])
    file, out = arguments.file, arguments.outpath
    report_stage("Reading", 0.35)
    loaded = reader.load(file)
    if arguments.command == "weights":
        tensor_files.write_safetensors(out, reader.tensors_of(loaded))
    elif arguments.command == "candle":
        tensors = checkpoints.state_of(loaded) if reader is checkpoints else reader.tensors_of(loaded)
        tensor_files.write_candle(out or file.with_name(file.stem + "-candle"), tensors, arguments.chunksize)
    elif reader is checkpoints:
        raise RefusalError("it holds weights, but no model")
    elif arguments.command == "update":
        tensor_files.copy_into(reader.tensors_of(loaded), tensor_files.read_safetensors(arguments.weights))
        report_stage("Saving", 0.7)
        extra = extra_files(file) | ({LABELS_FILE: arguments.labels.read_bytes()} if arguments.labels else {})
        tensor_files.write_whole(out, reader.serialised(loaded, extra))
    else:
        import tidying

        report_stage("Converting", 0.5)
        model = reader.to_onnx(loaded, file, [Hint(**hint) for hint in arguments.inputs], arguments.any_batch)
        report_stage("Tidying the graph", 0.85)
        tidying.tidy(model, list(reader.tensors_of(loaded)), reader.parameter_names(loaded))
        if labels := extra_files(file).get(LABELS_FILE):
            model.metadata_props.add(key="labels", value=labels.decode(errors="replace"))
        tensor_files.write_whole(out, tidying.serialised(model))


def main() -> int:
    arguments = parse_arguments()
    # As an exception, a request to stop lets drafts be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        expect_packages(arguments)
        perform(arguments)
    except RefusalError as refusal:
        report(error=str(refusal), inputs=refusal.inputs)
    except ImportError as error:
        report(error=f"{sys.executable} cannot load PyTorch or ONNX ({cause_of(error)}); install them again")
    except MemoryError:
        report(error="there is not enough memory for PyTorch to read it")
    except KeyboardInterrupt:
        report(error="the conversion was cancelled")
    except Exception as error:
        report(error=f"PyTorch cannot {'convert' if arguments.command == 'onnx' else 'use'} it: {cause_of(error)}")
    else:
        return 0
    return 2


if __name__ == "__main__":
    sys.exit(main())
