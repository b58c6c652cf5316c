"""Training of PyTorch's files, and saving them back, against PyTorch itself."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.nn import functional

from tests.python.networks import Cnn, Dropping, load, save
from tests.python.support import InScratchFolder, call, close, given, output_of, refusal, saved_by

TRAINING = ["--loss", "cross-entropy", "--optimizer", "sgd", "--lr", 0.02, "--momentum", 0.9, "--batch", 16]


class Training(InScratchFolder):
    def train_both(self, network, file, out):
        """Twenty steps here and there; gives an example."""
        x, target = torch.rand(72, 1, 12, 12), torch.randint(3, (72,))
        np.savez("data.npz", picture=x, target=target)
        before = file.read_bytes()
        report = call("train", file, "--data", "data.npz", *TRAINING, "--steps", 20, "--no-shuffle", "--out", out)
        self.assertEqual(file.read_bytes(), before)
        self.assertIsNone(report["fixed_batch"])
        optimiser, losses = torch.optim.SGD(network.train().parameters(), 0.02, 0.9), []
        for batch, wanted in list(zip(x.split(16), target.split(16), strict=True)) * 4:
            optimiser.zero_grad()
            losses.append(functional.cross_entropy(network(batch), wanted))
            losses[-1].backward()
            optimiser.step()
        close(report["losses"], torch.stack(losses), 1e-3)
        network.eval()
        return x[:1]

    def test_a_tuned_file_loads_in_pytorch(self):
        for form in ("traced", "scripted", "exported"):
            with self.subTest(form):
                network = Cnn()
                file = save(network, form, torch.rand(1, 1, 12, 12))
                out = file.with_stem(f"trained-{form}")
                x = self.train_both(network, file, out)
                saved = load(out)
                close(output_of(out, *given(picture=x)), saved(x))
                for name, tensor in network.state_dict().items():
                    if tensor.is_floating_point():
                        close(saved.state_dict()[name], tensor, 1e-3)

    def test_a_tuned_onnx_file_runs_in_onnx_runtime(self):
        for form in ("onnx", "exported"):
            with self.subTest(form):
                network, x, out = Cnn(), torch.rand(1, 1, 12, 12), f"trained-{form}.onnx"
                # A plain ONNX file does not say which of its arrays are learnt.
                network.centre, network.scale = torch.tensor(0.5), nn.Parameter(torch.tensor(1.0), requires_grad=False)
                options = {"dynamo": False, "do_constant_folding": False, "input_names": ["picture"]}
                torch.onnx.export(network.eval(), (x,), "cnn.onnx", **options)
                x = self.train_both(network, Path("cnn.onnx") if form == "onnx" else save(network, form, x), out)
                onnx.checker.check_model(out, full_check=True)
                theirs = onnxruntime.InferenceSession(out).run(None, {"picture": x.numpy()})[0]
                close(output_of(out, *given(picture=x)), theirs)
                close(theirs, network(x), 1e-3)

    def test_frozen_weights_and_the_padding_row_do_not_learn(self):
        network = nn.Sequential(nn.Embedding(5, 3, padding_idx=0), nn.Flatten(), nn.Linear(6, 4), nn.Linear(4, 2))
        network[2].requires_grad_(False)
        tokens = torch.tensor([[0, 1], [2, 0]])
        np.savez("data.npz", input=tokens, target=torch.tensor([0, 1]))
        for form in ("exported", "traced"):
            with self.subTest(form):
                file = save(network, form, tokens)
                call("train", file, "--data", "data.npz", "--steps", 3, "--out", file.with_stem("tuned"), "--overwrite")
                after = load(file.with_stem("tuned")).state_dict()
                changed = {name for name, tensor in network.state_dict().items() if not tensor.equal(after[name])}
                self.assertEqual(changed, {"0.weight", "3.weight", "3.bias"})
                close(after["0.weight"][0], torch.zeros(3), 0)

    def test_inner_dropout_scatters_the_losses_as_in_pytorch(self):
        for form, place in (("scripted", "attention"), ("traced", "lstm"), ("exported", "lstm")):
            with self.subTest(form):
                network, x, target = Dropping(place == "attention"), torch.randn(1, 5, 4), torch.tensor([1])
                np.savez("data.npz", x=x, target=target)
                file = save(network, form, x)
                training = ["--data", "data.npz", "--lr", 0, "--steps", 400, "--out", file.with_stem(f"out-{form}")]
                losses = call("train", file, *training)["losses"]
                wanted = torch.stack([functional.cross_entropy(network.train()(x), target) for _ in range(400)])
                self.assertTrue(0.7 < np.std(losses) / wanted.detach().std() < 1.4, (np.std(losses), wanted.std()))
                close(output_of(file, *given(x=x)), network.eval()(x))

    def test_refuses_train_mode_where_the_capture_lacks_its_draws(self):
        x = torch.rand(2, 4)
        np.savez("data.npz", input=x, target=torch.tensor([0, 1]))
        file = save(nn.Sequential(Skipping(), nn.Linear(4, 2)), "scripted", x)
        training = ["train", file, "--data", "data.npz", "--steps", 1, "--out", "out.pt"]
        self.assertIn("stochastic depth", refusal(*training))
        call(*training, "--mode", "eval")

    def test_batches_that_take_another_branch_are_refused(self):
        def training(network, examples, batch):
            program = torch.export.export(network, (x[:6],), dynamic_shapes=({0: torch.export.Dim.AUTO},))
            torch.export.save(program, "m.pt2")
            np.savez("data.npz", x=x[:examples], target=target[:examples])
            steps = ["--batch", batch, "--steps", 1, "--no-shuffle"]
            return ["train", "m.pt2", "--data", "data.npz", *steps, "--out", "out.pt2"]

        x, target = torch.rand(24, 4), torch.randint(2, (24,))
        for is_usual, cause in ((lambda size: size % 2 == 0, "% 2"), (lambda size: 3 < size < 9, "at least 4")):
            with self.subTest(cause):
                network = Branching(is_usual)
                wanted = functional.cross_entropy(network(x[:8]), target[:8])
                close(call(*training(network, 20, 8))["losses"], wanted[None])
                self.assertIn(cause, refusal(*training(network, 24, 3)))
                self.assertIn("its last batch, of 3", refusal(*training(network, 19, 8)))

    def test_class_names_are_saved(self):
        x = torch.rand(1, 1, 12, 12)
        np.savez("data.npz", picture=x, target=torch.tensor([0]))
        Path("names.txt").write_text("hen\nowl\nemu\n")
        for form in ("traced", "exported"):
            with self.subTest(form):
                file = save(Cnn(), form, x)
                out = file.with_stem("named")
                call("train", file, "--data", "data.npz", "--labels", "names.txt", "--steps", 1, "--out", out)
                top = saved_by("run", out, *given(picture=x))[1]["top"]
                self.assertEqual({each["label"] for each in top}, {"hen", "owl", "emu"})
                load(out)


class Branching(nn.Module):
    def __init__(self, is_usual):
        super().__init__()
        self.linear, self.is_usual = nn.Linear(4, 2), is_usual

    def forward(self, x):
        return self.linear(x * 2 if self.is_usual(x.size(0)) else x + 1)


class Skipping(nn.Module):
    def forward(self, x):
        return x * torch.rand_like(x).round() if self.training else x
