"""Functions of one 4×6 tensor, for what PyTorch's samples of single operators leave out."""

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn

aten = torch.ops.aten


def write_through_views(x):
    y = x * 1
    row, block = y[1], y.t()[2:4]
    row.mul_(x[0])
    block[:, ::2] += 3
    y.view(-1)[5:9].copy_(x[:, 0].exp())
    y.diagonal().zero_()
    return y, row + 0, block * 2


def write_to_a_part(x):
    y = x.sin() + 0
    y.narrow(1, 2, 3).unsqueeze(0).permute(2, 0, 1).clamp_(min=0)
    y[x > 0.5] = 2.0
    y[:, [0, 2]] *= x[:, :2]
    return y


def reshape_copies_what_it_cannot_view(x):
    y = x + 1
    copy, view = y.t().reshape(-1), y.reshape(-1)
    y.add_(x)
    return copy, view


def write_without_gradient(x):
    y = x * 2
    with torch.no_grad():
        scale = y.abs().max()
        y.clamp_(-1, 1)
    y.detach()[0].add_(1)
    return y * scale * x


def under_autocast(x):
    with torch.autocast("cpu", torch.float16):
        y = functional.linear(x.round(), x.detach().sign())
        loss = functional.mse_loss(y, x[:, :4])
    return y.float(), loss


def packed(x):
    lengths = torch.tensor([4, 2])
    return rnn.pad_packed_sequence(rnn.pack_padded_sequence(x.view(4, 2, 3), lengths))[0]


def with_module(make, *rest):
    torch.manual_seed(0)
    module = make().requires_grad_(False)
    return lambda x: module(x.view(2, 2, 6) if isinstance(module, nn.RNNBase) else x, *rest)


def picture(x):
    return x.view(1, 1, 4, 6)


def volume(x):
    return x.view(1, 1, 2, 2, 6)


def unpooled(x, axes):
    pool, unpool = getattr(functional, f"max_pool{axes}d"), getattr(functional, f"max_unpool{axes}d")
    return unpool(*pool(picture(x) if axes == 2 else volume(x), 2, return_indices=True), 2)


SEMANTICS = {
    "detach": lambda x: (x * x.detach()).sum(),
    "straight through": lambda x: (x + (x.round() - x).detach()) ** 2,
    "tie": lambda x: (x.round().max(1).values + (x * 0).max(1).values, (x * 0).amax(1), functional.relu(x * 0)),
    "flat std": lambda x: (x * 0).std(1),
    "masked row": lambda x: functional.scaled_dot_product_attention(x, x, x, torch.ones(4, 4).tril(-1).bool()),
    "padding row": lambda x: functional.embedding(torch.tensor([0, 1, 1, 3]), x, padding_idx=1),
    "batch statistics": lambda x: functional.batch_norm(x, torch.zeros(6), torch.ones(6), training=True),
    "write through views": write_through_views,
    "write to a part": write_to_a_part,
    "reshape": reshape_copies_what_it_cannot_view,
    "write without gradient": write_without_gradient,
    "autocast": under_autocast,
    "top k": lambda x: (*x.topk(2), *x.sort(0, descending=True), x.argsort(1)),
    "gru": with_module(lambda: nn.GRU(6, 3, 2, bidirectional=True)),
    "lstm": with_module(lambda: nn.LSTM(6, 3, 2, batch_first=True, proj_size=2)),
    "rnn": with_module(lambda: nn.RNN(6, 3)),
    "rnn with relu": with_module(lambda: nn.RNN(6, 3, nonlinearity="relu", bias=False)),
    "gru cell": with_module(lambda: nn.GRUCell(6, 3)),
    "lstm cell": with_module(lambda: nn.LSTMCell(6, 3)),
    "rnn cell": with_module(lambda: nn.RNNCell(6, 3)),
    "rnn cell with relu": with_module(lambda: nn.RNNCell(6, 3, nonlinearity="relu")),
    "weight norm": lambda x: torch._weight_norm(x, x[:, :1], 0),
}

FURTHER = {
    "packed": packed,
    "unpooled": lambda x: (unpooled(x, 2), unpooled(x, 3)),
}
