#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <cmath>

namespace tensorscope::aten {
namespace {

/// By `size` and `dtype`, or else like `self`.
Rule filledWith(std::optional<double> value)
{
    return [value](const Arguments& a) {
        const auto like = a.optionalTensor("self");
        const auto dtype = a.dtype(like ? like.dtype() : DType::Float32);
        const auto cell =
            value ? full({}, *value, dtype, a.backend()) : a.operand(a.has("s") ? "s" : "fill_value", dtype);
        return broadcastTo(cell.detached(), a.has("size") || !like ? a.integers("size") : like.shape());
    };
}

/// Worked out on the host in float64, as PyTorch does.
Tensor progression(const Arguments& a, std::int64_t count, double start, double step, DType dtype)
{
    if (onnx::wantsOnlyShapes(a.call()) && count > 1024)
        return arange(count, dtype, a.backend());
    return cast(arange(count, DType::Float64, a.backend().host()) * step + start, dtype);
}

Tensor range(const Arguments& a)
{
    const auto start = a.number("start", 0);
    const auto step = a.number("step", 1);
    const auto count = std::ceil((a.number("end") - start) / step);
    if (!(count >= 0 && count <= static_cast<double>(maximumElements)))
        fail("there is no range from {} to {} in steps of {}", start, a.number("end"), step);
    return progression(a, static_cast<std::int64_t>(count), start, step, a.resultType({"start", "end", "step"}));
}

Tensor evenlySpaced(const Arguments& a)
{
    const auto count = a.integer("steps");
    const auto start = a.number("start");
    const auto step = count > 1 ? (a.number("end") - start) / static_cast<double>(count - 1) : 0;
    return progression(a, count, start, step, a.dtype(DType::Float32));
}

Tensor identityMatrix(const Arguments& a)
{
    const auto rows = arange(a.integer("n"), DType::Int64, a.backend());
    const auto columns = arange(a.integer("m", a.integer("n")), DType::Int64, a.backend());
    return cast(equal(unsqueeze(rows, {1}), columns), a.dtype(DType::Float32));
}

Rule triangleIndices(bool isUpper)
{
    return [isUpper](const Arguments& a) {
        const auto [height, width, offset] = std::array{a.integer("row"), a.integer("col"), a.integer("offset", 0)};
        onnx::expectRoomForTable(a.backend(), {height, std::max<std::int64_t>(width, 1)});
        Integers rows;
        Integers columns;
        for (std::int64_t cell = 0; cell < height * width; ++cell) {
            if (const auto above = cell % width - cell / width; isUpper ? above >= offset : above <= offset) {
                rows.push_back(cell / width);
                columns.push_back(cell % width);
            }
        }
        rows.insert(rows.end(), columns.begin(), columns.end());
        const auto table = Data::of(rows, {2, std::ssize(columns)}).converted(a.dtype(DType::Int64));
        return Tensor::from(table, a.backend().host());
    };
}

Tensor symbolicNumber(const Arguments& a, std::int64_t number)
{
    return Tensor::from(Data::of(Integers{number}, {}), a.backend().host());
}

Tensor itemOf(const Arguments& a)
{
    const auto x = a.self();
    if (x.size() != 1)
        fail("a tensor of {} is not one number", shapeText(x.shape()));
    const auto dtype = isFloating(x.dtype()) ? DType::Float64 : isInteger(x.dtype()) ? DType::Int64 : DType::Bool;
    return cast(reshape(x.detached(), {}).to(a.backend().host()), a.dtype(dtype));
}

} // namespace

void addGenerators(Table& table)
{
    using A = const Arguments&;
    const Traits ofNumbers{.mapsFloats = false, .placesValues = true};
    const Traits ofShapes{.kind = OpKind::ShapeQuery, .withoutGradient = onlyShapeCounts, .placesValues = true};
    table.add("zeros empty empty_strided(size stride dtype)", filledWith(0), ofNumbers);
    table.add("ones(size dtype)", filledWith(1), ofNumbers);
    table.add("full scalar_tensor(size fill_value s dtype)", filledWith({}), ofNumbers);
    table.add("zeros_like new_zeros zero empty_like new_empty(self size dtype)", filledWith(0), ofShapes);
    table.add("ones_like new_ones(self size dtype)", filledWith(1), ofShapes);
    table.add("full_like new_full(self size fill_value dtype)", filledWith({}), ofShapes);
    table.add("arange(start end step dtype)", range, ofNumbers);
    table.add("linspace(start end steps dtype)", evenlySpaced, ofNumbers);
    table.add("eye(n m dtype)", identityMatrix, ofNumbers);
    table.add("tril_indices(row col offset dtype)", triangleIndices(false), ofNumbers);
    table.add("triu_indices(row col offset dtype)", triangleIndices(true), ofNumbers);
    const Traits measures{.kind = OpKind::ShapeQuery, .mapsFloats = false};
    table.add("sym_size(self dim)", [](A a) { return symbolicNumber(a, a.self().size(a.integer("dim"))); }, measures);
    table.add("sym_numel(self)", [](A a) { return symbolicNumber(a, a.self().size()); }, measures);
    table.add("item _local_scalar_dense(self dtype)", itemOf,
        {.withoutGradient = "it is taken out as a Python number", .onHost = true, .detaches = true});
}

} // namespace tensorscope::aten
