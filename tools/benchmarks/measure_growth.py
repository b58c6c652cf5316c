"""Measures how the command line's CPU time and peak memory grow when a job is ten times its usual size.

It writes the inputs itself. What a job costs at its least size is taken off both figures before they are compared.
Exits 1 if a cost grows much faster than its job, and 2 if something could not be run. Needs numpy, safetensors, torch
and ai-edge-litert.
"""

import argparse
import itertools
import json
import random
import string
import struct
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import flatbuffers
import numpy as np
import safetensors.numpy
import torch
from ai_edge_litert import schema_py_generated as tflite

from tools.command_line import CannotRunError, Usage, usage_of

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
SENTENCE = "the keeper lit a lamp by the sea, and 12 ships came in at dawn."
RUNS = 3
# Caches and the noise of timing make a linear job seem this much worse.
ALLOWANCE = 2

Command = list[str | Path]
ON_ONE_CORE = ["--backend", "cpu", "--threads", "1"]


def prose(size: int) -> str:
    return " ".join(random.Random(0).choices(SENTENCE.split(), k=size))[:size]


def one_word(size: int) -> str:
    """Of letters that every tokenizer has a token for."""
    return "".join(random.Random(0).choices("thelampsend", k=size))


def tokenizing(folder: Path, description: object, text: str) -> Command:
    (folder / "tokenizer.json").write_text(json.dumps(description))
    (folder / "text.txt").write_text(text)
    return ["tokenize", folder / "tokenizer.json", "--text-file", folder / "text.txt", "--json"]


def long_text(folder: Path, size: int, kind: str, write: Callable[[int], str]) -> Command:
    description = json.loads((DATA / "language/texts.json").read_text())["tokenizers"][kind]["description"]
    # Or else a long word would be one unknown token.
    description["model"]["max_input_chars_per_word"] = size
    return tokenizing(folder, description, write(size))


def vocabulary(folder: Path, size: int, kind: str) -> Command:
    letters = (itertools.product(string.ascii_lowercase, repeat=length) for length in itertools.count(1))
    tokens = ["".join(each) for each in itertools.islice(itertools.chain.from_iterable(letters), size)]
    if kind == "Unigram":
        model: dict[str, object] = {"type": kind, "vocab": [[token, -len(token)] for token in tokens]}
    else:
        merges = [[token[:-1], token[-1]] for token in tokens if len(token) > 1]
        model = {"type": kind, "vocab": {token: i for i, token in enumerate(tokens)}, "merges": merges}
    return tokenizing(folder, {"model": model}, "a")


def decoder(folder: Path) -> Path:
    """A small Llama with a long context, which never ends its text."""
    source = DATA / "language/llama-original"
    config = json.loads((source / "config.json").read_text())
    config |= {"max_position_embeddings": 1 << 16, "eos_token_id": config["vocab_size"]}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes((source / "model.safetensors").read_bytes())
    return folder


def continuing(folder: Path, prompt: int, tokens: int) -> Command:
    np.save(folder / "ids.npy", np.random.default_rng(0).integers(1, 200, (1, prompt)))
    return ["generate", decoder(folder), "--input", folder / "ids.npy", "--tokens", str(tokens), *ON_ONE_CORE]


def weight_names(count: int) -> list[str]:
    return [f"blocks.{i // 10}.part{i % 10}.weight" for i in range(count)]


def gguf(folder: Path, count: int) -> Command:
    header = [struct.pack("<4sIQQ", b"GGUF", 3, count, 0)]
    for i, name in enumerate(weight_names(count)):
        header += [struct.pack("<Q", len(name)), name.encode(), struct.pack("<IQIQ", 1, 8, 0, 32 * i)]
    (folder / "model.gguf").write_bytes(b"".join(header) + bytes(32 * (count + 1)))
    return ["info", folder / "model.gguf"]


def safetensors_file(folder: Path, count: int) -> Command:
    arrays = {name: np.zeros(8, np.float32) for name in weight_names(count)}
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    return ["info", folder / "model.safetensors"]


def checkpoint(folder: Path, count: int) -> Command:
    torch.save({name: torch.zeros(8) for name in weight_names(count)}, folder / "model.pth")
    return ["info", folder / "model.pth"]


def exported_program(folder: Path, count: int) -> Command:
    """A chain of PReLUs. Exporting thousands would take minutes, so one is exported and repeated."""
    torch.export.save(torch.export.export(torch.nn.PReLU(), (torch.zeros(8),)), folder / "one.pt2")
    with zipfile.ZipFile(folder / "one.pt2") as one:
        members = {name.split("/", 1)[1]: one.read(name) for name in one.namelist()}
    program = json.loads(members["models/model.json"])
    graph, signature = program["graph_module"]["graph"], program["graph_module"]["signature"]
    listing = "data/weights/model_weights_config.json"
    weight = json.loads(members[listing])["config"]["weight"]
    node, types = graph["nodes"].pop(), graph["tensor_values"]
    del graph["inputs"][0], signature["input_specs"][0]
    weights = {}
    chain = ["input", *(f"x{i}" for i in range(1, count)), "prelu"]
    for i, name in enumerate(weight_names(count)):
        x, slope, y = ({"as_tensor": {"name": each}} for each in (chain[i], f"p{i}", chain[i + 1]))
        inputs = [each | {"arg": argument} for each, argument in zip(node["inputs"], (x, slope), strict=True)]
        graph["nodes"].append(node | {"inputs": inputs, "outputs": [y]})
        graph["inputs"].append(slope)
        types |= {f"p{i}": types["p_weight"], chain[i + 1]: types["input"]}
        signature["input_specs"].append({"parameter": {"arg": slope["as_tensor"], "parameter_name": name}})
        weights[name] = weight | {"path_name": f"weight_{i}"}
        members[f"data/weights/weight_{i}"] = members["data/weights/weight_0"]
    members |= {"models/model.json": json.dumps(program).encode(), listing: json.dumps({"config": weights}).encode()}
    with zipfile.ZipFile(folder / "model.pt2", "w") as archive:
        for name, contents in members.items():
            archive.writestr(f"model/{name}", contents)
    return ["run", folder / "model.pt2", *ON_ONE_CORE]


def tflite_file(folder: Path, count: int) -> Command:
    """A chain of additions, each of a weight of its own."""
    model, graph, addition = tflite.ModelT(), tflite.SubGraphT(), tflite.OperatorCodeT()
    model.version, model.subgraphs, model.operatorCodes, model.buffers = 3, [graph], [addition], [tflite.BufferT()]
    graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [0], [2 * count]
    for i in range(2 * count + 1):
        graph.tensors.append(tflite.TensorT(shape=[8], name=f"t{i}", buffer=len(model.buffers) * (i % 2)))
        if i % 2 == 1:
            model.buffers.append(tflite.BufferT(data=np.zeros(32, np.uint8)))
            graph.operators.append(tflite.OperatorT(inputs=[i - 1, i], outputs=[i + 1]))
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    (folder / "model.tflite").write_bytes(builder.Output())
    return ["run", folder / "model.tflite", *ON_ONE_CORE]


def keras_file(folder: Path, count: int) -> Command:
    """A chain of activations, which need no weights."""
    layers = [{"class_name": "InputLayer", "config": {"name": "x", "batch_shape": [1, 8]}}]
    layers += [{"class_name": "Activation", "config": {"name": f"a{i}", "activation": "tanh"}} for i in range(count)]
    config = json.dumps({"class_name": "Sequential", "config": {"name": "chain", "layers": layers}})
    with zipfile.ZipFile(DATA / "tflite/classifier.keras") as source, zipfile.ZipFile(folder / "m.keras", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, config if name == "config.json" else source.read(name))
    return ["run", folder / "m.keras", *ON_ONE_CORE]


@dataclass(frozen=True)
class Job:
    usual: int
    write: Callable[[Path, int], Command]
    # Every token attends to all before it, so that work grows as the square.
    power: int = 1


TOKENIZERS = {"byte-bpe": "bytes", "bpe": "fallback", "wordpiece": "pieces", "unigram": "unigrams", "words": "words"}
JOBS = {
    **{
        f"{write.__name__.replace('_', '-')}-{name}": Job(100_000, partial(long_text, kind=kind, write=write))
        for write in (prose, one_word)
        for name, kind in TOKENIZERS.items()
    },
    "vocabulary-bpe": Job(50_000, partial(vocabulary, kind="BPE")),
    "vocabulary-unigram": Job(50_000, partial(vocabulary, kind="Unigram")),
    "prompt": Job(2_000, lambda folder, size: continuing(folder, size, 1), power=2),
    "generation": Job(500, lambda folder, size: continuing(folder, 1, size), power=2),
    "gguf": Job(2_000, gguf),
    "safetensors": Job(2_000, safetensors_file),
    "checkpoint": Job(2_000, checkpoint),
    "pt2": Job(2_000, exported_program),
    "tflite": Job(2_000, tflite_file),
    "keras": Job(2_000, keras_file),
}


def least_usage(program: Path, job: Job, size: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, *job.write(Path(folder), size)]
        usages = [usage_of(command) for _ in range(RUNS)]
    return Usage(min(each.seconds for each in usages), min(each.megabytes for each in usages))


def growth(costs: Sequence[float], resolution: float) -> float:
    """Of what the last two cost beyond the first."""
    return (costs[2] - costs[0]) / max(costs[1] - costs[0], resolution)


def measure(program: Path, name: str) -> bool:
    job = JOBS[name]
    usages = [least_usage(program, job, size) for size in (1, job.usual, 10 * job.usual)]
    seconds, megabytes = [each.seconds for each in usages], [each.megabytes for each in usages]
    slower, larger = growth(seconds, 0.01), growth(megabytes, 1)
    print(
        f"| {name} | {job.usual:,} | {seconds[1]:.2f}, {seconds[2]:.2f} s | {slower:.0f} "
        f"| {megabytes[1]:.0f}, {megabytes[2]:.0f} MB | {larger:.0f} |",
        flush=True,
    )
    return bool(slower <= ALLOWANCE * 10**job.power and larger <= ALLOWANCE * 10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, metavar="CLI", help="tensorscope-cli")
    parser.add_argument("names", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(JOBS):
        parser.error(f"there is no job {min(unknown)}")
    print("| job | usual size | CPU time | growth | peak memory | growth |\n|---|---:|---:|---:|---:|---:|")
    try:
        verdicts = [measure(arguments.program, name) for name in arguments.names or JOBS]
    except CannotRunError as error:
        parser.exit(2, f"{error}\n")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
