#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <algorithm>

namespace tensorscope::aten {
namespace {

Tensor affine(const Arguments& a)
{
    const auto weight = a.tensor("weight");
    const auto product = matmul(a.self(), weight.rank() == 2 ? transpose(weight) : weight);
    return a.has("bias") ? product + a.tensor("bias") : product;
}

/// The operand after `self`, whatever its overload calls it.
Tensor secondFactor(const Arguments& a)
{
    return a.call().input(1);
}

/// With a β of zero, not even a NaN in `self` counts.
Tensor addedTo(const Arguments& a, const Tensor& product)
{
    const auto scaled = [](const Tensor& x, double factor) {
        return factor == 1 ? x : x * (isFloating(x.dtype()) ? factor : std::trunc(factor));
    };
    const auto result = scaled(product, a.number("alpha", 1));
    const auto beta = a.number("beta", 1);
    return beta == 0 ? result : result + broadcastTo(scaled(a.self(), beta), result.shape());
}

Tensor laterProduct(const Arguments& a)
{
    return matmul(a.call().input(1), a.call().input(2));
}

Tensor contracted(const Tensor& x, const Tensor& y, const Axes& ofX, const Axes& ofY)
{
    if (ofX.size() != ofY.size())
        fail("{} axes cannot be summed with {}", ofX.size(), ofY.size());
    Shape shape;
    // Each as a matrix of its free axes by the summed ones, of which one of size 1 is repeated.
    const auto asMatrix = [&](const Tensor& own, const Axes& summed, const Tensor& other, const Axes& othersSummed) {
        const auto resolved = onnx::resolveAxes(summed, own.rank());
        auto order = allAxes(own);
        std::erase_if(order, [&](std::int64_t axis) { return std::ranges::count(resolved, axis) > 0; });
        const auto free = order.size();
        order.insert(order.end(), resolved.begin(), resolved.end());
        const auto arranged = permute(own, order);
        auto sizes = arranged.shape();
        for (std::size_t i = 0; i < summed.size(); ++i)
            sizes[free + i] = broadcastShapes({sizes[free + i]}, {other.size(othersSummed[i])}).front();
        std::ranges::copy(std::span(sizes).first(free), std::back_inserter(shape));
        return onnx::flattened(broadcastTo(arranged, sizes), free);
    };
    const auto left = asMatrix(x, ofX, y, ofY);
    const auto right = asMatrix(y, ofY, x, ofX);
    return reshape(matmul(left, transpose(right)), shape);
}

Tensor innerProduct(const Arguments& a)
{
    const auto x = a.self();
    const auto y = a.tensor("other");
    return x.rank() == 0 || y.rank() == 0 ? x * y : contracted(x, y, {-1}, {-1});
}

Tensor bilinearForm(const Arguments& a)
{
    const auto halfway = contracted(a.tensor("input1"), a.tensor("weight"), {-1}, {1});
    const auto result = sum(halfway * unsqueeze(a.tensor("input2"), {-2}), {-1});
    return a.has("bias") ? result + a.tensor("bias") : result;
}

Tensor crossProduct(const Arguments& a)
{
    const auto x = a.self();
    const auto y = a.tensor("other");
    const auto usual = a.call().layer().op == "cross" ? std::ranges::find(x.shape(), 3) - x.shape().begin() : -1;
    const auto axis = a.integer("dim", usual);
    const auto turnedBy = [&](const Tensor& v, std::int64_t places) {
        return concat({narrow(v, axis, places, 3 - places), narrow(v, axis, 0, places)}, axis);
    };
    return turnedBy(x, 1) * turnedBy(y, 2) - turnedBy(x, 2) * turnedBy(y, 1);
}

} // namespace

void addProducts(Table& table)
{
    using A = const Arguments&;
    constexpr auto product = OpKind::MatrixProduct;
    table.add("linear(self weight bias)", affine, {.kind = product, .formula = &formulas::gemmTransposed});
    table.add("matmul mm bmm mv dot(self other mat2 vec tensor)", [](A a) { return matmul(a.self(), secondFactor(a)); },
        {.kind = product, .formula = "MatMul"});
    table.add("addmm baddbmm addmv(self mat1 mat2 batch1 batch2 mat vec beta alpha)",
        [](A a) { return addedTo(a, laterProduct(a)); }, {.kind = product, .formula = &formulas::addedProduct});
    table.add("addbmm(self batch1 batch2 beta alpha)", [](A a) { return addedTo(a, sum(laterProduct(a), {0})); });
    table.add("outer(self vec2)",
        [](A a) { return cast(unsqueeze(a.self(), {1}) * secondFactor(a), a.resultType({"self", "vec2"})); });
    table.add("inner(self other)", innerProduct, {.kind = product});
    table.add("tensordot(self other dims_self dims_other)",
        [](A a) { return contracted(a.self(), a.tensor("other"), a.integers("dims_self"), a.integers("dims_other")); },
        {.kind = product});
    table.add("bilinear(input1 input2 weight bias)", roundedOnce(bilinearForm), {.takesWeights = true});
    table.add("linalg_vecdot(x y dim)",
        roundedOnce([](A a) { return sum(withAnAxis(a.tensor("x") * a.tensor("y")), {a.integer("dim", -1)}); }));
    table.add("cross linalg_cross(self other dim)", roundedOnce(crossProduct));
    table.add("einsum(equation tensors path)",
        [einsum = table.borrow("Einsum")](A a) {
            return einsum(a.call(), a.wholeList("tensors"), {{"equation", a.call().required<std::string>("equation")}});
        },
        {.kind = product});
}

} // namespace tensorscope::aten
