"""Reductions and losses."""

from collections.abc import Iterator

from tests.makers.operator_cases.notation import INF, Case, case, floats, integers, positive, sample


def reductions() -> Iterator[Case]:
    for name in ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"):
        x = positive(2, 2, 3) if name == "LogSum" else sample(2, 2, 3)
        yield case("Reduce" + name, x, integers([0, -1]), keepdims=0)
        yield case("Reduce" + name, x[0], version=11, axes=[1])
    yield from (case("ReduceSum", sample(2, 2), noop_with_empty_axes=noop) for noop in (0, 1))
    yield from (case("ReduceMean", integers([1, 2, -8], "int32")), case("ReduceSum", sample(2, 0), integers([1])))
    yield case("ReduceLogSumExp", floats([1000, 1001]))
    ties = floats([[1, 3, 3, 1], [2, 2, 0, 0]])
    for op in ("ArgMax", "ArgMin"):
        yield from (case(op, ties), case(op, ties, axis=-1, keepdims=0, select_last_index=1))
    yield from (case("TopK", ties, integers([3]), outputs=2, largest=largest) for largest in (0, 1))
    yield case("TopK", ties, outputs=2, version=9, k=1, axis=0)
    yield from (case("CumSum", ties, integers(1)), case("CumSum", ties, integers(-1), exclusive=1, reverse=1))
    yield case("CumProd", ties, integers(1), version=26, pytorch=lambda x, axis: x.cumprod(int(axis)))
    for x in (sample(2, 5), floats([[-INF, -INF, -900, 900, 900, INF, 1]])):
        yield case("LogCumSumExp", x, version=29, axis=1, pytorch=lambda x: x.logcumsumexp(1))


def losses() -> Iterator[Case]:
    x, labels = sample(2, 3, 2), integers([[0, 2], [-1, 1]])
    for reduction in ("mean", "sum", "none"):
        yield case("NegativeLogLikelihoodLoss", x, labels, positive(3), reduction=reduction, ignore_index=-1)
    yield case("SoftmaxCrossEntropyLoss", x, labels, positive(3), outputs=2, ignore_index=-1)
    yield case("SoftmaxCrossEntropyLoss", sample(2, 3), integers([2, 0]))
