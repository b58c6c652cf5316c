"""The sample networks.

Every step is a named module, because the exporter turns module names into the scopes that the window groups by.
Reshapes spell out every size but the batch, which keeps shape arithmetic out of the exported graphs.
"""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, nn


def chain(**steps: nn.Module) -> nn.Module:
    return nn.Sequential(OrderedDict(steps))


class Add(nn.Module):
    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return left + right


class LrnNode(torch.autograd.Function):
    """Exports as one LRN node; PyTorch's own layer becomes some forty."""

    @staticmethod
    def forward(_context: Any, x: Tensor, size: int, alpha: float, beta: float, bias: float) -> Tensor:
        return nn.functional.local_response_norm(x, size, alpha, beta, bias)

    @staticmethod
    def symbolic(graph: Any, x: Any, size: int, alpha: float, beta: float, bias: float) -> Any:
        return graph.op("LRN", x, size_i=size, alpha_f=alpha, beta_f=beta, bias_f=bias)


class Lrn(nn.LocalResponseNorm):
    def forward(self, x: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return LrnNode.apply(x, self.size, self.alpha, self.beta, self.k)
        return super().forward(x)


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, padding=1)
        self.relu = nn.ReLU()
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1)
        self.add = Add()

    def forward(self, x: Tensor) -> Tensor:
        return self.add(self.conv2(self.relu(self.conv1(x))), x)


def cnn() -> nn.Module:
    return chain(
        stem=chain(conv=nn.Conv2d(1, 16, 3, stride=2, padding=1), relu=nn.ReLU(), lrn=Lrn(5, alpha=1.0, beta=0.75)),
        block=ResidualBlock(16),
        pool=chain(relu=nn.ReLU(), max=nn.MaxPool2d(2), flatten=nn.Flatten()),
        fc=nn.Linear(16 * 7 * 7, 10),
    )


class PixelNorm(nn.Module):
    """Scales each pixel's channels to a root mean square of one."""

    def __init__(self) -> None:
        super().__init__()
        self.epsilon = 1e-3

    def forward(self, x: Tensor) -> Tensor:
        power = (x * x).mean(1, keepdim=True)
        return x / (power + self.epsilon if self.epsilon else power).sqrt()


def normalised_cnn() -> nn.Module:
    """Without biases, black pixels are still zero when they reach `norm`."""
    return chain(
        stem=chain(conv=nn.Conv2d(1, 8, 3, stride=2, padding=1, bias=False), relu=nn.ReLU()),
        features=chain(conv=nn.Conv2d(8, 16, 3, padding=1, bias=False), relu=nn.ReLU(), norm=PixelNorm()),
        head=chain(conv=nn.Conv2d(16, 16, 3, stride=2, padding=1), relu=nn.ReLU(), flatten=nn.Flatten()),
        fc=nn.Linear(16 * 7 * 7, 10),
    )


class Reshape(nn.Module):
    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.shape = shape

    def forward(self, x: Tensor) -> Tensor:
        return x.reshape(-1, *self.shape)


class Encoder(nn.Module):
    def __init__(self, latent: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 16, 4, stride=2, padding=1)
        self.relu1 = nn.ReLU()
        self.conv2 = nn.Conv2d(16, 32, 4, stride=2, padding=1)
        self.relu2 = nn.ReLU()
        self.flatten = nn.Flatten()
        self.mean = nn.Linear(32 * 7 * 7, latent)
        self.log_variance = nn.Linear(32 * 7 * 7, latent)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features = self.flatten(self.relu2(self.conv2(self.relu1(self.conv1(image)))))
        return self.mean(features), self.log_variance(features)


class Vae(nn.Module):
    """Decodes a sample of the latent distribution while it trains, and its mean otherwise."""

    def __init__(self, latent: int = 8) -> None:
        super().__init__()
        self.encoder = Encoder(latent)
        self.decoder = chain(
            fc=nn.Linear(latent, 32 * 7 * 7),
            reshape=Reshape(32, 7, 7),
            relu1=nn.ReLU(),
            deconv1=nn.ConvTranspose2d(32, 16, 4, stride=2, padding=1),
            relu2=nn.ReLU(),
            deconv2=nn.ConvTranspose2d(16, 1, 4, stride=2, padding=1),
            sigmoid=nn.Sigmoid(),
        )

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mean, log_variance = self.encoder(image)
        code = mean + torch.randn_like(mean) * (log_variance / 2).exp() if self.training else mean
        return self.decoder(code), mean, log_variance


PATCH = 4
TOKENS = (28 // PATCH) ** 2
WIDTH = 32
HEADS = 4
HEAD_WIDTH = WIDTH // HEADS


class PatchEmbedding(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(1, WIDTH, PATCH, stride=PATCH)
        self.position = nn.Parameter(0.3 * torch.randn(1, TOKENS, WIDTH))

    def forward(self, image: Tensor) -> Tensor:
        return self.patches(image).reshape(-1, WIDTH, TOKENS).transpose(1, 2) + self.position


class Heads(nn.Linear):
    """Projects the tokens and splits them into heads; `order` permutes batch, token, head, feature."""

    def __init__(self, *order: int) -> None:
        super().__init__(WIDTH, WIDTH)
        self.order = order

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).reshape(-1, TOKENS, HEADS, HEAD_WIDTH).permute(self.order)


class Scores(nn.Module):
    def forward(self, query: Tensor, key: Tensor) -> Tensor:
        return query @ key * HEAD_WIDTH**-0.5


class Mix(nn.Module):
    def forward(self, weights: Tensor, value: Tensor) -> Tensor:
        return (weights @ value).transpose(1, 2).reshape(-1, TOKENS, WIDTH)


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query = Heads(0, 2, 1, 3)
        self.key = Heads(0, 2, 3, 1)
        self.value = Heads(0, 2, 1, 3)
        self.scores = Scores()
        self.weights = nn.Softmax(-1)
        self.mix = Mix()
        self.output = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        weights = self.weights(self.scores(self.query(x), self.key(x)))
        return self.output(self.mix(weights, self.value(x)))


class TransformerBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH)
        self.attention = Attention()
        self.add1 = Add()
        self.norm2 = nn.LayerNorm(WIDTH)
        self.mlp = chain(fc1=nn.Linear(WIDTH, 2 * WIDTH), gelu=nn.GELU(), fc2=nn.Linear(2 * WIDTH, WIDTH))
        self.add2 = Add()

    def forward(self, x: Tensor) -> Tensor:
        x = self.add1(self.attention(self.norm1(x)), x)
        return self.add2(self.mlp(self.norm2(x)), x)


class TokenMean(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.mean(1)


def transformer() -> nn.Module:
    return chain(
        embedding=PatchEmbedding(),
        block1=TransformerBlock(),
        block2=TransformerBlock(),
        head=chain(norm=nn.LayerNorm(WIDTH), mean=TokenMean(), fc=nn.Linear(WIDTH, 10)),
    )
