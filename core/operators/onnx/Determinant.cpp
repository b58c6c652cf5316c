#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

namespace tensorscope::onnx {
namespace {

/// Gaussian elimination. The pivot is the largest of all that is left, so that a zero pivot comes as late as it can,
/// which makes the gradient right for a singular matrix too.
Tensor determinant(const Call& call)
{
    const auto& x = call.input(0);
    if (x.rank() < 2 || x.size(-1) != x.size(-2))
        fail("expected square matrices, but got {}", shapeText(x.shape()));
    expectFewTurns(call.backend(), x.size(-1));
    const auto batch = sizesBetween(x.shape(), 0, x.rank() - 2);
    auto rest = reshape(asFloating(x), {elementCount(batch), x.size(-1), x.size(-1)});
    auto product = full({rest.size(0), 1, 1}, 1, rest.dtype(), call.backend());
    for (auto n = x.size(-1); n > 0; --n) {
        const auto largest = alignedAt(argMaximum(flattened(abs(rest.detached()), 1), 1), 0, 3);
        const auto size = static_cast<double>(n);
        for (const auto axis : {1, 2}) {
            const auto chosen = axis == 1 ? largest / size : binary(BinaryOp::Modulo, largest, size);
            const auto places = alignedAt(arange(n, DType::Int64, call.backend()), axis, 3);
            const auto swapped = where(equal(places, 0), chosen, where(equal(places, chosen), 0, places));
            rest = gather(rest, broadcastTo(swapped, rest.shape()), axis);
            product = where(equal(chosen, 0), product, -product);
        }
        const auto top = narrow(rest, 1, 0, 1);
        const auto below = narrow(rest, 1, 1, n - 1);
        const auto pivot = narrow(top, 2, 0, 1);
        product = product * pivot;
        const auto factors = narrow(below, 2, 0, 1) / where(equal(pivot, 0), 1, pivot);
        rest = narrow(below, 2, 1, n - 1) - factors * narrow(top, 2, 1, n - 1);
    }
    return cast(reshape(product, batch), x.dtype());
}

} // namespace

void addDeterminant(Table& table)
{
    table.add("Det", determinant);
}

} // namespace tensorscope::onnx
