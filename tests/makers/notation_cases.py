"""Lines and programs that people write from habit. Each defines y."""

IMPORTS = "import math\nimport torch\nimport torch.nn.functional as F\nfrom torch import nn\n"

VARIABLES = {
    "X": [[0.5, -1.2, 2.0], [1.5, 0.3, -0.7]],
    "Y": [[1.1, 0.4, -0.6], [-0.9, 2.2, 0.8]],
    "W": [[0.2, -0.5], [1.3, 0.7], [-0.4, 0.9]],
    "A": [[2.0, -1.0, 0.5], [0.3, 1.4, -2.1], [1.7, 0.6, 0.9]],
    "v": [0.7, -1.3, 2.1],
    "u": [1.2, 0.4, 0.9],
    "b": [0.1, -0.6],
    "s": 1.7,
}
INDICES = {"labels": [2, 0], "order": [2, 0, 1, 0]}

TORCH_LINES = [
    "y = X[:, 0]",
    "y = X[-1, -2]",
    "y = A[1:, :-1]",
    "y = A[::2, 1]",
    "y = v[:, None] * u[None, :]",
    "y = X[..., 1:]",
    "y = X[None, ..., None]",
    "y = X[X > 0]",
    "y = A[order]",
    "y = A[:, [0, 2]]",
    "y = -X.log_softmax(dim=1)[torch.arange(2), labels].mean()",
    "y = X.sum(dim=1, keepdim=True)",
    "y = X.mean(0)",
    "y = torch.sum(X, dim=(0, 1))",
    "y = X - X.mean(axis=1, keepdims=True)",
    "y = X.max()",
    "y = X.max(dim=1).values",
    "y = X.max(1)[0]",
    "y = torch.min(X, 0).indices",
    "top, y = X.max(dim=1)",
    "y = torch.max(X, Y)",
    "y = X.argmax(dim=1)",
    "y = (X.argmax(1) == labels).float().mean()",
    "y = X.std()",
    "y = torch.std(X, dim=0)",
    "y = X.var(dim=1, unbiased=False)",
    "y = (X - X.mean(-1, keepdim=True)) / X.std(-1, keepdim=True, correction=0)",
    "y = X.norm()",
    "y = v.norm(1)",
    "y = X / X.norm(dim=1, keepdim=True)",
    "y = torch.linalg.norm(X, dim=0)",
    "y = torch.logsumexp(X, dim=1)",
    "y = X.cumsum(1)",
    "y = v.topk(2).values",
    "y = torch.sort(X, dim=1, descending=True)[0]",
    "y = X * (X > 0)",
    "y = ((X > 0) & ~(Y >= 1)).sum()",
    "y = torch.where(X > Y, X, 0.1 * Y)",
    "y = torch.where(v < 0, 0.0, v)",
    "y = X.clamp(min=0)",
    "y = torch.clamp(X, -1, 1)",
    "y = A.masked_fill(torch.tril(torch.ones(3, 3)) == 0, float('-inf')).softmax(dim=-1)",
    "y = X @ W + b",
    "y = X.T @ Y",
    "y = X.t().mm(Y)",
    "y = torch.dot(v, u) ** 2",
    "y = torch.outer(v, b)",
    "y = torch.einsum('ij,jk->ik', X, W)",
    'y = torch.einsum("ii", A)',
    "y = F.softmax(X @ Y.transpose(-2, -1) / math.sqrt(X.size(-1)), dim=-1) @ Y",
    "y = X.view(-1, 2)",
    "y = X.reshape(X.shape[1], -1).permute(1, 0).flatten()",
    "y = v.unsqueeze(0).expand(2, -1).squeeze()",
    "y = torch.cat([X, Y], dim=1)",
    "y = torch.stack((v, u))",
    "y = X.gather(1, labels.unsqueeze(1))",
    "y = F.relu(F.linear(X, W.T, b))",
    "y = F.gelu(X) + F.silu(Y) - F.leaky_relu(X, 0.2)",
    "y = 1 / (1 + torch.exp(-s * v))",
    "y = 2 ** v - (1 - u).abs().sqrt()",
    "y = F.mse_loss(X, Y)",
    "y = F.cross_entropy(X, labels)",
    "y = F.nll_loss(F.log_softmax(X, 1), labels, reduction='sum')",
    "y = F.binary_cross_entropy_with_logits(v, torch.tensor([1.0, 0.0, 1.0]))",
    "y = F.layer_norm(X, (3,), v, u)",
    "y = F.one_hot(labels, 3) * X",
    "y = X.detach() * X",
    "y = A[5:].sum() + X.var(0, False)",
    "y = torch.einsum('i,i->', [v, u]) + torch.linalg.vector_norm(X, 1)",
    "y = torch.vstack([v, u]) * torch.hstack([X, Y])[:, 2:5]",
    "y = v.expand_as(X).clamp_min(0) + W.view_as(X) + u.repeat(2, 1)",
    "first, y = X.split(2, dim=1)",
    "y = X[range(2), labels] * (A @ A.T).diagonal()[torch.logical_or(v > 0, u > 1)]",
    "f = lambda z: z * z.sigmoid()\ny = f(X) + f(v)",
    "def scaled(z, by=2):\n    return by * z\ny = scaled(v) + scaled(u, by=s)",
]

# The formulas' refusal has these words.
REFUSED_LINES = {
    "y = X.detach() // 2": "floor(a / b)",
    "y = X.std(axis=0)": "torch.std",
    "y = 2 * v if s > 0 else u": "where(",
    "y = v.median()": "no method median",
    "y = torch.where(v > 0)[0]": "where(condition, a, b)",
    "y = X.clone()\ny[0, 1] = s": "This is Python",
    "y = torch.stack([each * each for each in v])": "This is Python",
}

NUMPY_LINES = [
    "y = np.std(X)",
    "y = np.var(X, axis=0, ddof=1)",
    "y = X.max(axis=1)[0]",
    "y = np.max(X, 1, keepdims=True)",
    "y = np.maximum(0, X)",
    "y = np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)",
    "y = np.dot(X, W)",
    "y = A[::-1, 2:0:-1]",
    "y = v[:, np.newaxis] + b",
    "y = np.concatenate((X, Y), axis=0)",
    "y = np.where(X > 0, 1, -1)",
    "y = np.sort(v)[0]",
    "y = np.cumsum(X)",
    "y = np.clip(X, 0, None)",
    "y = np.linalg.norm(A, 1)",
    "y = (X > 0).astype(float).mean(axis=0)",
    "y = np.eye(3)[labels]",
]


PROGRAMS = {
    "a module": """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 2, 3, padding=1)
        self.head = nn.Sequential(nn.BatchNorm2d(2), nn.ReLU(True), nn.Flatten(), nn.Dropout(), nn.Linear(32, 3))
    def forward(self, x):
        return self.head(self.conv(x))
net = Net()
x = torch.randn(2, 1, 4, 4, requires_grad=True)
y = net(x)
F.cross_entropy(y, torch.tensor([0, 2])).backward()
""",
    "the last step of an optimiser": """
net = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
adam = torch.optim.Adam(net.parameters(), lr=0.1)
data = torch.utils.data.TensorDataset(torch.randn(12, 2), torch.randn(12, 1))
total = 0
for x, target in torch.utils.data.DataLoader(data, batch_size=4, shuffle=True):
    adam.zero_grad()
    y = net(x)
    loss = F.mse_loss(y, target)
    total += loss.detach()
    loss.backward()
    adam.step()
""",
    "updates by hand": """
w = (torch.randn(3) * 0.1).requires_grad_()
c = torch.zeros(1, requires_grad=True)
x = torch.rand(4, 3)
for step in range(3):
    w.grad = c.grad = None
    y = x @ w + c
    ((y - 1) ** 2).mean().backward()
    with torch.no_grad():
        w -= 0.1 * w.grad
    c.data -= 0.1 * c.grad
""",
    "writes through views": """
x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
table = torch.zeros(2, 3)
table[0, 0] = 5
table[1] = x * x
row = table[0]
row += x
y = table.exp().log()
y.backward(torch.arange(6.0).reshape(2, 3))
""",
    "a gradient that is required late": """
x = torch.ones(2)
early = x * 3
x.requires_grad = True
y = early * x.exp()
y.sum().backward()
""",
    "distributions and torch.func": """
mean = torch.zeros(3, requires_grad=True)
slope = torch.func.grad(lambda t: (t**3).sum())(torch.randn(3))
normal = torch.distributions.Normal(mean, 2.0)
y = normal.rsample() * slope
(normal.log_prob(y.detach()) + y).sum().backward()
""",
    "a function with its own backward": """
class Rounded(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.round()
    @staticmethod
    def backward(ctx, upstream):
        gradient = upstream.clone()
        gradient[ctx.saved_tensors[0] < 0] = 0
        return 3 * gradient
x = torch.tensor([1.3, -2.6, 0.8], requires_grad=True)
y = Rounded.apply(x) * x
y.sum().backward()
""",
}
