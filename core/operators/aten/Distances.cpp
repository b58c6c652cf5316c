#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

namespace tensorscope::aten {
namespace {

Tensor inStatedType(const Arguments& a)
{
    return cast(a.self(), workingType(a.dtype(a.self().dtype())));
}

bool isWord(const Arguments& a, std::string_view name)
{
    return !a.isTensor(name) && attributeIn<std::string>(a.call().layer().attributes, name);
}

Tensor normOfVectors(const Arguments& a)
{
    const auto x = inStatedType(a);
    return vectorNorm(x, a.number("ord", a.number("p", 2)), reducedAxes(a, x), a.flag("keepdim"));
}

Tensor normOfMatrices(const Arguments& a)
{
    const auto x = inStatedType(a);
    const auto axes = onnx::resolveAxes(a.integers("dim").empty() ? Axes{-2, -1} : a.integers("dim"), x.rank());
    if (axes.size() != 2)
        fail("a matrix has two axes, not {}", axes.size());
    if (!a.has("ord") || (isWord(a, "ord") && a.choice("ord", {"fro"}) == "fro"))
        return vectorNorm(x, 2, axes, a.flag("keepdim"));
    const auto order = a.number("ord");
    if (std::abs(order) != 1 && !std::isinf(order))
        throw Unsupported(fmt::format("the matrix norm of order {} is not supported", order));
    const auto sums = sum(abs(x), {axes[std::isinf(order) ? 1 : 0]}, true);
    return reduce(order > 0 ? ReduceOp::Maximum : ReduceOp::Minimum, sums, axes, a.flag("keepdim"));
}

Tensor normByRank(const Arguments& a)
{
    const bool ofMatrices = a.has("ord") && reducedAxes(a, a.self()).size() == 2;
    return ofMatrices ? normOfMatrices(a) : normOfVectors(a);
}

/// Along the last axis. Under the maximum norm, every component that ties gets the whole gradient.
Tensor lengthsOf(const Tensor& gaps, double p)
{
    auto lengths = vectorNorm(gaps, p, {-1});
    if (!std::isinf(p))
        return lengths;
    const auto sizes = abs(gaps);
    return withGradientOf(lengths, sum(where(equal(sizes, unsqueeze(lengths, {-1})), sizes, 0), {-1}));
}

Tensor allDistances(const Arguments& a)
{
    const auto x = a.tensor("x1");
    const auto y = a.tensor("x2");
    const auto p = a.number("p", 2);
    const auto mode = a.integer("compute_mode", 0);
    // PyTorch's own threshold, past which a product takes the place of all the differences.
    constexpr std::int64_t mostDirectRows = 25;
    if (p != 2 || mode == 2 || (mode == 0 && std::max(x.size(-2), y.size(-2)) <= mostDirectRows))
        return lengthsOf(unsqueeze(x, {-2}) - unsqueeze(y, {-3}), p);
    const auto squares = sum(x * x, {-1}, true) + transpose(sum(y * y, {-1}, true));
    return rootWithFlatZero(relu(squares - unroundedMatmul(x, transpose(y)) * 2), 2);
}

Tensor distancesWithin(const Arguments& a)
{
    const auto x = a.self();
    const auto rows = x.size(0);
    onnx::expectRoomForTable(a.backend(), {rows, rows});
    std::array<Integers, 2> ends;
    for (std::int64_t first = 0; first < rows; ++first) {
        for (auto second = first + 1; second < rows; ++second) {
            ends[0].push_back(first);
            ends[1].push_back(second);
        }
    }
    const auto rowsAt = [&](const Integers& at) { return take(x, Tensor::from(Data::of(at), a.backend()), 0); };
    return lengthsOf(rowsAt(ends[0]) - rowsAt(ends[1]), a.number("p", 2));
}

Tensor cosineBetween(const Arguments& a)
{
    const auto shape = broadcastShapes(a.tensor("x1").shape(), a.tensor("x2").shape());
    const Axes axes{a.integer("dim", 1)};
    const auto direction = [&](std::string_view name) {
        const auto x = withAnAxis(broadcastTo(a.tensor(name), shape));
        const auto length = vectorNorm(x, 2, axes, true);
        return x / withGradientOf(maximum(length.detached(), a.number("eps", 1e-8)), length);
    };
    return sum(direction("x1") * direction("x2"), axes);
}

Axes axesBut(const Tensor& x, std::int64_t axis)
{
    auto axes = allAxes(x);
    std::erase(axes, static_cast<std::int64_t>(resolveAxis(axis, x.rank())));
    return axes;
}

Tensor shortened(const Tensor& x, double p, std::int64_t axis, double longest)
{
    const auto lengths = vectorNorm(x, p, axesBut(x, axis), true);
    return x * where(greater(lengths, longest), longest / (lengths + 1e-7), 1);
}

Tensor shortenedRows(const Arguments& a)
{
    const auto x = a.self();
    const auto rows = reshape(a.tensor("indices"), {-1});
    const auto unread = full({x.size(0)}, 0, DType::Int32, a.backend());
    const auto isRead = scatter(unread, rows, fullLike(rows, 1), 0);
    return where(alignedAt(isRead, 0, x.rank()), shortened(x, a.number("norm_type"), 0, a.number("max_norm")), x);
}

Tensor weightOfLength(const Arguments& a)
{
    const auto direction = a.tensor("v");
    const auto axes = a.integer("dim", 0) == -1 ? allAxes(direction) : axesBut(direction, a.integer("dim", 0));
    return direction * (a.tensor("g") / sqrt(sum(direction * direction, axes, true)));
}

} // namespace

void addDistances(Table& table)
{
    using A = const Arguments&;
    const auto add = [&](std::string_view signature, Tensor (*rule)(A)) { table.add(signature, roundedOnce(rule)); };
    add("linalg_vector_norm norm frobenius_norm(self ord p dim keepdim dtype)", normOfVectors);
    add("linalg_matrix_norm(self ord dim keepdim dtype)", normOfMatrices);
    add("linalg_norm(self ord dim keepdim dtype)", normByRank);
    add("dist(self other p)", [](A a) {
        const auto gap = a.self() - a.tensor("other");
        return vectorNorm(gap, a.number("p", 2), allAxes(gap));
    });
    add("cdist _cdist_forward(x1 x2 p compute_mode)", allDistances);
    add("pdist(self p)", distancesWithin);
    add("pairwise_distance(x1 x2 p eps keepdim)", [](A a) {
        return distanceBetween(
            a.tensor("x1"), a.tensor("x2"), a.number("p", 2), a.number("eps", 1e-6), a.flag("keepdim"));
    });
    add("cosine_similarity(x1 x2 dim eps)", cosineBetween);
    add("renorm(self p dim maxnorm)",
        [](A a) { return shortened(a.self(), a.number("p"), a.integer("dim"), a.number("maxnorm")); });
    add("embedding_renorm(self indices max_norm norm_type)", shortenedRows);
    add("_weight_norm(v g dim)", weightOfLength);
}

} // namespace tensorscope::aten
