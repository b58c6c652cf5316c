"""The aten vocabulary against PyTorch: values and gradients, on every backend."""

from fnmatch import fnmatchcase

import torch

from tests.python import comparing, programs, samples
from tests.python.networks import Function, save
from tests.python.support import InScratchFolder, backends, call, given, saved_by

# Refused by name.
MAY_BE_REFUSED = ("norm.nuc *", "linalg.*norm*", "native_group_norm *", "nn.functional.batch_norm [34]")
# PyTorch leaves the order of equal elements open.
WITH_OPEN_TIES = ("topk *", "kthvalue *")
# A capture has none of these for a plain call; the tests of files and of captures have them.
OF_CONTROL = (
    "_assert_async _assert_scalar _local_scalar_dense autograd_function cond item lift_fresh lift_fresh_copy "
    "recorded_draw sym_numel sym_size while_loop"
)


def own_samples():
    for name, function in (programs.SEMANTICS | programs.INNER).items():
        sample = samples.Sample(name, function, ((torch.randn(4, 6, requires_grad=True),), {}))
        sample.answer()
        yield sample


def matches(name, globs):
    return any(fnmatchcase(name, glob) for glob in globs)


class Operators(InScratchFolder):
    def check(self, drawn, least, may_be_refused=MAY_BE_REFUSED):
        """Gives the operators that ran."""
        known, ran = (
            [each for each in drawn if all(map(comparing.is_in_vocabulary, comparing.operators_of(each)))],
            set(),
        )
        self.assertGreaterEqual(len(known), least)
        excused = [f"refused {name}" for name in may_be_refused]
        faults = comparing.faults_in(known, backends(), ran)
        self.assertEqual("\n".join(fault for fault in faults if not matches(fault.partition(":")[0], excused)), "")
        return ran

    def test_every_operator_agrees(self):
        ran = self.check([*samples.drawn(torch.float32, 3), *own_samples()], 1200)
        whole = [each for each in samples.drawn(torch.int64, 1) if not matches(each.name, WITH_OPEN_TIES)]
        ran |= self.check(whole, 300, ("*conv*", "*pool*", "*loss*", "*response_norm*"))
        listed = {each["name"] for each in call("operators")["operators"] if each["vocabulary"] == "aten"}
        self.assertEqual(listed - ran - {*programs.DRAWS, *OF_CONTROL.split()}, set())

    def test_kinks_and_ties_have_pytorchs_gradients(self):
        drawn = [
            each for each in samples.drawn(torch.float32, 2, rounds=True) if not matches(each.name, WITH_OPEN_TIES)
        ]
        self.check([each for each in drawn if all(x.isfinite().all() for x in each.answers.values())], 700)

    def test_draws_have_pytorchs_distributions(self):
        x, network = torch.ones(programs.COUNT), Function(lambda x: [draw(x) for draw in programs.DRAWS.values()])
        file = save(network, "exported", x)
        for backend in backends():
            outputs = saved_by("run", file, *given(x=x), "--backend", backend)[0].values()
            for name, got, wanted in zip(programs.DRAWS, outputs, network(x), strict=True):
                self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape), name)
                moments = [torch.stack(torch.std_mean(each.double())) for each in (got, wanted)]
                self.assertLess((moments[0] - moments[1]).abs().max(), 0.1 * moments[1][0], name)
