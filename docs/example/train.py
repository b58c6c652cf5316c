"""A training loop that reaches NaN, for the manual's walkthrough."""

import torch
from torch import Tensor, nn

import tensorscope


class Spread(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        size = x.square().mean(1, keepdim=True).sqrt()
        headroom = (25 - x.square()).sqrt()
        return torch.cat([x, headroom / size], 1)


torch.manual_seed(0)
model = nn.Sequential(nn.Linear(8, 16), nn.Dropout(0.1), Spread(), nn.Linear(32, 1))
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
with tensorscope.watch(model, "nan.tsrun"):
    for _ in range(1000):
        batch = torch.randn(32, 8)
        optimiser.zero_grad()
        nn.functional.mse_loss(model(batch), 10 * batch.sum(1, keepdim=True)).backward()
        optimiser.step()
