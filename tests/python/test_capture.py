"""record(), show() and diff() on live modules and functions."""

import copy
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import tensorscope
from tests.python.networks import Attending, Cnn, Dropping, Function
from tests.python.support import InScratchFolder, backends, call, close, given, output_of, refusal, saved_by


class ClippedStraightThrough(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, limit):
        ctx.save_for_backward(x)
        ctx.limit = limit
        return x.round()

    @staticmethod
    def backward(ctx, gradient):
        return gradient * (ctx.saved_tensors[0].abs() < ctx.limit), None


class Reversal(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.view_as(x)

    @staticmethod
    def backward(ctx, gradient):
        return -gradient


class ThroughNumpy(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.sin()

    @staticmethod
    def backward(ctx, gradient):
        return torch.from_numpy(np.sqrt(gradient.numpy()))


@dataclass
class Prediction:
    logits: torch.Tensor
    states: list


class Nested(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(3, 2)

    def forward(self, batch, *, mask=None, gain=1.0):
        hidden = (batch["a"] + batch["rest"][0]) * mask
        return Prediction(self.fc(hidden) * gain, [hidden])


class Stateful(nn.Module):
    def __init__(self):
        super().__init__()
        self.cnn, self.calls = Cnn(0.5), 0
        self.register_buffer("average", torch.zeros(3))

    def forward(self, picture):
        self.calls += 1
        y = self.cnn(picture.mul_(2)) + torch.randn(3) * random.random() + np.random.rand()
        self.average.lerp_(y.detach().mean(0), 0.1)
        return y + self.average


def remarks_of(*arguments):
    return subprocess.run(["tensorscope-cli", *arguments], capture_output=True, text=True, check=True).stderr


def kinds_of_problems(report):
    return [problem["kind"] for problem in report["problems"]]


class Capture(InScratchFolder):
    def expect_as_in_pytorch(self, model, x, loss=lambda y: y.square().sum()):
        """With the random numbers that PyTorch draws next."""
        tensorscope.record("step.tsrun", model, (x,), loss=loss)
        x = x.clone().requires_grad_()
        model.zero_grad()
        output = model(x.clone())
        loss(output).backward()
        for backend in backends():
            close(output_of("step.tsrun", "--backend", backend), output)
            gradients, report = saved_by("grad", "step.tsrun", "--backend", backend)
            close(gradients[call("info", "step.tsrun")["inputs"][0]["name"]], x.grad, 1e-3)
            for name, parameter in model.named_parameters():
                close(gradients[name], parameter.grad, 1e-4 * max(1, parameter.grad.abs().max()))
            self.assertIn("agreement", kinds_of_problems(report), report["problems"])
        return report

    def test_a_recording_inside_autocast_costs_no_gradient(self):
        network, x = nn.Linear(3, 2), torch.randn(4, 3)
        with torch.autocast("cpu"):
            network(x)
            tensorscope.record("cast.tsrun", network, (x,), loss=lambda y: y.float().sum())
            after = network(x).float().sum()
        after.backward()
        close(network.weight.grad[0], x.sum(0), 0.05)
        close(saved_by("grad", "cast.tsrun")[0]["weight"], network.weight.grad, 0.05)
        self.assertEqual([each["severity"] for each in call("grad", "cast.tsrun")["problems"]], ["note"])

    def test_train_mode_has_the_masks_that_pytorch_drew(self):
        self.expect_as_in_pytorch(Cnn(0.5), torch.rand(4, 1, 12, 12))
        self.expect_as_in_pytorch(Attending(), torch.rand(2, 5, 4))
        self.expect_as_in_pytorch(Dropping(attends=True), torch.rand(2, 5, 4))
        self.expect_as_in_pytorch(Dropping(attends=False), torch.rand(2, 5, 4))
        self.expect_as_in_pytorch(nn.Sequential(nn.AlphaDropout(), nn.RReLU()), torch.randn(4, 5))
        self.expect_as_in_pytorch(
            Function(lambda x: x + torch.randn_like(x) * x.new_empty(5).bernoulli_()), torch.rand(5)
        )

    def test_textbook_layers_stay_whole(self):
        steps = self.expect_as_in_pytorch(Attending().eval(), torch.rand(2, 5, 4))["steps"]
        wanted = {"/block/self_attn/scaled_dot_product_attention", "/block/norm1/layer_norm", "/block/linear1/linear"}
        self.assertLessEqual(wanted, {step["layer"] for step in steps})

    def test_a_custom_function_keeps_its_backward(self):
        quantise = ClippedStraightThrough.apply
        self.expect_as_in_pytorch(Function(lambda x: quantise(x, 1.0) + Reversal.apply(x.exp())), torch.randn(9))

    def test_a_backward_that_cannot_be_captured_stops_the_gradient(self):
        tensorscope.record("step.tsrun", lambda x: ThroughNumpy.apply(x) + x, torch.rand(2), loss=torch.sum)
        report = call("grad", "step.tsrun", "--steps")
        self.assertIn("custom autograd.Function", str(report["steps"]))
        self.assertIn("disagreement", kinds_of_problems(report))

    def test_activation_checkpoints(self):
        for is_reentrant in (False, True):
            model = Function(nn.Linear(3, 3))
            model.forward = lambda x, m=model, r=is_reentrant: checkpoint(m.function, x, use_reentrant=r).tanh()
            self.expect_as_in_pytorch(model, torch.rand(2, 3))

    def test_keyword_and_nested_inputs(self):
        model, (a, b, mask), target = Nested(), torch.rand(3, 2, 3), torch.tensor([0, 1])
        arguments = ({"a": a, "rest": [b, 4]},), {"mask": mask, "gain": 2.0}
        tensorscope.record("step.tsrun", model, *arguments, loss=lambda y: functional.cross_entropy(y.logits, target))
        self.assertEqual([x["name"] for x in call("info", "step.tsrun")["inputs"]], ["batch_a", "batch_rest_0", "mask"])
        outputs, wanted = saved_by("run", "step.tsrun")[0], model(*arguments[0], **arguments[1])
        close(outputs["logits"], wanted.logits)
        close(call("grad", "step.tsrun")["value"], functional.cross_entropy(wanted.logits, target))
        close(saved_by("run", "step.tsrun", *given(mask=mask * 0))[0]["states"], a * 0)

    def test_leaves_everything_as_it_was(self):
        model, x = Stateful(), torch.rand(4, 1, 12, 12)
        model(x.clone()).sum().backward()
        state, gradients = copy.deepcopy(model.state_dict()), [each.grad.clone() for each in model.parameters()]
        numbers, given_x = (torch.get_rng_state().tolist(), random.getstate(), str(np.random.get_state())), x.clone()
        tensorscope.record("step.tsrun", model, (x,), loss=torch.sum)
        self.assertEqual((torch.get_rng_state().tolist(), random.getstate(), str(np.random.get_state())), numbers)
        torch.testing.assert_close((model.state_dict(), x), (state, given_x), rtol=0, atol=0)
        torch.testing.assert_close([each.grad for each in model.parameters()], gradients, rtol=0, atol=0)
        self.assertEqual((model.calls, model.training), (1, True))
        close(output_of("step.tsrun"), model(x))

    def test_says_that_a_branch_on_values_took_one_path(self):
        def function(x):
            return x.exp() if x.sum() > 0 else x.sin()

        place = f"test_capture.py:{function.__code__.co_firstlineno + 1}"
        with self.assertWarnsRegex(UserWarning, place):
            tensorscope.record("step.tsrun", function, -torch.ones(2))
        close(output_of("step.tsrun"), (-torch.ones(2)).sin())
        self.assertIn(place, remarks_of("run", "step.tsrun"))
        tensorscope.record("step.tsrun", lambda x: x.exp() if x.dim() > 0 else x, -torch.ones(2))
        self.assertNotIn("path", remarks_of("run", "step.tsrun"))

    def test_a_missing_operator_is_decomposed_or_named(self):
        self.expect_as_in_pytorch(Function(lambda x: torch.kron(x, x).deg2rad()), torch.rand(2, 2))
        tensorscope.record("step.tsrun", torch.lgamma, torch.rand(2))
        self.assertIn("lgamma", refusal("run", "step.tsrun"))

    def test_a_failed_recording_keeps_the_old_file(self):
        Path("step.tsrun").write_text("old")
        with self.assertRaises(RuntimeError):
            tensorscope.record("step.tsrun", nn.Linear(2, 2), torch.rand(3))
        self.assertEqual([(each.name, each.read_text()) for each in Path().iterdir()], [("step.tsrun", "old")])

    def test_diff_names_the_layer_of_a_bad_conversion(self):
        model, x = nn.Sequential(nn.Linear(4, 4), nn.LeakyReLU(0.2), nn.Linear(4, 2)), torch.randn(3, 4)
        torch.onnx.export(model, (x,), "good.onnx", dynamo=False)
        self.assertEqual(tensorscope.diff(model, "good.onnx", (x,)).outcome, "same")
        torch.onnx.export(nn.Sequential(model[0], nn.LeakyReLU(), model[2]), (x,), "bad.onnx", dynamo=False)
        verdict = tensorscope.diff(model, "bad.onnx", (x,))
        self.assertEqual((verdict.outcome, verdict.suspects), ("differs", ["/1/LeakyRelu"]))
        self.assertIn("alpha", verdict.explanation)

    def test_show_returns_while_the_window_is_open(self):
        window = Path("bin/tensorscope").absolute()
        window.parent.mkdir()
        window.write_text(
            '#!/bin/sh\ncp "$1" part.tsrun; echo "$1" >path; mv part.tsrun shown.tsrun; read -r _ <closing\n'
        )
        window.chmod(0o700)
        os.mkfifo("closing")
        os.environ |= {"PATH": f"{window.parent}:{os.environ['PATH']}", "DISPLAY": ":0"}
        tensorscope.show(torch.exp, torch.zeros(1))
        wait_for(Path("shown.tsrun").exists)
        close(output_of("shown.tsrun"), torch.ones(1))
        Path("closing").write_text("\n")
        wait_for(lambda: not Path(Path("path").read_text().strip()).parent.exists())

    def test_a_python_file_opens_as_what_it_shows(self):
        Path("model.py").write_text("import tensorscope, torch\ntensorscope.show(torch.exp, torch.zeros(2))\n")
        Path("faulty.py").write_text("import torch\n\ntorch.ones(2) + torch.ones(3)\n")
        del os.environ["PYTHONPATH"]
        close(output_of("model.py"), torch.ones(2))
        self.assertRegex(refusal("run", "faulty.py"), "faulty.py: line 3: RuntimeError: The size of tensor")

    def test_importing_does_not_load_pytorch(self):
        program = "import sys, tensorscope; sys.exit('torch' in sys.modules)"
        self.assertEqual(subprocess.run([sys.executable, "-c", program]).returncode, 0)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
