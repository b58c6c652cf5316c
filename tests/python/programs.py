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
    "literal": lambda x: x * torch.tensor([2.0]),
    "weight norm": lambda x: torch._weight_norm(x, x[:, :1], 0),
}

classes = torch.tensor([0, 5, 2, 2])
# PyTorch's functions call these only further down, but a file whose operators were decomposed has them.
INNER = {
    "packed": packed,
    "unpooled": lambda x: (unpooled(x, 2), unpooled(x, 3)),
    "diagonal": lambda x: x.diagonal(),
    "masked": lambda x: x.masked_select(x > 0),
    "pooled": lambda x: functional.max_pool3d(volume(x), 2, return_indices=True),
    "distances": lambda x: (aten._cdist_forward(x, x[:2] * 2, 3.0, None), aten.frobenius_norm(x, [1]), aten.norm(x, 3)),
    "bags": lambda x: aten._embedding_bag(x, torch.tensor([0, 3, 3]), torch.tensor([0, 1]))[0],
    "put": lambda x: aten._index_put_impl_(x * 1, [torch.tensor([1, 1])], x[:2], True),
    "softmax": lambda x: (aten._softmax(x, 1, False), aten._log_softmax(x, 0, False)),
    "copies": lambda x: (aten._to_copy(x, dtype=torch.float64), aten._unsafe_view(x * 1, [24]), x.t().contiguous()),
    "types": lambda x: (classes.type_as(x), x.double().type_as(x)),
    "antialiased": lambda x: [
        functional.interpolate(picture(x), (3, 2), mode=m, antialias=True) for m in ("bilinear", "bicubic")
    ],
    "antialiased inside": lambda x: [
        f(picture(x), [3, 2], False) for f in (aten._upsample_bilinear2d_aa, aten._upsample_bicubic2d_aa)
    ],
    "nearest": lambda x: (
        aten._upsample_nearest_exact1d(x[None], [4]),
        aten._upsample_nearest_exact2d(picture(x), [3, 9]),
    ),
    "grid": lambda x: aten.affine_grid_generator(x.view(4, 2, 3), [4, 1, 2, 3], False),
    "sampled": lambda x: aten.grid_sampler_3d(volume(x), x.view(1, 2, 2, 2, 3) / 2, 0, 0, False),
    "fold": lambda x: functional.fold(x[None], (3, 4), 2),
    "convolution": lambda x: aten.convolution(
        picture(x), x[0].view(1, 1, 2, 3), None, [2, 1], [1, 0], [1, 1], True, [1, 0], 1
    ),
    "renormed": lambda x: aten.embedding_renorm_(x.detach() * 1, torch.tensor([0, 2]), 1.0, 2.0),
    "likelihood": lambda x: (aten.nll_loss(x, classes), aten.nll_loss2d(x.view(4, 6, 1, 1), classes.view(4, 1, 1))),
    "reflected": lambda x: (
        aten.reflection_pad1d(x, [2, 1]),
        aten.reflection_pad2d(picture(x), [1, 2, 3, 0]),
        aten.reflection_pad3d(volume(x), [1] * 6),
    ),
    "replicated": lambda x: (
        aten.replication_pad1d(x, [2, 1]),
        aten.replication_pad2d(picture(x), [1, 2, 3, 0]),
        aten.replication_pad3d(volume(x), [2] * 6),
    ),
    "empty": lambda x: [
        y.copy_(x) for y in (torch.empty_like(x), x.new_empty(4, 6), torch.empty_strided((4, 6), (1, 4)))
    ],
    "resting": lambda x: [
        f(x[None], 0.5, False) for f in (aten.alpha_dropout, aten.feature_dropout, aten.feature_alpha_dropout)
    ],
    "leaking": lambda x: (functional.rrelu(x), aten.native_dropout(x, 0.5, False)[0]),
}

COUNT = 4000
# Each draws so many numbers, whose mean and deviation are compared with those of PyTorch's.
DRAWS = {
    "rand": lambda x: torch.rand(COUNT),
    "rand_like": torch.rand_like,
    "randn": lambda x: torch.randn(COUNT),
    "randn_like": torch.randn_like,
    "randint": lambda x: torch.randint(3, 9, (COUNT,)),
    "randint_like": lambda x: torch.randint_like(x, 5),
    "randperm": lambda x: torch.randperm(COUNT),
    "uniform": lambda x: x.clone().uniform_(-3, 1),
    "normal": lambda x: torch.normal(x, 2.0),
    "bernoulli": lambda x: torch.bernoulli(x * 0.2),
    "exponential": lambda x: x.clone().exponential_(4),
    "multinomial": lambda x: torch.multinomial(x[:3].cumsum(0), COUNT, replacement=True),
    "dropout": lambda x: functional.dropout(x, 0.3),
    "alpha_dropout": lambda x: functional.alpha_dropout(x, 0.3, training=True),
    "rrelu": lambda x: functional.rrelu(-x, training=True),
}
