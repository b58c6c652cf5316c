"""The lessons on the language model, from transformers' own modules wherever one gives what is asked."""

import random
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

from tests.makers.lesson_cases.case import Cases, Results, backward, case, leaf, letter
from tests.makers.lesson_cases.sample_llama import SampleLlama
from tools.samples import sentences

TEXT = "The capital of France is"
FRANCE = 4


def tokens(lm: SampleLlama) -> Cases:
    table = leaf(lm.network.model.embed_tokens.weight)

    def nearest(ids: Tensor) -> Any:
        return functional.cosine_similarity(table, table[ids[-1]]).topk(6)

    ids = lm.encode("Hamlet lives in Rome, Anna in Paris")
    x = functional.embedding(ids, table)
    x.sum().backward()
    first, second = x[ids == lm.id_of(" in")]
    assert len(lm.encode("Hamlet")) > 3 and len(lm.encode(" lives")) == 2
    yield case(
        "A common word is one token, and a rare one several",
        answers=[x[None].shape, "C" if torch.equal(first, second) else "A", table.grad[lm.encode(" in Oslo")[1:], 0]],
        values={"ids": ids, "x": x, "near.indices": nearest(ids).indices, "near.values": nearest(ids).values},
    )
    pieces = functional.normalize(table[lm.encode("Hamlet")[1:]])
    seen = lm.encode(sentences.paragraph(random.Random(0), 2000))
    assert (pieces @ pieces.T).min() > 0.95 and not torch.isin(lm.encode("Hamlet")[1:], seen).any()
    days = nearest(lm.encode(" Monday")).indices
    assert set(lm.words(days)) <= set(sentences.DAYS)
    yield case("its neighbours are days", {'in Paris"': 'in Paris Monday"'}, values={"near.indices": days})


def by_head(seen: dict[str, Tensor], block: int, name: str) -> Tensor:
    return seen[f"model.layers.{block}.self_attn.{name}_proj"].unflatten(-1, (4, 16)).transpose(1, 2)


def queries_and_keys(lm: SampleLlama) -> Cases:
    output, seen = lm.inside(TEXT)
    angles = lm.network.model.rotary_emb(seen["model.embed_tokens"], torch.arange(6)[None])
    queries, keys = apply_rotary_pos_emb(by_head(seen, 2, "q"), by_head(seen, 2, "k"), *angles)

    def run(divisor: float = 4, masks: bool = True) -> Results:
        q, k = leaf(queries[0, 0]), leaf(keys[0, 0])
        scores = q @ k.T / divisor
        weights = scores.masked_fill(torch.ones(6, 6).triu(1).bool() & masks, -torch.inf).softmax(-1)
        return backward(weights[-1, -2], q=q, k=k, scores=scores, weights=weights)

    t, hard, ahead = run(), run(divisor=1), run(masks=False)
    own = output.attentions[2][0, 0]
    torch.testing.assert_close(t.weights, own)
    assert own[-1, FRANCE] > 0.9 and t.k.grad.any(1).all()
    torch.manual_seed(0)
    assert abs((torch.randn(10**5, 16) * torch.randn(10**5, 16)).sum(1).std() - 4) < 0.05
    learners = t.q.grad.any(1).tolist()
    yield case(
        "“is” has found “France”",
        answers=[
            4,
            torch.tensor([1.0, 2]).softmax(0)[0],
            letter(all(learners), learners == [False] * 5 + [True], not any(learners)),
        ],
        values={"weights": own, "scores": t.scores, "grad(Q)": t.q.grad, "grad(K)": t.k.grad},
    )
    edits = {"value: 2": "value: 3", "value: 0": "value: 1"}
    yield case("this head of a real model", edits, values={"weights": output.attentions[3][0, 1]})
    assert (hard.weights.amax(1) > own.amax(1))[1:].all()
    yield case("the rows harden", {".div(Math.sqrt(d))": ""}, values={"weights": hard.weights})
    assert ahead.weights.triu(1).sum(1).max() > 0.5 and not own.triu(1).any(), ahead.weights
    yield case("tokens look ahead", {".add(M)": ""}, values={"weights": ahead.weights})


def heads(lm: SampleLlama) -> Cases:
    paris = lm.id_of(" Paris")

    def run(keep: list[int]) -> Tensor:
        mask = torch.tensor(keep).repeat_interleave(16)
        projection = lm.network.model.layers[2].self_attn.o_proj
        with projection.register_forward_pre_hook(lambda _module, given: given[0] * mask):
            return lm.logits(TEXT)[-1].softmax(-1)

    output, seen = lm.inside(TEXT)
    values, out = by_head(seen, 2, "v")[0], seen["model.layers.2.self_attn"]
    fetched = functional.one_hot(torch.tensor(FRANCE), 6).float() @ values[0]
    truths = [torch.equal(fetched, by_head(seen, 2, name)[0, 0, at]) for name, at in [("k", 4), ("q", 5), ("v", 4)]]
    yield case(
        answers=[values.shape, letter(*truths)],
        values={"A": output.attentions[2], "V": values, "out": out, "p": run([1, 1, 1, 1])},
    )
    for head in range(4):
        keep = [int(each != head) for each in range(4)]
        p = run(keep)
        assert p[paris] < 0.1 if head == 0 else p[paris] > 0.9, (head, p[paris])
        says = "It can spare any one of the others" if head else "Silence head 0, and the model loses Paris"
        yield case(says, {"[1, 1, 1, 1]": str(keep)}, values={f"p.get({paris})": p[paris]})


def residual_stream(lm: SampleLlama) -> Cases:
    def lens(h: Tensor) -> Tensor:
        return lm.network.lm_head(lm.network.model.norm(h))

    def run(text: str) -> Results:
        seen = lm.inside(text)[1]
        stream = torch.cat([seen["model.embed_tokens"], *[seen[f"model.layers.{i}"] for i in range(4)]])
        writes = [seen[f"model.layers.{i}.self_attn"] + seen[f"model.layers.{i}.mlp"] for i in range(4)]
        first = leaf(writes[0][0, -1])
        h = stream[0, -1] + first + torch.cat(writes[1:])[:, -1].sum(0)
        torch.testing.assert_close(h, stream[-1, -1])
        t = backward(lens(h).max(), first=first, h=h)
        t.seen = lens(stream).softmax(-1)
        t.values = {
            "seen.argmax(-1)": t.seen.argmax(-1),
            "seen.max(-1)": t.seen.amax(-1),
            "[embedding.norm().item(), h.norm().item()]": stream[[0, -1], -1].norm(dim=1),
            "grad(h)": h.grad,
        }
        return t

    t, other = run(TEXT), "Anna lives in Rome, so Anna speaks"
    assert torch.equal(t.seen[0].argmax(-1), lm.encode(TEXT))
    assert [word == "Paris" for word in lm.words(t.seen[:, -1].argmax(-1))] == [False, False, False, True, True]
    is_tied = lm.network.lm_head.weight is lm.network.model.embed_tokens.weight
    answers = [letter(is_tied), lens(2 * t.h).max() / t.loss, t.first.grad[0]]
    yield case("Paris takes the lead in block 2", answers=answers, values=t.values)
    yield case(other, {TEXT: other}, values=run(other).values)


def sampling(lm: SampleLlama) -> Cases:
    z, ids = lm.logits("When Anna and Ben went to the park,")[-1].topk(6)
    p, cold, hot = [(z / temperature).softmax(0) for temperature in (1, 0.1, 5)]
    assert lm.words(ids[:2]) == ["Anna", "Ben"]
    halved = (z / 0.5).softmax(0)
    torch.testing.assert_close(halved[0] / halved[1], (p[0] / p[1]) ** 2, rtol=1e-4, atol=0)
    frozen = (z / 1e-3).softmax(0)
    answers = [p[0] / p[1], torch.searchsorted(p.cumsum(0), 0.8), letter(frozen.std() < 0.01, frozen[0] == 1)]
    # Four standard deviations of a share of 1,000 draws are at most 0.064.
    is_fair = "Number(drawn.sub(p).abs().max().item() < 0.064)"
    yield case("halving T squares the ratio", answers=answers, values={"p": p, "top.indices": ids, is_fair: 1})
    assert cold[0] > 0.99 and hot[2:].sum() > 0.5 > p[2:].sum()
    yield case("Anna takes nearly every draw", {"value: 1,": "value: 0.1,"}, values={"p": cold, is_fair: 1})
    yield case(
        "most draws are names that the text never had", {"value: 1,": "value: 5,"}, values={"p": hot, is_fair: 1}
    )


def block_backward(lm: SampleLlama) -> Cases:
    output, seen = lm.inside(TEXT)
    x, y = seen["model.layers.2"], seen["model.layers.3"]
    inner = [seen[f"model.layers.3.self_attn{name}"] for name in ("", ".q_proj", ".k_proj", ".v_proj")]
    best = output.logits[0, -1].max(0)
    # A sum hands on its gradient, so attention's result has h's.
    dx, dy, dh, dq, dk, dv = [each[0] for each in torch.autograd.grad(best.values, [x, y, *inner])]
    assert lm.words([best.indices]) == ["Paris"] and not dh[:-1].any() and not dy[:-1].any()
    assert dx[:-1].norm(dim=1).argmax() == FRANCE, dx.norm(dim=1)
    block, h = lm.network.model.layers[3], x + inner[0]
    is_alone = torch.allclose(block.mlp(block.post_attention_layernorm(h[:, -1:])), (y - h)[:, -1:], atol=1e-5)
    way = letter(dq[FRANCE].any(), dk[FRANCE].any() and dv[FRANCE].any(), dh[FRANCE].any())
    values = {"L": best.values, "grad(y)": dy, "grad(h)": dh, "grad(x)": dx}
    values['grad(h).slice("0, :-1").eq(0).sum()'] = dh[:-1].numel()
    yield case("“France” gets the most", answers=[dh[-1, 0], letter(False, False, is_alone), way], values=values)


def quantisation(lm: SampleLlama) -> Cases:
    table = lm.network.model.embed_tokens.weight
    paris = lm.id_of(" Paris")

    def run(bits: int, by_row: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        most = 2 ** (bits - 1) - 1
        scales = (table.abs().amax(1) if by_row else table.abs().max().expand(len(table))).detach() / most
        rounded = torch.fake_quantize_per_channel_affine(table, scales, torch.zeros(len(table)).int(), 0, -most, most)
        replaced = {"model.embed_tokens.weight": rounded.detach()}
        p = torch.func.functional_call(lm.network, replaced, lm.encode(TEXT)[None]).logits[0, -1].softmax(-1)
        assert ((rounded - table).abs() <= 0.5001 * scales[:, None]).all()
        return rounded / scales[:, None], (rounded - table).abs().mean(), p[paris]

    def values(result: tuple[Tensor, Tensor, Tensor]) -> dict[str, Tensor]:
        return {"rounded.sub(W).abs().mean()": result[1], "after.get(0)": result[2]}

    w = leaf(table)
    (w / 0.1).round().sum().backward()
    t, finer, by_row = run(3), run(4), run(3, by_row=True)
    assert paris == 593
    answers = [t[0][paris, 0].round(), table.numel() * 3 / 8, w.grad.abs().max()]
    yield case("No weight is off by more than half the scale", answers=answers, values=values(t))
    assert all(0.35 < run(bits + 1)[1] / run(bits)[1] < 0.65 for bits in range(3, 8)), [run(b)[1:] for b in range(2, 9)]
    yield case("Each further bit about halves the error", {"value: 3": "value: 4"}, values=values(finer))
    assert t[2] > 0.9 and run(2)[2] < 0.1
    yield case("Paris survives 3 bits, but not 2", {"value: 3": "value: 2"}, values=values(run(2)))
    assert by_row[1] < t[1]
    yield case("A scale for each row, `max(1, true)`, shrinks it", {".max()": ".max(1, true)"}, values=values(by_row))
