"""Seeded training of the sample networks, and their scores on the test set."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from tools.samples import networks
from tools.samples.fashion_mnist import Split

BATCH = 100


def classifier_loss(network: nn.Module, images: Tensor, classes: Tensor) -> Tensor:
    return nn.functional.cross_entropy(network(images), classes)


def vae_loss(network: nn.Module, images: Tensor, _classes: Tensor) -> Tensor:
    """The negative evidence lower bound, per image."""
    reconstruction, mean, log_variance = network(images)
    mismatch = nn.functional.binary_cross_entropy(reconstruction, images, reduction="sum")
    divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
    return (mismatch + divergence) / len(images)


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], nn.Module]
    loss: Callable[[nn.Module, Tensor, Tensor], Tensor]
    epochs: int
    peak_rate: float


RECIPES = {
    "fashion-cnn": Recipe(networks.cnn, classifier_loss, epochs=5, peak_rate=1e-2),
    "fashion-broken": Recipe(networks.normalised_cnn, classifier_loss, epochs=3, peak_rate=1e-2),
    "fashion-vae": Recipe(networks.Vae, vae_loss, epochs=4, peak_rate=5e-3),
    "fashion-transformer": Recipe(networks.transformer, classifier_loss, epochs=5, peak_rate=1e-2),
}


def train(name: str, data: Split) -> nn.Module:
    recipe = RECIPES[name]
    torch.manual_seed(0)
    network = recipe.build()
    steps = len(data.images) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.peak_rate, steps * recipe.epochs, pct_start=0.15)
    for epoch in range(recipe.epochs):
        total = 0.0
        for batch in torch.randperm(len(data.images)).split(BATCH):
            loss = recipe.loss(network, data.images[batch], data.classes[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"{name}: epoch {epoch + 1} of {recipe.epochs}, loss {total / steps:.4f}", flush=True)
    return network.eval()


def score(network: nn.Module, data: Split) -> str:
    with torch.no_grad():
        outputs = [network(images) for images in data.images.split(BATCH)]
    if isinstance(network, networks.Vae):
        reconstructions = torch.cat([output[0] for output in outputs])
        return f"mean absolute pixel error {(reconstructions - data.images).abs().mean():.4f}"
    return f"accuracy {(torch.cat(outputs).argmax(1) == data.classes).float().mean():.2%}"
