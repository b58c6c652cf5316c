"""TorchScript files, which the helper captures."""

from pathlib import Path

import torch
from torch import nn
from torch.jit import _serialization, _trace

from tests.python.networks import Attending, Cnn, Tagger, save
from tests.python.support import InScratchFolder, call, close, given, output_of, refusal, saved_by


class Deciding(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(3, 3)

    def forward(self, x):
        y = self.fc(x) if x.sum() > 0 else -x
        while y.abs().max() < 20:
            y = y * 2 + 0.1
        return y[y > 0]


class Nested(nn.Module):
    def forward(self, batch: dict[str, torch.Tensor], pair: tuple[torch.Tensor, torch.Tensor]):
        return {"sum": batch["a"] + pair[0], "product": batch["b"] * pair[1]}


class Failing(nn.Module):
    def forward(self, x):
        if x.size(1) != 7:
            raise ValueError("seven columns are needed")
        return x


class TorchScript(InScratchFolder):
    def test_gives_the_graph_of_the_exported_module(self):
        network, x = Cnn(0.25).eval(), torch.rand(1, 1, 12, 12)
        graphs = {}
        for form in ("exported", "traced", "scripted"):
            outputs, report = saved_by("run", save(network, form, x), *given(picture=x))
            close(*outputs.values(), network(x))
            graphs[form] = [layer["name"].replace("convolution", "conv2d") for layer in report["layers"]]
        self.assertIn("/features/1/norm/batch_norm", graphs["exported"])
        self.assertEqual(graphs["traced"], graphs["exported"])
        self.assertEqual(graphs["scripted"], graphs["exported"])
        self.assertIn("--shape picture=1x1x28x28", refusal("info", "scripted.pt"))
        self.assertEqual(call("info", "-", given=Path("traced.pt").read_bytes())["inputs"][0]["name"], "picture")

    def test_takes_several_inputs_and_keeps_defaults(self):
        network, tokens, gain = Tagger().eval(), torch.randint(9, (2, 6)), torch.rand(2, 1)
        file = save(network, "scripted")
        self.assertIn("its inputs are tokens, gain", refusal("info", file, "--shape", "2x6"))
        shapes = ["--shape", "tokens=2x6", "--shape", "gain=2x1"]
        self.assertEqual([each["dtype"] for each in call("info", file, *shapes)["inputs"]], ["int64", "float32"])
        self.assertEqual(set(saved_by("convert", file, *shapes)[0]), set(network.state_dict()))
        outputs = saved_by("run", file, *given(tokens=tokens, gain=gain))[0]
        for name, wanted in zip(["output", "output_1"], network(tokens, gain), strict=True):
            close(outputs[name], wanted)

    def test_attention_keeps_its_modules_and_weights(self):
        network, x = Attending().eval(), torch.rand(1, 5, 4)
        for form in ("traced", "scripted"):
            with self.subTest(form):
                outputs, report = saved_by("run", save(network, form, x), *given(x=x))
                close(outputs["output"], network(x))
                self.assertIn("/block/norm2/layer_norm", {layer["name"] for layer in report["layers"]})
                weights = saved_by("convert", f"{form}.pt", "--shape", "1x5x4")[0]
                self.assertEqual(set(weights), set(network.state_dict()))

    def test_branches_and_loops_follow_the_values(self):
        network = Deciding()
        file = save(network, "scripted")
        for x in (torch.rand(2, 3), -torch.rand(2, 3), -50 * torch.rand(2, 3)):
            close(output_of(file, *given(x=x)), network(x))

    def test_takes_dictionaries_and_tuples(self):
        a, b, c, d = torch.rand(4, 2)
        _serialization.save(_trace.trace(Nested(), ({"a": a, "b": b}, (c, d)), strict=False), "traced.pt")
        for file in ("traced.pt", save(Nested(), "scripted")):
            outputs = saved_by("run", file, *given(batch_a=a, batch_b=b, pair_0=c, pair_1=d))[0]
            close(outputs["sum"], a + c)
            close(outputs["product"], b * d)

    def test_the_real_cause_of_a_failure_reaches_the_message(self):
        self.assertIn("seven columns are needed", refusal("info", save(Failing(), "scripted"), "--shape", "1x3"))
        self.assertIn("36x3", refusal("info", save(Cnn(), "scripted"), "--shape", "1x1x20x20"))
