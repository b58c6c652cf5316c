"""Checkpoints, which are read without Python and without running anything."""

import argparse
import json
import os
from pathlib import Path

import numpy as np
import torch

from tests.python.networks import Cnn, save
from tests.python.support import InScratchFolder, call, close, given, output_of, refusal, saved_by


class Intruder:
    def __reduce__(self):
        return Path.touch, (Path("ran").absolute(),)


class Checkpoints(InScratchFolder):
    def setUp(self):
        super().setUp()
        os.environ["TENSORSCOPE_PYTHON"] = "/no/python"
        self.network, self.x = Cnn().eval(), torch.rand(1, 1, 12, 12)

    def expect_weights(self, file, state):
        weights = saved_by("convert", file)[0]
        self.assertEqual(list(weights)[: len(state)], list(state))
        for name, tensor in state.items():
            close(weights[name], tensor, 0)

    def test_every_protocol_in_both_layouts(self):
        state = {f"module.{name}": tensor for name, tensor in self.network.state_dict().items()}
        extras = {"best": np.float32(0.5), "curve": np.arange(3), "at": Path("a"), "args": argparse.Namespace(lr=2**70)}
        for protocol in range(2, 6):
            for is_zip in (True, False):
                with self.subTest(protocol=protocol, is_zip=is_zip):
                    content = extras | {"seen": {1, 2}, "raw": bytearray(b"a"), "state_dict": state}
                    torch.save(content, "it.pth", pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
                    self.expect_weights("it.pth", state)
        torch.save(state, "first.pth", pickle_protocol=1)
        self.expect_weights("first.pth", state)

    def test_views_ties_and_every_type(self):
        base = torch.randn(4, 6)
        state = {"turned": base.t(), "part": base[1:, ::2], "spread": base[0].expand(2, 6), "none": base[:0]}
        state |= {str(dtype): base.to(dtype) for dtype in (torch.float16, torch.float64, torch.int8, torch.bool)}
        torch.save(state | {"learnt": torch.nn.Parameter(base)}, "views.pt")
        self.expect_weights("views.pt", state | {"learnt": base})

    def test_a_whole_pickled_module_gives_its_tensors(self):
        torch.save(self.network, "module.pt")
        self.assertEqual(
            {each["name"] for each in call("info", "module.pt")["weights"]}, set(self.network.state_dict())
        )
        other = save(Cnn(), "exported", self.x)
        close(output_of(other, *given(picture=self.x), "--weights", "module.pt"), self.network(self.x))
        self.assertIn("cannot run", refusal("run", "module.pt"))

    def test_runs_nothing(self):
        torch.save({"payload": Intruder(), "w": self.x}, "objects.pt")
        self.expect_weights("objects.pt", {"w": self.x})
        self.assertFalse(Path("ran").exists())

    def test_writes_a_candle_folder(self):
        torch.save(self.network.state_dict(), "state.pt")
        call("convert", "state.pt", "--out", "model-candle", "--chunksize", 100)
        manifest = json.loads(Path("model-candle/model.json").read_text())
        chunks = [Path(f"model-candle/{index}.bin").read_bytes() for index in range(manifest["chunks"])]
        self.assertEqual({len(chunk) for chunk in chunks[:-1]}, {100})
        entry = manifest["layers"]["features.1.conv"]["weight"]
        values = np.frombuffer(b"".join(chunks), "<f4")[entry["start"] : entry["end"]].reshape(entry["size"])
        close(values.copy(), self.network.features[1].conv.weight, 0)
        other = save(Cnn(), "exported", self.x)
        close(output_of(other, *given(picture=self.x), "--weights", "model-candle"), self.network(self.x))
