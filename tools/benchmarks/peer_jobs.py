"""The jobs of `tensorscope-cli bench`, as PyTorch and ONNX Runtime do them.

Each is a context that readies its job, gives it as a function, and clears up. PyTorch's inputs and outputs stay on
its device, where Tensorscope's times include the upload and the read-back.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from tools.command_line import peak_megabytes

Job = Callable[[], object]

RUNTIME_RUNS = """
import sys, numpy
from tools.accuracy import compare_onnxruntime
session = compare_onnxruntime.open_reference(sys.argv[1], int(sys.argv[2]))
for _ in range(3):
    session.run(None, {"x": numpy.load(sys.argv[3])})
"""


def configure_pytorch(threads: int) -> None:
    """True float32, with the quickest of cuDNN's algorithms."""
    torch.set_num_threads(threads)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False


@contextmanager
def eager(network: Callable[[Tensor], Tensor], image: Tensor) -> Iterator[Job]:
    with torch.no_grad():
        yield lambda: network(image)


@contextmanager
def cuda_graph(network: nn.Module, image: Tensor) -> Iterator[Job]:
    recording = torch.cuda.CUDAGraph()
    with torch.no_grad():
        network(image)  # cuDNN cannot choose its algorithms while it is being recorded.
        with torch.cuda.graph(recording):
            network(image)
    yield recording.replay


@contextmanager
def compiled(network: nn.Module, image: Tensor) -> Iterator[Job]:
    quick = torch.compile(network, mode="reduce-overhead")
    with torch.no_grad():
        yield lambda: quick(image)


@contextmanager
def hooked(network: nn.Module, image: Tensor) -> Iterator[Job]:
    """Keeps each leaf module's output with its range, mean, deviation and count of NaNs, and reads those back once."""
    seen: list[tuple[Tensor, Tensor]] = []

    def note(_module: nn.Module, _inputs: object, output: object) -> None:
        if not isinstance(output, Tensor):
            return
        low, high = torch.aminmax(output)
        deviation, mean = torch.std_mean(output)
        # A later module may work in place, hence the copy.
        seen.append((output.clone(), torch.stack((low, high, deviation, mean, torch.isnan(output).sum()))))

    def job() -> Tensor:
        seen.clear()
        network(image)
        return torch.stack([summary for _, summary in seen]).cpu()

    with torch.no_grad(), ExitStack() as hooks:
        for module in network.modules():
            if next(module.children(), None) is None:
                hooks.enter_context(module.register_forward_hook(note))
        yield job


@contextmanager
def with_gradients(network: nn.Module, image: Tensor) -> Iterator[Job]:
    """Every parameter's gradient, for one logit."""

    def job() -> None:
        network.zero_grad()
        network(image).flatten()[0].backward()

    yield job
    network.zero_grad()


@contextmanager
def optimised_runtime(model: Path, image: Tensor, threads: int) -> Iterator[Job]:
    # Only the comparison on the CPU needs ONNX Runtime to be installed.
    from tools.accuracy import compare_onnxruntime

    sessions = [compare_onnxruntime.open_reference(model, threads)]
    feed = {"x": image.numpy()}
    yield lambda: sessions[0].run(None, feed)
    sessions.clear()  # Its idle threads spin.


def runtime_megabytes(model: Path, image: Path, threads: int) -> float:
    """ONNX Runtime's peak resident memory over three runs, less that of Python with NumPy."""
    path = f"import sys; sys.path.insert(0, {str(Path(__file__).resolve().parents[2])!r})"
    whole = peak_megabytes([sys.executable, "-c", path + RUNTIME_RUNS, model, str(threads), image])
    return whole - peak_megabytes([sys.executable, "-c", "import numpy"])
