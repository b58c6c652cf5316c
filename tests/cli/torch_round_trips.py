"""Checks the command line against PyTorch itself: torch_round_trips.py CLI FOLDER CHECK."""

import copy
import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.jit import _script, _serialization, _trace
from torch.nn import functional

CLI, FOLDER = sys.argv[1], Path(sys.argv[2])
TRAINING = ["--loss", "cross-entropy", "--optimizer", "sgd", "--lr", 0.02, "--momentum", 0.9, "--batch", 16]


class Block(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after, momentum=0.2)

    def forward(self, x):
        return functional.max_pool2d(functional.relu(self.norm(self.conv(x))), 2)


class Cnn(nn.Module):
    def __init__(self, drops=0.0):
        super().__init__()
        self.register_buffer("centre", torch.full((1, 1, 1), 0.5))
        self.features = nn.Sequential(Block(1, 4), Block(4, 4), nn.Dropout2d(drops))
        self.drop, self.fc, self.scale = nn.Dropout(drops), nn.Linear(36, 3), nn.Parameter(torch.tensor(1.0))

    def forward(self, picture):
        x = self.features(picture - self.centre)
        return self.fc(self.drop(x.view(x.size(0), -1))) * self.scale


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.lstm, self.fc = nn.Embedding(9, 4), nn.LSTM(4, 5, batch_first=True), nn.Linear(5, 3)

    def forward(self, tokens, gain, offset: float = 0.5, mask: torch.Tensor | None = None):
        states = self.lstm(self.embedding(tokens))[0]
        if mask is not None:
            states = states * mask
        return self.fc(states[:, -1]) * gain + offset, states


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(5, 5, 1)
        self.block, self.fc = nn.TransformerEncoderLayer(4, 2, 8, 0.1, batch_first=True), nn.Linear(4, 3)

    def forward(self, x):
        return self.fc(self.block(self.conv(x)).mean(1))


def call(*arguments, status=0, given=None):
    done = subprocess.run([CLI, *map(str, arguments), "--json"], cwd=FOLDER, input=given, capture_output=True)
    assert done.returncode == status, done.stderr.decode()
    return done.stderr.decode() if status else json.loads(done.stdout)


def outputs_of(file, x, *more):
    np.save(FOLDER / "x.npy", x.numpy())
    report = call("run", file, "--input", "x.npy", "--out", "y.npz", *more)
    return torch.from_numpy(next(iter(np.load(FOLDER / "y.npz").values()))), report


def save(network, form, x):
    network, file = copy.deepcopy(network), FOLDER / (form + (".pt2" if form == "exported" else ".pt"))
    if form == "exported":
        torch.export.save(torch.export.export(network.eval(), (x,)), file, extra_files={"note": "kept"})
    else:
        module = _script.script(network) if form == "scripted" else _trace.trace(network.eval(), x, check_trace=False)
        _serialization.save(module, str(file), {"note": "kept"})
    return file


def load(file):
    extra = {"note": ""}
    if file.suffix == ".pt2":
        module = torch.export.load(file, extra_files=extra).module()
    else:
        module = _serialization.load(str(file), _extra_files=extra).eval()
    assert extra["note"] in ("kept", b"kept")
    return module


def names_of_weights(file, *shapes):
    call("convert", file, *shapes, "--out", "weights.npz")
    return set(np.load(FOLDER / "weights.npz"))


def close(got, wanted, tolerance=1e-4):
    torch.testing.assert_close(torch.as_tensor(got), torch.as_tensor(wanted), rtol=0, atol=tolerance)


def train_both(network, file, out):
    """Twenty steps here and there; gives an example."""
    x, target = torch.rand(72, 1, 12, 12), torch.randint(3, (72,))
    np.savez(FOLDER / "data.npz", picture=x, target=target)
    before = file.read_bytes()
    report = call("train", file, "--data", "data.npz", *TRAINING, "--steps", 20, "--no-shuffle", "--out", out)
    assert file.read_bytes() == before and report["fixed_batch"] is None
    optimiser, losses = torch.optim.SGD(network.train().parameters(), 0.02, 0.9), []
    for given, wanted in list(zip(x.split(16), target.split(16), strict=True)) * 4:
        optimiser.zero_grad()
        losses.append(functional.cross_entropy(network(given), wanted))
        losses[-1].backward()
        optimiser.step()
    close(report["losses"], torch.stack(losses), 1e-3)
    print("greatest difference of the losses:", (torch.tensor(report["losses"]) - torch.stack(losses)).abs().max())
    network.eval()
    return x[:1]


def round_trip(form):
    network = Cnn()
    file = save(network, form, torch.rand(1, 1, 12, 12))
    out = file.with_stem("trained")
    x = train_both(network, file, out)
    saved = load(out)
    close(outputs_of(out, x)[0], saved(x))
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            close(saved.state_dict()[name], tensor, 1e-3)


def structure(form):
    network, x = Cnn(0.25).eval(), torch.rand(1, 1, 12, 12)
    file = save(network, form, x)
    if form == "scripted":
        assert "--shape picture=1x1x28x28" in call("info", file, status=2)
    shape = ["--shape", "1x1x12x12"] if form == "scripted" else []
    call("convert", file, *shape, "--out", "converted.onnx")
    got, report = outputs_of("converted.onnx", x)
    close(got, network(x))
    names = {layer["name"] for layer in report["layers"]}
    assert {"/features/1/norm/BatchNormalization", "/features/2/Dropout", "/drop/Dropout"} <= names, names
    assert call("info", "-", *shape, given=file.read_bytes())["inputs"][0]["name"] == "picture"

    import onnx
    import onnxruntime

    model = onnx.load(FOLDER / "converted.onnx")
    onnx.checker.check_model(model, full_check=True)
    wanted = {name for name, tensor in network.state_dict().items() if tensor.is_floating_point()}
    assert {tensor.name for tensor in model.graph.initializer} == wanted
    close(onnxruntime.InferenceSession(FOLDER / "converted.onnx").run(None, {"picture": x.numpy()})[0], network(x))


def onnx_round_trip():
    import onnx
    import onnxruntime

    network, file, out = Cnn(), FOLDER / "cnn.onnx", FOLDER / "trained.onnx"
    # A plain ONNX file does not say which of its arrays are learnt.
    network.centre, network.scale = torch.tensor(0.5), nn.Parameter(torch.tensor(1.0), requires_grad=False)
    options = {"dynamo": False, "do_constant_folding": False, "input_names": ["picture"]}
    torch.onnx.export(network.eval(), (torch.rand(1, 1, 12, 12),), file, **options)
    x = train_both(network, file, out)
    onnx.checker.check_model(out, full_check=True)
    theirs = onnxruntime.InferenceSession(out).run(None, {"picture": x.numpy()})[0]
    close(outputs_of(out, x)[0], theirs)
    close(theirs, network(x), 1e-3)


def several_inputs():
    network, tokens, gain = Tagger().eval(), torch.randint(9, (2, 6)), torch.rand(2, 1)
    _serialization.save(_script.script(network), str(FOLDER / "tagger.pt"))
    assert "its inputs are tokens, gain" in call("info", "tagger.pt", "--shape", "2x6", status=2)
    shapes = ["--shape", "tokens=2x6", "--shape", "gain=2x1"]
    info = call("info", "tagger.pt", *shapes)
    assert [each["dtype"] for each in info["inputs"]] == ["int64", "float32"]
    assert names_of_weights("tagger.pt", *shapes) == set(network.state_dict())
    np.savez(FOLDER / "in.npz", tokens=tokens, gain=gain)
    call("run", "tagger.pt", "--input", "in.npz", "--out", "out.npz")
    for name, wanted in zip(["output", "output_1"], network(tokens, gain), strict=True):
        close(np.load(FOLDER / "out.npz")[name], wanted)


def attention(form):
    network, x = Attending().eval(), torch.rand(1, 5, 4)
    got, report = outputs_of(save(network, form, x), x)
    close(got, network(x))
    assert "/block/norm2/LayerNormalization" in {layer["name"] for layer in report["layers"]}
    assert names_of_weights(f"{form}.pt", "--shape", "1x5x4") == set(network.state_dict())


class Dropping(nn.Module):
    def __init__(self, attends):
        super().__init__()
        self.lstm, self.fc = nn.LSTM(4, 4, 2, batch_first=True, dropout=0.0 if attends else 0.5), nn.Linear(4, 3)
        self.attention = nn.MultiheadAttention(4, 2, 0.5 if attends else 0.0, batch_first=True)

    def forward(self, x):
        x = self.lstm(x)[0] * 50
        return self.fc(self.attention(x, x, x, need_weights=False)[0][:, -1])


def inner_dropout(form, place):
    """The losses scatter from step to step as PyTorch's do."""
    network, x, target = Dropping(place == "attention"), torch.randn(1, 5, 4), torch.tensor([1])
    np.savez(FOLDER / "data.npz", x=x, target=target)
    file = save(network, form, x)
    losses = call("train", file, "--data", "data.npz", "--lr", 0, "--steps", 400, "--out", "out.onnx")["losses"]
    wanted = torch.stack([functional.cross_entropy(network.train()(x), target) for _ in range(400)]).detach()
    assert 0.7 < np.std(losses) / wanted.std() < 1.4, (np.std(losses), wanted.std())
    close(outputs_of(file, x)[0], network.eval()(x))


def lost_dropout():
    x = torch.rand(2, 4)
    np.savez(FOLDER / "data.npz", x=x, target=torch.tensor([0, 1]))
    file = save(nn.Sequential(nn.AlphaDropout(), nn.Linear(4, 2)), "scripted", x)
    training = ["train", file, "--data", "data.npz", "--steps", 1, "--out", "out.onnx"]
    assert "AlphaDropout" in call(*training, status=2)
    call(*training, "--mode", "eval")


def class_names(form):
    x = torch.rand(1, 1, 12, 12)
    file = save(Cnn(), form, x)
    out = file.with_stem("named")
    np.savez(FOLDER / "data.npz", picture=x, target=torch.tensor([0]))
    (FOLDER / "names.txt").write_text("hen\nowl\nemu\n")
    call("train", file, "--data", "data.npz", "--labels", "names.txt", "--steps", 1, "--out", out)
    assert {each["label"] for each in outputs_of(out, x)[1]["top"]} == {"hen", "owl", "emu"}
    load(out)


class Intruder:
    def __reduce__(self):
        return Path.touch, (FOLDER / "ran",)


def checkpoints():
    network, x = Cnn().eval(), torch.rand(1, 1, 12, 12)
    state = {f"module.{name}": tensor for name, tensor in network.state_dict().items()}
    torch.save({"epoch": 3, "state_dict": state}, FOLDER / "checkpoint.pth")
    assert [each["name"] for each in call("info", "checkpoint.pth")["weights"]] == list(state)
    assert "is a state_dict" in call("run", "checkpoint.pth", status=2)
    close(outputs_of(save(Cnn(), "traced", x), x, "--weights", "checkpoint.pth")[0], network(x))

    torch.save(network.state_dict(), FOLDER / "state.pt")
    call("convert", "state.pt", "--out", "model-candle", "--chunksize", 100)
    manifest = json.loads((FOLDER / "model-candle/model.json").read_text())
    chunks = [(FOLDER / f"model-candle/{index}.bin").read_bytes() for index in range(manifest["chunks"])]
    assert {len(chunk) for chunk in chunks[:-1]} == {100}
    entry = manifest["layers"]["features.1.conv"]["weight"]
    values = np.frombuffer(b"".join(chunks), "<f4")[entry["start"] : entry["end"]].reshape(entry["size"])
    close(values.copy(), network.features[1].conv.weight, 0)
    close(outputs_of("traced.pt", x, "--weights", "model-candle")[0], network(x))

    torch.save({"payload": Intruder()}, FOLDER / "objects.pt")
    assert "without running their code" in call("info", "objects.pt", status=2)
    assert not (FOLDER / "ran").exists()


warnings.simplefilter("ignore")
torch.manual_seed(0)
torch.set_num_threads(1)
globals()[sys.argv[3]](*sys.argv[4:])
