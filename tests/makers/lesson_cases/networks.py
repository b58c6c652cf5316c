"""The lessons on training and on the image samples."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from tests.makers.lesson_cases.case import Cases, Results, backward, case, leaf
from tests.makers.lesson_cases.sample_llama import SAMPLES
from tools.samples import networks


def random_start(cli: str, hidden: int) -> dict[str, Tensor]:
    """The points and the first weights that a script draws. They are the lesson's inputs, and none of its results."""
    script = f"""const points = randn([160, 2]);
        const first = new Linear(2, {hidden}), second = new Linear({hidden}, 2);
        save("start.npz", {{points, w1: first.weight, b1: first.bias, w2: second.weight, b2: second.bias}});"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "start.js").write_text(script)
        subprocess.run([cli, "script", Path(folder, "start.js"), "--backend", "cpu"], check=True)
        return {name: torch.tensor(array) for name, array in np.load(Path(folder, "start.npz")).items()}


def training(cli: str) -> Cases:
    def run(hidden: int = 8, bend: type[nn.Module] = nn.Tanh, last: int = 100) -> Results:
        start = random_start(cli, hidden)
        net = nn.Sequential(nn.Linear(2, hidden), bend(), nn.Linear(hidden, 2))
        for weight, name in zip(net.parameters(), ["w1", "b1", "w2", "b2"], strict=True):
            weight.data = start[name]
        points = start["points"]
        labels = (points.norm(dim=1) > 1.2).long()
        adam = torch.optim.Adam(net.parameters(), lr=0.05)
        for _ in range(last + 1):
            adam.zero_grad()
            scores = net(points[:80])
            t = backward(functional.cross_entropy(scores, labels[:80]), scores=scores)
            adam.step()
        angles = torch.linspace(0, 2 * torch.pi, 360)
        around = net(3 * torch.stack([angles.cos(), angles.sin()], 1)).argmax(1)
        t.closes = bool(around.all() and net(torch.zeros(2)).argmax() == 0)
        t.right = (net(points[80:]).argmax(1) == labels[80:]).float().mean()
        t.values = {"L": t.loss, "testLoss()": functional.cross_entropy(net(points[80:]), labels[80:])}
        t.count = sum(weight.numel() for weight in net.parameters())
        return t

    t, three, straight = run(), run(3), run(16, nn.Identity)
    assert t.closes and t.right > 0.9
    yield case("whether it has found the ring", answers=[t.count, t.scores.grad.sum()], values=t.values)
    undrawn = {"noGrad(() => draw(step));": ""}
    before, least, after = [run(last=last).values for last in (38, 45, 52)]
    assert least["testLoss()"] < min(each["testLoss()"] for each in (before, after, t.values)) and t.loss < least["L"]
    yield case("After about step 45 the test loss rises", {"<= 100": "<= 45", **undrawn}, values=least)
    assert three.closes and not run(2).closes
    yield case("How few hidden units can close the ring?", {"value: 8": "value: 3", **undrawn}, values=three.values)
    assert not straight.closes and straight.right < 0.7
    yield case("no number is enough", {"value: 8": "value: 16", " new Tanh(),": "", **undrawn}, values=straight.values)


def sample(name: str, network: nn.Module) -> tuple[nn.Module, Tensor, Tensor]:
    weights = onnx.load(SAMPLES / name).graph.initializer
    network.load_state_dict({each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in weights})
    images = torch.tensor(np.load(SAMPLES / "fashion-images.npy")) / 255
    return network.eval(), images, torch.tensor(np.load(SAMPLES / "fashion-labels.npy")).long()


def latent_space() -> Cases:
    vae, images, labels = sample("fashion-vae.onnx", networks.Vae())
    codes = vae.encoder(images)[0]

    def run(share: float) -> Results:
        a, b, sigma = leaf(codes[0]), leaf(codes[1]), leaf(0)
        z = a * (1 - share) + b * share + sigma * torch.tensor([-2, 0, 0, 0, 0, 0, 0, 0])
        drawn = vae.decoder(z[None])
        return backward(drawn.sum(), a=a, b=b, sigma=sigma, drawn=drawn)

    t, near = run(0.25), run(0.3)
    assert labels[:2].tolist() == [9, 2] and codes.shape[1] == 8 and images[0].numel() == 784
    yield case(
        "from a boot's code, a, to a pullover's", answers=[t.b.grad[0], t.sigma.grad], values={"grad(a)": t.a.grad}
    )
    assert (near.drawn - t.drawn).abs().mean() < (run(1).drawn - t.drawn).abs().mean() / 8
    yield case("nearby codes give similar pictures", {"value: 0.25": "value: 0.3"}, values={"drawn": near.drawn})


def nearest_neighbours() -> Cases:
    cnn, images, labels = sample("fashion-cnn.onnx", networks.cnn())
    embeddings = functional.normalize(cnn[:-1](images)).detach()
    known, query = embeddings[:250], leaf(embeddings[271])
    cosines = known @ query
    values, indices = cosines.topk(5)
    backward(values.mean(), cosines=cosines)
    votes = functional.one_hot(labels[(embeddings[250:] @ known.T).topk(5).indices], 10).sum(1).argmax(1)
    missed = labels[250:][votes != labels[250:]].bincount(minlength=10)
    assert missed[[6, 4, 2]].sum() > missed.sum() / 2 and missed[[6, 4, 2]].all(), missed
    all_votes = """oneHot(labels.gather(embed(images.slice("250:")).matmul(known.transpose()).topk(k).indices), 10)"""
    yield case(
        "Shirts, coats and pullovers (6, 4 and 2) are the hard ones",
        answers=[
            votes[21],
            (known[indices[0]] - query).square().sum(),
            cosines.grad[torch.stack([indices[0], cosines.argmin()])],
        ],
        values={
            all_votes + ".sum(1).argmax(1)": votes,
            "2 - 2 * values.get(0)": (known[indices[0]] - query).square().sum(),
        },
    )
