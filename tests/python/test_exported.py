"""Files of torch.export.save, which are read without Python."""

import os
from collections import OrderedDict

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.export import Dim
from torch.nn import functional
from torch.utils import _pytree as pytree

from tests.python import programs, samples
from tests.python.networks import Attending, Cnn, Function, Tagger, save
from tests.python.support import InScratchFolder, backends, call, close, given, output_of, refusal, saved_by


class Rounding(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.sin()

    @staticmethod
    def backward(ctx, gradient):
        return gradient


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.head = nn.Embedding(5, 3), nn.Linear(3, 5, bias=False)
        self.head.weight = self.embedding.weight
        self.turned = nn.Parameter(torch.randn(5, 5).t())
        self.register_buffer("unsaved", torch.randn(5), persistent=False)

    def forward(self, tokens):
        return self.head(self.embedding(tokens)) @ self.turned + self.unsaved


class Result(OrderedDict):
    """As Hugging Face's outputs, which PyTorch loads only where their class is registered."""


pytree.register_pytree_node(
    Result,
    lambda result: (list(result.values()), list(result)),
    lambda values, keys: Result(zip(keys, values, strict=True)),
    serialized_type_name="elsewhere.Result",
)


def in_runtime(file, **inputs):
    onnx.checker.check_model(file, full_check=True)
    return onnxruntime.InferenceSession(file).run(None, {name: x.numpy() for name, x in inputs.items()})


class Exported(InScratchFolder):
    def setUp(self):
        super().setUp()
        os.environ["TENSORSCOPE_PYTHON"] = "/no/python"

    def expect_agreement(self, function, file, x):
        sample = samples.Sample("", function, ((x.requires_grad_(),), {}))
        sample.answer()
        names = [each["name"] for each in call("info", file)["outputs"]]
        seeds = []
        for index, seed in sample.seeds.items():
            np.save(f"seed{index}.npy", seed)
            seeds += ["--seed", f"{names[index]}=seed{index}.npy"]
        for backend in backends():
            outputs = saved_by("run", file, *given(x=x), "--backend", backend)[0]
            gradients = saved_by("grad", file, *given(x=x), *seeds, "--backend", backend)[0]
            for (kind, index), wanted in sample.answers.items():
                close(
                    outputs[names[index]] if kind == "output" else gradients["x"],
                    wanted,
                    2e-3 * wanted.abs().max() + 1e-5,
                )

    def test_values_and_gradients_are_pytorchs(self):
        for name, function in programs.SEMANTICS.items():
            with self.subTest(name):
                x = torch.randn(4, 6)
                self.expect_agreement(function, save(Function(function), "exported", x), x)

    def test_attention_over_a_long_text_goes_in_bands(self):
        def function(x):
            places = torch.arange(x.shape[2])
            near = (places - places[:, None]).abs() < 300
            attend = functional.scaled_dot_product_attention
            return attend(x, x.flip(2), x, is_causal=True), attend(x, x[:, :2], x[:, 2:], near, enable_gqa=True)

        x = torch.randn(1, 4, 2100, 2)
        self.expect_agreement(function, save(Function(function), "exported", x), x)

    def test_cond_takes_either_branch(self):
        def function(x):
            return torch.cond(x.sum() > 0, lambda y: y.sin() * 2, lambda y: y * y, (x,))

        file = save(Function(function), "exported", torch.rand(3))
        for x in (torch.rand(3), -torch.rand(3)):
            self.expect_agreement(lambda x: x.sin() * 2 if x.sum() > 0 else x * x, file, x)

    def test_symbolic_sizes_follow_the_input(self):
        def function(x):
            rows = x.shape[0]
            kept = x[x > 0]
            return x.reshape(rows * 2, -1)[: rows + 1] / rows**0.5 + torch.arange(rows + 1)[:, None], kept * kept.shape[
                0
            ]

        file = save(Function(function), "exported", torch.randn(4, 6), dynamic_shapes=({0: Dim("rows", min=3, max=9)},))
        for rows in (3, 7):
            self.expect_agreement(function, file, torch.randn(rows, 6))
        self.assertIn("9", refusal("run", file, *given(x=torch.randn(10, 6))))

    def test_sizes_that_take_another_branch_are_refused(self):
        class Branching(nn.Module):
            def forward(self, x, more):
                return x * 2 if x.size(0) % 2 == 0 and x.size(0) > max(2, more["Items"][0].size(0) // 2) else x + 1

        open_sizes = ({0: Dim.AUTO}, {"Items": [{0: Dim.AUTO}]})
        example = (torch.ones(6), {"Items": [torch.ones(7)]})
        torch.export.save(torch.export.export(Branching(), example, dynamic_shapes=open_sizes), "m.pt2")
        close(output_of("m.pt2", *given(x=torch.ones(8), more_items_0=torch.ones(15))), torch.full((8,), 2.0))
        for size, other, cause in ((9, 7, "% 2"), (8, 16, "more_items_0")):
            message = refusal("run", "m.pt2", *given(x=torch.ones(size), more_items_0=torch.ones(other)))
            self.assertIn(cause, message)
            self.assertIn("which these are not", message)

    def test_tied_strided_and_unsaved_tensors(self):
        network, tokens = Tied(), torch.tensor([1, 4, 1])
        file = save(network, "exported", tokens)
        close(output_of(file, *given(tokens=tokens)), network(tokens))
        network(tokens).mean().backward()
        gradients = saved_by("grad", file, *given(tokens=tokens), "--of", call("info", file)["outputs"][0]["name"])[0]
        (tied,) = {"embedding.weight", "head.weight"} & set(gradients)
        close(gradients[tied], network.embedding.weight.grad)

    def test_an_output_class_that_only_its_library_knows(self):
        x = torch.rand(3)
        close(output_of(save(Function(lambda x: Result(logits=x * 2)), "exported", x), *given(x=x)), x * 2)

    def test_the_gradient_stops_at_a_custom_function_and_says_why(self):
        file = save(Function(lambda x: Rounding.apply(x) + x * 2), "exported", torch.rand(1))
        gradients, report = saved_by("grad", file, "--steps")
        close(gradients["x"], torch.tensor([2.0]))
        self.assertIn("custom autograd.Function", str(report["steps"]))

    def test_the_check_holds_still_what_pytorch_takes_for_constants(self):
        call("grad", save(Cnn(), "exported", torch.rand(1, 1, 12, 12)), "--check")
        file = save(
            Function(lambda x: functional.embedding(torch.zeros(2).long(), x, 0) + x * x.detach()),
            "exported",
            torch.rand(1, 3),
        )
        self.assertEqual({each["verdict"] for each in call("grad", file, "--check")["checks"]}, {"agrees"})

    def test_a_missing_operator_is_refused_by_name(self):
        self.assertIn("lgamma", refusal("run", save(Function(torch.lgamma), "exported", torch.rand(3))))

    def test_a_problem_names_its_line(self):
        file = save(TwoRoots(), "exported", torch.rand(3))
        (problem, *_) = call("run", file, *given(x=torch.tensor([1.0, 2, 3])))["problems"]
        self.assertEqual(problem["source"], {"file": __file__, "line": TwoRoots.forward.__code__.co_firstlineno + 2})

    def test_saves_as_onnx_that_onnx_runtime_runs(self):
        tagged = {"tokens": torch.randint(9, (2, 6)), "gain": torch.rand(2, 1)}
        networks = {
            Cnn(0.5): {"picture": torch.rand(2, 1, 12, 12)},
            Attending(): {"x": torch.rand(2, 5, 4)},
            Tagger(): tagged,
        }
        networks |= {Function(each): {"x": torch.randn(4, 6)} for each in programs.SEMANTICS.values()}
        for index, (network, inputs) in enumerate(networks.items()):
            with self.subTest(index):
                call("convert", save(network, "exported", *inputs.values()), "--out", f"{index}.onnx")
                wanted = pytree.tree_leaves(network.eval()(*inputs.values()))
                for got, each in zip(in_runtime(f"{index}.onnx", **inputs), wanted, strict=True):
                    close(got, each)

    def test_an_open_batch_stays_open_in_onnx(self):
        network, x = Cnn().eval(), torch.rand(5, 1, 12, 12)
        call("convert", save(network, "exported", x[:2], dynamic_shapes=({0: Dim("batch")},)), "--out", "open.onnx")
        close(in_runtime("open.onnx", picture=x)[0], network(x))


class TwoRoots(nn.Module):
    def forward(self, x):
        first = x.sqrt()
        second = (x - 2).sqrt()
        return first + second
