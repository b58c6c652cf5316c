"""The aten vocabulary against PyTorch: values and gradients, on every backend."""

from fnmatch import fnmatchcase

import torch

from tests.python import comparing, programs, samples
from tests.python.support import InScratchFolder, backends, call

# Refused by name.
MAY_BE_REFUSED = ("norm.nuc *", "linalg.*norm*", "native_group_norm *", "nn.functional.batch_norm [34]")
# PyTorch leaves the order of equal elements open.
WITH_OPEN_TIES = ("topk *", "kthvalue *")


def own_samples():
    for name, function in (programs.SEMANTICS | programs.FURTHER).items():
        sample = samples.Sample(name, function, ((torch.randn(4, 6, requires_grad=True),), {}))
        sample.answer()
        yield sample


def matches(name, globs):
    return any(fnmatchcase(name, glob) for glob in globs)


class Operators(InScratchFolder):
    def check(self, drawn, least, may_be_refused=MAY_BE_REFUSED):
        """Gives the operators that were checked."""
        operators = [(sample, comparing.operators_of(sample)) for sample in drawn]
        known = [(sample, used) for sample, used in operators if all(map(comparing.is_in_vocabulary, used))]
        self.assertGreaterEqual(len(known), least)
        faults = comparing.faults_in([sample for sample, _ in known], backends())
        self.assertEqual([x for x in faults if not matches(x.partition(":")[0], [f"refused {y}" for y in may_be_refused])], [])
        return {target.split(".")[3].rstrip("_") for _, used in known for target in used}

    def test_every_operator_agrees(self):
        checked = self.check([*samples.drawn(torch.float32, 3), *own_samples()], 1200)
        checked |= self.check([x for x in samples.drawn(torch.int64, 1) if not matches(x.name, WITH_OPEN_TIES)], 300, ["*"])
        listed = {each["name"] for each in call("operators")["operators"] if each["vocabulary"] == "aten"}
        self.assertEqual(sorted(listed - checked), [])

    def test_kinks_and_ties_have_pytorchs_gradients(self):
        drawn = [x for x in samples.drawn(torch.float32, 2, rounds=True) if not matches(x.name, WITH_OPEN_TIES)]
        self.check([x for x in drawn if all(answer.isfinite().all() for answer in x.answers.values())], 700)
