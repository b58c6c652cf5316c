"""The lessons on the rules of gradients. Each function gives a lesson's cases, and asserts what its text claims."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from tests.makers.lesson_cases.case import Cases, Results, backward, case, leaf, letter


def chain_rule() -> Cases:
    def run(weight: float = -1.5, b: float = 0.4) -> Results:
        w = leaf(weight)
        z = w * 0.8 + b
        y = z.tanh()
        return backward((y - 1) ** 2, w=w, z=z, y=y)

    t, moved, flat = run(), run(weight=-1), run(b=3)
    yield case(answers=[t.y.grad, t.z.grad, t.w.grad], values={"1 - y.value ** 2": t.z.grad / t.y.grad, "L": t.loss})
    assert t.w.grad < 0 and moved.loss < t.loss
    yield case("Drag w against its gradient, and L falls", {"w = -1.5": "w = -1"}, values={"L": moved.loss})
    assert abs(flat.z.grad / flat.y.grad) < 0.11
    yield case("Drag b to 3: tanh goes flat", {"b = 0.4": "b = 3"}, values={"grad(z)": flat.z.grad})


def fan_out() -> Cases:
    def run(x: Any, loss: Callable[[Tensor, Tensor], Tensor]) -> Results:
        x = leaf(x)
        a, b = x**2, 3 * x
        return backward(loss(a, b), x=x)

    whole, cancelled = run(2, torch.mul).x.grad, run(1.5, torch.sub).x.grad
    through_a, through_b = run(2, lambda a, b: a * b.detach()).x.grad, run(2, lambda a, b: a.detach() * b).x.grad
    assert whole == through_a + through_b and cancelled == 0
    yield case("whose slope is 9x²", answers=[through_a, whole], values={"9 * x.value ** 2": whole})
    yield case("the two paths cancel", {"a * b": "a - b", "x = 2": "x = 1.5"}, values={"grad(x)": cancelled})
    yield case("cut one path with `detach(a) * b`", {"a * b": "detach(a) * b"}, values={"grad(x)": through_b})


def broadcasting() -> Cases:
    def run(rows: Any, s: Any) -> Results:
        b, s = leaf([1, 0, -2]), leaf(s)
        h = leaf(rows) + b
        return backward((h * s).sum(), b=b, s=s, h=h)

    t, longer = run([[1, 2, 3], [4, 5, 6]], [[2], [3]]), run([[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[2], [3], [4]])
    yield case(
        "it gets that row's sum",
        answers=[t.h.grad[0], t.b.grad, t.s.grad],
        values={"grad(H).sum(0)": t.b.grad, "H.sum(1)": t.s.grad},
    )
    assert torch.equal(longer.b.grad, t.b.grad + 4)
    edits = {"6]]": "6], [7, 8, 9]]", "[3]]": "[3], [4]]"}
    yield case("keeps its shape, and gains a term", edits, values={"grad(b)": longer.b.grad})


def matmul() -> Cases:
    def run(x: Any) -> Results:
        w, x = leaf([[1, 0, 2], [-1, 3, 1]]), leaf(x)
        y = w @ x
        return backward(((y - torch.tensor([3, 4])) ** 2).sum(), w=w, x=x, y=y)

    t, zeroed = run([2, 1, 1]), run([2, 0, 1])
    assert torch.equal(t.w.grad, t.y.grad.outer(t.x)) and torch.equal(t.x.grad, t.w.T @ t.y.grad)
    yield case("the outer product", answers=[t.y.grad, t.w.grad[1], t.x.grad], values={"grad(W)": t.w.grad})
    assert not zeroed.w.grad[:, 1].any()
    yield case("A whole column of W stops learning", {"[2, 1, 1]": "[2, 0, 1]"}, values={"grad(W)": zeroed.w.grad})


def softmax() -> Cases:
    def run(z: Any) -> Results:
        z = leaf(z)
        p = z.softmax(0)
        return backward(-p[1].log(), z=z, p=p)

    t, sure = run([2, 1, 0]), run([9, 1, 0])
    torch.testing.assert_close(t.z.grad, t.p - torch.tensor([0, 1, 0]))
    yield case(
        "adds up to 0", answers=[t.p.grad, t.z.grad, run([12, 11, 10]).loss - t.loss], values={"grad(z).sum()": 0}
    )
    assert sure.p.grad[1] < -1000 and sure.z.grad.abs().max() <= 1
    values = {"grad(p)": sure.p.grad, "grad(z)": sure.z.grad}
    yield case("The gradient of p explodes, but that of z stays within ±1", {"[2, 1": "[9, 1"}, values=values)
    z = leaf([2, 1, 0])
    functional.cross_entropy(z, torch.tensor(1)).backward()
    yield case("`crossentropy(z, 1)`", {"-log(p[1])": "crossentropy(z, 1)"}, values={"grad(z)": z.grad})


def convolution() -> Cases:
    def run(cell: float = 1, pool: Callable[[Tensor, int], Tensor] = functional.max_pool2d) -> Results:
        x = leaf([[0, cell, 0, 0, 2], [0, 1, 4, 0, 0], [1, 2, 3, 1, 0], [0, 0, 1, 5, 1], [2, 0, 0, 1, 0]])
        k = leaf([[-1, 1], [-1, 2]])
        c = functional.conv2d(x[None, None], k[None, None])
        return backward(pool(c, 2)[0, 0, 0, 0], x=x, k=k, c=c)

    t, raised, mean = run(), run(5.1), run(pool=functional.avg_pool2d)
    assert torch.equal(t.k.grad, t.x[1:3, 1:3])
    yield case("k's gradient is that patch", answers=[t.c.grad[0, 0, :2, :2], t.k.grad], values={"c": t.c})
    assert torch.equal(run(4.9).c.grad, t.c.grad) and raised.c.grad[0, 0, 0, 0] == 1
    edits = {"[0, 1, 0, 0, 2]": "[0, 5.1, 0, 0, 2]"}
    yield case("past 5, and another patch wins", edits, values={"grad(c)": raised.c.grad})
    yield case("try `avgPool2d`", {"c.maxPool2d": "c.avgPool2d"}, values={"grad(k)": mean.k.grad})


def own_rule() -> Cases:
    def run(through_s: bool = True) -> Results:
        x = leaf([2, 2, 1, -1])
        source = x if through_s else x.detach()
        # PyTorch divides alpha by the window's size.
        y = x * functional.local_response_norm(source[None, :, None], 3, alpha=3, beta=0.5)[0, :, 0] / source
        return backward(y[0], x=x, y=y)

    t, direct = run(), run(through_s=False)
    yield case(answers=[direct.x.grad[0], t.x.grad[1]], values={"grad(x)": t.x.grad, "y": t.y, "Number(ok)": 1})
    assert not torch.allclose(direct.x.grad, t.x.grad)
    values = {"y": t.y, "grad(x)": direct.x.grad, "Number(ok)": 0}
    yield case("The values stay right, and only the check notices", {".sub(x.mul(via))": ""}, values=values)


def vanishing_gradients() -> Cases:
    def run(f: Callable[[Tensor], Tensor] = torch.sigmoid, depth: int = 6) -> Tensor:
        plain, residual = [leaf(0)], [leaf(0)]
        for _ in range(depth):
            plain.append(f(plain[-1]))
            residual.append(f(residual[-1]) + residual[-1])
        return torch.stack(torch.autograd.grad(plain[-1] + residual[-1], plain + residual)).reshape(2, -1)

    def logarithms(gradients: Tensor) -> dict[str, Tensor]:
        return {"sizes(plain).map(Math.log)": gradients[0].log(), "sizes(residual).map(Math.log)": gradients[1].log()}

    t, deep, doubled = run(), run(depth=30), run(lambda h: 2 * h)
    assert run(depth=10)[0, 0] < 0.25**10 < 1e-6
    yield case("ten of them leave less than a millionth", answers=list(t[:, 0] / t[:, 1]), values=logarithms(t))
    assert deep[0, 0] < 1e-18 and deep[1, 0] > 1
    yield case("Drag the depth to 30", {"value: 6": "value: 30"}, values=logarithms(deep))
    yield case("try `h.tanh()`", {"h.sigmoid()": "h.tanh()"}, values=logarithms(run(torch.tanh)))
    assert doubled[0, 0] == 64
    yield case("`h.mul(2)`, which explodes", {"h.sigmoid()": "h.mul(2)"}, values=logarithms(doubled))


def attention() -> Cases:
    def run(q: Any) -> Results:
        q, k, v = leaf(q), leaf([[1, 0], [0, 1], [-1, -1]]), leaf([[1, 2], [4, 0], [-2, 1]])
        weights = (q @ k.T / 2**0.5).softmax(-1)
        out = weights @ v
        torch.testing.assert_close(out, functional.scaled_dot_product_attention(q[None], k[None], v[None])[0])
        return backward(out.sum(), q=q, v=v, weights=weights, out=out)

    t, long = run([[2, 0], [0, 2], [1, 1]]), run([[10, 0], [0, 2], [5, 5]])
    yield case(answers=[run([[0, 0]]).out, t.weights.grad[0], t.v.grad[0, 0]], values={"weights": t.weights})
    assert long.weights[0, 0] > 0.99 and long.q.grad[0].norm() < t.q.grad[0].norm() / 100
    assert long.weights[2, 0] == long.weights[2, 1] > 0.499
    edits = {"[[2, 0], [0, 2], [1, 1]]": "[[10, 0], [0, 2], [5, 5]]"}
    yield case("its row becomes a hard choice", edits, values={"weights": long.weights, "grad(Q)": long.q.grad})


def nan() -> Cases:
    def run(exponent: Callable[[Tensor], Tensor]) -> Results:
        z = leaf([30, 89, 91])
        u = exponent(z).exp()
        total = u.sum()
        p = u / total
        return backward(-p[2].log(), z=z, u=u, total=total, p=p)

    t, mended = run(lambda z: z), run(lambda z: z - z.max())
    inf, zero = torch.tensor(torch.inf), torch.tensor(0.0)
    assert all(each.isnan() for each in (inf - inf, zero * inf, zero / zero, (zero - 1).sqrt(), (zero - 1).log()))
    limit = torch.tensor(torch.finfo(torch.float32).max).double().log()
    assert not t.u.isnan().any() and not t.total.isnan() and t.p.isnan().any() and t.loss.isnan()
    assert torch.tensor(11.1).half().exp().isinf() and torch.finfo(torch.float16).max == 65504
    yield case(
        "That comes two boxes later, in p",
        answers=[letter(*[each.isnan() for each in (inf + inf, 1 / inf, inf / inf)]), limit, t.z.softmax(0)[2]],
        values={"u": t.u, "total": t.total, "p": t.p, "L": t.loss},
    )
    assert mended.z.grad.isfinite().all() and mended.total >= 1
    values = {"p": mended.p, "L": mended.loss, "grad(z)": mended.z.grad}
    yield case("Mend it with `exp(z - max(z))`", {"exp(z)": "exp(z - max(z))"}, values=values)
    z = leaf([30, 89, 91])
    kink = backward(((z[0] - 30) ** 2).sqrt(), z=z)
    assert kink.loss == 0 and z.grad[0].isnan()
    values = {"L": kink.loss, "grad(z).get(0)": z.grad[0]}
    yield case("A finite loss can have a NaN **gradient**", {"-log(p[2])": "sqrt((z[0] - 30)^2)"}, values=values)
