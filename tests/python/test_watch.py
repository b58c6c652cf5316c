"""watch() round real training loops."""

import copy
import re
from pathlib import Path
from unittest import mock

import torch
from torch import nn
from torch.nn import functional

import tensorscope
from tests.python.support import InScratchFolder, call, close, saved_by


class Net(nn.Module):
    def __init__(self, last=lambda x: x):
        super().__init__()
        self.body, self.head = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.5)), nn.Linear(8, 3)
        self.last = last

    def forward(self, x):
        return self.last(self.head(self.body(x)))


def train(model, steps, spoil=lambda step, x: x, scaler=None, loss_of=functional.cross_entropy, seen=None):
    optimiser = torch.optim.SGD(model.parameters(), 0.05)
    scaler = scaler or torch.amp.GradScaler("cpu", enabled=False)
    for step in range(steps):
        x, target = spoil(step, torch.randn(6, 4)), torch.randint(3, (6,))
        if seen is not None:
            seen.append((copy.deepcopy(model.state_dict()), x, torch.get_rng_state()))
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.float16, enabled=scaler.is_enabled()):
            loss = loss_of(model(x), target)
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()


class Watch(InScratchFolder):
    def caught(self, model, *arguments, **options):
        with self.assertRaises(tensorscope.NonFinite) as raised, tensorscope.watch(model, "nan.tsrun"):
            train(model, *arguments, **options)
        self.assertTrue(all(each.isfinite().all() for each in model.parameters()))
        return str(raised.exception)

    def test_a_healthy_loop_is_not_changed(self):
        model = Net()
        twin, numbers = copy.deepcopy(model), torch.get_rng_state()
        with tensorscope.watch(model, "nan.tsrun"):
            train(model, 10)
        torch.set_rng_state(numbers)
        train(twin, 10)
        torch.testing.assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=0)
        self.assertFalse(Path("nan.tsrun").exists())
        self.assertFalse(model._forward_hooks or model._forward_pre_hooks)

    def test_saves_the_weights_batch_and_masks_of_the_first_bad_step(self):
        model, seen = Net(lambda y: (y + 1.5).log()), []
        call_number = re.search(r"an output of call (\d+)", self.caught(model, 200, seen=seen))[1]
        state, x, numbers = seen[int(call_number) - 1]
        torch.testing.assert_close(
            dict(model.named_parameters()), {name: state[name] for name, _ in model.named_parameters()}
        )
        model.load_state_dict(state)
        torch.set_rng_state(numbers)
        outputs, report = saved_by("run", "nan.tsrun")
        close(outputs["output"], model(x))
        self.assertEqual(report["first_non_finite"], "/log")
        self.assertEqual(report["problems"][0]["source"]["file"], __file__)
        problem = call("grad", "nan.tsrun")["problems"][0]
        self.assertEqual((problem["kind"], problem["layer"]), ("non_finite", "/log"))

    def test_a_gradient_that_is_not_finite_behind_finite_outputs(self):
        self.assertIn("a gradient of call 1", self.caught(Net(lambda y: (y * (y > 0)).sqrt()), 5))
        self.assertIsNone(call("run", "nan.tsrun")["first_non_finite"])
        self.assertEqual(call("grad", "nan.tsrun")["first_non_finite"], "/sqrt")

    def test_a_bad_batch(self):
        self.assertIn("call 4", self.caught(Net(), 9, lambda step, x: x / (step != 3)))

    def test_a_loss_that_is_not_finite(self):
        self.caught(Net(), 3, loss_of=lambda y, _: y.sqrt().sum())
        self.assertIsNotNone(call("grad", "nan.tsrun")["first_non_finite"])

    def test_the_overflows_that_a_scaler_expects_are_no_faults(self):
        model, scaler = Net(), torch.amp.GradScaler("cpu", init_scale=2.0**24)
        with tensorscope.watch(model, "nan.tsrun"):
            train(model, 12, scaler=scaler)
        self.assertLess(scaler.get_scale(), 2.0**20)
        self.caught(Net(lambda y: (y * (y > 0)).sqrt()), 3, scaler=torch.amp.GradScaler("cpu", init_scale=16))


class WatchOneStepLate(Watch):
    """As on a GPU."""

    def setUp(self):
        super().setUp()
        late = mock.patch("tensorscope.watching.is_checked_late", return_value=True)
        late.start()
        self.addCleanup(late.stop)

    def test_a_loop_that_fails_on_the_weights_of_the_bad_step(self):
        def picky(y, target):
            if step_count.pop() == 0:
                raise ValueError("the loss is NaN")
            return functional.cross_entropy(y, target)

        step_count = [0, 1, 2]
        self.assertIn("call 2", self.caught(Net(), 3, lambda step, x: x / (step != 1), loss_of=picky))
