"""Small modules, and the forms in which people save them."""

import copy
from pathlib import Path

import torch
from torch import nn
from torch.jit import _script, _serialization, _trace
from torch.nn import functional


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


class Dropping(nn.Module):
    def __init__(self, attends):
        super().__init__()
        self.lstm, self.fc = nn.LSTM(4, 4, 2, batch_first=True, dropout=0.0 if attends else 0.5), nn.Linear(4, 3)
        self.attention = nn.MultiheadAttention(4, 2, 0.5 if attends else 0.0, batch_first=True)

    def forward(self, x):
        x = self.lstm(x)[0] * 50
        return self.fc(self.attention(x, x, x, need_weights=False)[0][:, -1])


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def save(network, form, *example, **options):
    """As "exported", "traced" or "scripted", in eval mode."""
    network, file = copy.deepcopy(network), Path(form + (".pt2" if form == "exported" else ".pt"))
    if form == "exported":
        torch.export.save(torch.export.export(network.eval(), example, **options), file, extra_files={"note": "kept"})
    else:
        module = (
            _script.script(network) if form == "scripted" else _trace.trace(network.eval(), example, check_trace=False)
        )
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
