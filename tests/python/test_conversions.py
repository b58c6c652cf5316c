"""`diff`, `graph` and profiles, on what PyTorch's two exporters and ONNX Runtime really write."""

import copy
import logging
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.nn import functional

from tests.python.support import InScratchFolder, backends, call, given, refusal

WIDTH, HEADS = 32, 4
logging.disable(logging.WARNING)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm1, self.qkv, self.out = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.norm2 = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))
        self.scale = None

    def forward(self, x):
        q, k, v = (each.unflatten(-1, (HEADS, -1)).transpose(1, 2) for each in self.qkv(self.norm1(x)).chunk(3, -1))
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True, scale=self.scale)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(self.norm2(x))


class Hybrid(nn.Module):
    """A BatchNorm to fold, and attention to take apart."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, WIDTH, 4, 4), nn.BatchNorm2d(WIDTH), nn.ReLU())
        self.stem[1].running_var.uniform_(0.2, 2)
        self.blocks = nn.Sequential(*(Block() for _ in range(4)))
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, x):
        return self.head(self.blocks(self.stem(x).flatten(2).transpose(1, 2)).mean(1))


def optimised(file):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = "optimised.onnx"
    onnxruntime.InferenceSession(file, options)
    return "optimised.onnx"


class Conversions(InScratchFolder):
    def setUp(self):
        super().setUp()
        self.network, self.x = Hybrid().eval(), torch.randn(2, 3, 16, 16)
        self.inputs = given(x=self.x)
        torch.export.save(torch.export.export(self.network, (self.x,)), "original.pt2")

    def exported(self, network=None, dynamo=False):
        file = f"exported-{dynamo}.onnx"
        torch.onnx.export(network or self.network, (self.x,), file, input_names=["x"], dynamo=dynamo, verbose=False)
        return file

    def diff(self, file, against="original.pt2", *more):
        return call("diff", file, "--against", against, *self.inputs, *more, statuses=(0, 1))

    def test_healthy_conversions_are_the_same(self):
        for dynamo in (False, True):
            for file in (self.exported(dynamo=dynamo), optimised(f"exported-{dynamo}.onnx")):
                for backend in backends():
                    report = self.diff(file, "original.pt2", "--backend", backend)
                    self.assertEqual(report["outcome"], "same", report["verdict"])
                    self.assertGreater(len(report["layers"]), 40)
        self.assertEqual(self.diff("exported-True.onnx", "exported-False.onnx")["outcome"], "same")

    def test_a_fault_in_the_module_is_named(self):
        faults = {
            "blocks.1 / mlp.1": lambda network: setattr(network.blocks[1].mlp[1], "approximate", "tanh"),
            "blocks.2 / norm2": lambda network: setattr(network.blocks[2].norm2, "eps", 1e-3),
            "blocks.3 / out": lambda network: (w := network.blocks[3].out.weight.data).copy_(w.T.clone()),
            "blocks.0": lambda network: setattr(network.blocks[0], "scale", WIDTH**-0.5),
            "stem.0": lambda network: setattr(network.stem[1], "eps", 1e-2),
        }
        for index, (module, plant) in enumerate(faults.items()):
            with self.subTest(module):
                plant(faulty := copy.deepcopy(self.network))
                report = self.diff(self.exported(faulty, dynamo=index % 2 == 1))
                self.assertEqual((report["outcome"], report["cause"]), ("differs", "layer"))
                self.assertRegex(report["verdict"], rf"^{module}\b")

    def test_an_export_loses_what_was_detached(self):
        self.assertIn("gradients agree", self.diff(self.exported(), "original.pt2", "--gradients")["verdict"])
        self.network.blocks[2].mlp.register_forward_hook(lambda _, inputs, y: y.detach())
        torch.export.save(torch.export.export(self.network, (self.x,)), "original.pt2")
        self.assertEqual(self.diff(self.exported())["outcome"], "same")
        report = self.diff(self.exported(), "original.pt2", "--gradients")
        self.assertEqual(report["outcome"], "differs")
        self.assertIn("gradients part at the step of blocks.2", report["verdict"])

    def test_onnx_runtime_is_a_reference(self):
        report = self.diff(self.exported(dynamo=True), "onnxruntime")
        self.assertEqual(report["outcome"], "same", report["verdict"])
        self.assertGreater(len(report["layers"]), 60)
        self.assertIn("ONNX", refusal("diff", "original.pt2", "--against", "onnxruntime"))
        model = onnx.load("exported-True.onnx")
        model.ir_version = 99
        onnx.save(model, "future.onnx")
        self.assertRegex(refusal("diff", "future.onnx", "--against", "onnxruntime"), "ONNX Runtime .* cannot run it")

    def test_random_inputs_are_ones_on_which_the_model_is_finite(self):
        class Logarithm(nn.Module):
            def forward(self, x):
                return x.log() * 2

        report = call("diff", self.exported(Logarithm()), "--against", self.exported(Logarithm(), dynamo=True))
        self.assertEqual(report["outcome"], "same")

    def test_blocks_are_folded_and_no_name_is_generated(self):
        for dynamo in (False, True):
            boxes = call("graph", self.exported(dynamo=dynamo))["boxes"]
            self.assertEqual([box["blocks"] for box in boxes if box["name"].startswith("blocks")], [4])
            labels = [layer["label"] for layer in self.diff(f"exported-{dynamo}.onnx")["layers"]]
            self.assertEqual([each for each in labels if re.search(r"node_|val_|_empty", each)], [])

    def test_a_profile_of_onnx_runtime_is_placed(self):
        options = onnxruntime.SessionOptions()
        options.enable_profiling = True
        session = onnxruntime.InferenceSession(file := self.exported(), options)
        for _ in range(3):
            session.run(None, {"x": self.x.numpy()})
        report = call("run", file, "--profile", session.end_profiling())
        self.assertEqual(report["profile"]["runtime"], "ONNX Runtime")
        self.check_sums(report, "MatMul")

    def test_a_profile_of_pytorch_is_placed(self):
        with torch.no_grad(), torch.profiler.profile() as profiler:
            for _ in range(3):
                self.network(self.x)
        profiler.export_chrome_trace("trace.json")
        report = call("run", "original.pt2", "--profile", "trace.json")
        self.assertEqual(report["profile"]["runtime"], "PyTorch")
        self.check_sums(report, "linear")
        Path("other.json").write_text('{"traceEvents": []}')
        self.assertIn("other.json", refusal("run", "original.pt2", "--profile", "other.json"))

    def check_sums(self, report, product):
        products = [layer["their_ms"] for layer in report["layers"] if layer["op"] == product]
        self.assertGreaterEqual(np.count_nonzero(products), 16)
        operators, modules = ({each["name"]: each for each in report[key]} for key in ("operators", "modules"))
        self.assertAlmostEqual(operators[product]["their_ms"], sum(products))
        self.assertEqual(modules["blocks.*.mlp.0"]["layers"] % 4, 0)
        self.assertNotIn("blocks.1", modules)
        self.assertGreater(modules["blocks"]["their_ms"], modules["blocks.*.mlp"]["their_ms"])
        self.assertGreater(modules["blocks.*.mlp"]["their_ms"], 0)


class LowBits(InScratchFolder):
    def test_onnx_runtime_agrees_with_a_low_bit_quantiser(self):
        for name in ("int4_quantiser", "float8_quantiser"):
            model = Path(__file__).resolve().parents[1] / "data/low_bits" / name / "model.onnx"
            self.assertEqual(call("diff", model, "--against", "onnxruntime", "--backend", "cpu")["outcome"], "same")
