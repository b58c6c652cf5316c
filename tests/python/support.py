"""Calls the command line, which is on the PATH, from a scratch folder."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import torch

torch.set_num_threads(1)


class RefusedError(AssertionError):
    pass


def call(*arguments, given=None, statuses=(0,)):
    done = subprocess.run(["tensorscope-cli", *map(str, arguments), "--json"], input=given, capture_output=True)
    if done.returncode == 2 and 2 not in statuses:
        raise RefusedError(done.stderr.decode())
    assert done.returncode in statuses, (done.returncode, done.stderr.decode())
    return json.loads(done.stdout)


def refusal(*arguments):
    try:
        call(*arguments)
    except RefusedError as error:
        return str(error)
    raise AssertionError(f"{arguments} was not refused")


@functools.cache
def backends():
    return ["cpu", *(["vulkan"] if any(each["kind"] != "cpu" for each in call("devices")["devices"]) else [])]


def saved_by(*arguments):
    """The arrays that a command writes, and its report."""
    report = call(*arguments, "--out", "saved.npz")
    with np.load("saved.npz") as arrays:
        return {name: torch.from_numpy(array) for name, array in arrays.items()}, report


def given(**tensors):
    np.savez("given.npz", **{name: tensor.detach().numpy() for name, tensor in tensors.items()})
    return ["--input", "given.npz"]


def output_of(*arguments):
    return next(iter(saved_by("run", *arguments)[0].values()))


def close(got, wanted, tolerance=1e-4):
    got, wanted = torch.as_tensor(got), torch.as_tensor(wanted).detach()
    torch.testing.assert_close(got, wanted, rtol=0, atol=tolerance, equal_nan=True)


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        homes = mock.patch.dict(os.environ, {f"XDG_{kind}_HOME": folder.name for kind in ("CONFIG", "DATA", "STATE")})
        homes.start()
        self.addCleanup(homes.stop)
        os.environ["XDG_CACHE_HOME"] = self.cache.name
        torch.manual_seed(0)

    @classmethod
    def setUpClass(cls):
        cls.cache = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.cache.cleanup)
