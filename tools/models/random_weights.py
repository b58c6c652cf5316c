"""Random weights for PyTorch networks."""

import torch
from torch import nn


def randomise(network: nn.Module) -> None:
    """Gives random weights that exercise every layer.

    Default initialisations zero the biases and some residual branches, which would hide a wrong kernel, and leave
    batch normalisation uncalibrated, so that activations vanish or explode with depth.
    """
    with torch.no_grad():
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d | nn.LayerNorm):
                module.weight.uniform_(0.5, 1.0)
                module.bias.normal_(0.0, 0.2)
            elif isinstance(module, nn.Linear | nn.Conv2d):
                module.weight.normal_(0.0, module.weight[0].numel() ** -0.5)
                if module.bias is not None:
                    module.bias.normal_(0.0, 0.1)
        network.eval()
        batch_norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
        for module in batch_norms:
            module.momentum = 1.0
            module.train()
        if batch_norms:
            network(torch.cat([torch.randn(2, 3, 224, 224), torch.rand(2, 3, 224, 224)]))
        network.eval()
