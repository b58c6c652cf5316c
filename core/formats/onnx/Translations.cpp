#include "core/autodiff/Formula.h"
#include "core/formats/onnx/Fields.h"
#include "core/formats/onnx/NodeWriter.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

using namespace primitive;

/// Each kernel as a layer of ONNX, or else as other kernels.
class Translator {
public:
    Translator(NodeWriter& writer, std::span<const Tensor> inputs, const TensorType& result)
        : m_writer(writer), m_in(inputs), m_x(inputs.front()), m_result(result)
    {
    }

    Tensor operator()(const Copy& /*copy*/)
    {
        const auto x = m_writer.valueOf(m_x);
        return made(m_x.dtype() == m_result.dtype
                ? x
                : m_writer.node("Cast", {x}, {{"to", elementTypeNumber(nameOf(m_result.dtype))}}));
    }

    Tensor operator()(const Concat& joined)
    {
        return layer("Concat", {{"axis", static_cast<std::int64_t>(joined.axis)}});
    }

    Tensor operator()(const Pad& padded)
    {
        auto amounts = padded.before;
        for (std::size_t axis = 0; axis < m_x.rank(); ++axis)
            amounts.push_back(m_result.shape[axis] - m_x.shape()[axis] - padded.before[axis]);
        return made(m_writer.node("Pad", {m_writer.valueOf(m_x), m_writer.list(amounts), m_writer.valueOf(m_in[1])}));
    }

    Tensor operator()(const Gather& gathered)
    {
        const auto axis = static_cast<std::int64_t>(gathered.axis);
        const auto& indices = m_in[1];
        for (const auto other : allAxes(indices)) {
            if (other != axis && indices.size(other) > 1 && indices.strides()[other] != 0)
                return layer("GatherElements", {{"axis", axis}});
        }
        const Tensor line(
            indices.buffer(), {indices.dtype(), {indices.size(axis)}}, {indices.strides()[axis]}, indices.offset());
        return made(m_writer.node("Gather", {m_writer.valueOf(m_x), m_writer.valueOf(line)}, {{"axis", axis}}));
    }

    Tensor operator()(const Scatter& scattered)
    {
        constexpr std::array reductions{"none", "add", "mul", "max", "min"};
        return layer("ScatterElements",
            {{"axis", static_cast<std::int64_t>(scattered.axis)},
                {"reduction", reductions[static_cast<std::size_t>(scattered.op)]}});
    }

    Tensor operator()(const Unary& function)
    {
        const bool isOnBits = function.op == UnaryOp::Not && m_x.dtype() != DType::Bool;
        return layer(isOnBits ? "BitwiseNot" : nameOf(Kernel(function)));
    }

    Tensor operator()(const Binary& function)
    {
        using enum BinaryOp;
        const auto [op, name] = std::pair(function.op, nameOf(Kernel(function)));
        const auto& y = m_in[1];
        if (op == Modulo && isFloating(m_x.dtype())) {
            const auto rest = binary(Remainder, m_x, y);
            return where(less(rest * sign(y), 0), rest + y, rest);
        }
        if (op == Modulo || op == Remainder)
            return broadcasting(name, {{"fmod", std::int64_t{op == Remainder}}});
        if (op == ShiftLeft || op == ShiftRight) {
            const auto factor = binary(Power, 2, y);
            return op == ShiftLeft ? m_x * factor : (m_x - binary(Modulo, m_x, factor)) / factor;
        }
        if ((op == Less || op == LessEqual) && m_x.dtype() == DType::Bool)
            return binary(op, cast(m_x, DType::Int32), cast(y, DType::Int32));
        return broadcasting(op >= And && op <= Xor && m_x.dtype() != DType::Bool ? "Bitwise" + name : name);
    }

    Tensor operator()(const Ternary& function)
    {
        const auto& [b, c] = std::tie(m_in[1], m_in[2]);
        if (function.op == TernaryOp::MultiplyAdd)
            return m_x * b + c;
        if (function.op == TernaryOp::Clamp)
            return minimum(maximum(m_x, b), c);
        if (function.op == TernaryOp::Gate)
            return where(lessEqual(b, c), 0, m_x);
        // ONNX Runtime chooses between numbers only.
        return m_result.dtype == DType::Bool
            ? cast(where(m_x, cast(b, DType::Int32), cast(c, DType::Int32)), DType::Bool)
            : broadcasting("Where");
    }

    Tensor operator()(const Reduce& reduced)
    {
        if (m_x.dtype() == DType::Bool)
            return cast(reduce(reduced.op, cast(m_x, DType::Int32), reduced.axes, true), DType::Bool);
        return made(m_writer.node(nameOf(Kernel(reduced)), {m_writer.valueOf(m_x), m_writer.list(reduced.axes)}));
    }

    Tensor operator()(const ArgReduce& chosen)
    {
        return layer(nameOf(Kernel(chosen)),
            {{"axis", static_cast<std::int64_t>(chosen.axis)}, {"select_last_index", std::int64_t{chosen.last}}});
    }

    Tensor operator()(const Scan& scanned)
    {
        const auto axis = static_cast<std::int64_t>(scanned.axis);
        if (scanned.op == ReduceOp::Sum)
            return made(m_writer.node("CumSum", {m_writer.valueOf(m_x), m_writer.literal(Data::of(Shape{axis}, {}))}));
        auto x = m_x;
        for (std::int64_t reach = 1, length = x.size(axis); reach < length; reach *= 2) {
            const auto rest = length - reach;
            x = concat({narrow(x, axis, 0, reach), narrow(x, axis, 0, rest) * narrow(x, axis, reach, rest)}, axis);
        }
        return x;
    }

    Tensor operator()(const Sort& sorted)
    {
        const auto axis = static_cast<std::int64_t>(sorted.axis);
        return made(m_writer.node("TopK", {m_writer.valueOf(m_x), m_writer.list({m_x.size(axis)})},
            {{"axis", axis}, {"largest", std::int64_t{sorted.descending}}}, 1));
    }

    Tensor operator()(const Softmax& function)
    {
        return layer(nameOf(Kernel(function)), {{"axis", static_cast<std::int64_t>(function.axis)}});
    }

    Tensor operator()(const Normalize& function)
    {
        auto axes = allAxes(m_x);
        axes.erase(axes.begin(), axes.begin() + static_cast<std::int64_t>(function.firstAxis));
        const auto wide = cast(m_x, promote(m_x.dtype(), DType::Float32));
        const auto x = function.centred ? wide - mean(wide, axes, true) : wide;
        return cast(x / sqrt(mean(x * x, axes, true) + function.epsilon), m_result.dtype);
    }

    Tensor operator()(const MatMul& /*product*/) { return layer("MatMul"); }

    Tensor operator()(const Conv& convolution)
    {
        auto attributes = attributesOf(convolution.window);
        attributes["group"] = convolution.groups;
        return layer("Conv", attributes);
    }

    Tensor operator()(const ConvTranspose& convolution)
    {
        auto window = convolution.window;
        Shape extra;
        for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
            extra.push_back(std::max<std::int64_t>(-window.padAfter[axis], 0));
            window.padAfter[axis] += extra.back();
            if (window.padBefore[axis] < 0)
                throw Unsupported("ONNX has no negative padding");
        }
        auto attributes = attributesOf(window);
        attributes.insert({{"group", convolution.groups}, {"output_padding", extra}});
        return layer("ConvTranspose", attributes);
    }

    Tensor operator()(const Pool& pooled)
    {
        auto attributes = attributesOf(pooled.window);
        if (pooled.op == PoolOp::Maximum)
            return layer("MaxPool", attributes);
        if (pooled.op == PoolOp::Sum) {
            attributes["count_include_pad"] = std::int64_t{1};
            return layer("AveragePool", attributes) * static_cast<double>(elementCount(pooled.window.size));
        }
        // ONNX counts positions through the whole tensor.
        const auto positions = made(m_writer.node("MaxPool", {m_writer.valueOf(m_x)}, attributes, 1));
        return binary(
            BinaryOp::Modulo, positions, static_cast<double>(elementCount(std::span(m_x.shape()).subspan(2))));
    }

    Tensor operator()(const auto& kernel) { throw Unsupported("ONNX has no " + nameOf(Kernel(kernel))); }

private:
    static Attributes attributesOf(const Window& window)
    {
        auto pads = window.padBefore;
        pads.insert(pads.end(), window.padAfter.begin(), window.padAfter.end());
        return {{"kernel_shape", window.size}, {"strides", window.strides}, {"dilations", window.dilations},
            {"pads", pads}};
    }

    Tensor made(ValueId value) { return m_writer.tensorOf(value, m_result); }

    Tensor layer(const std::string& op, Attributes attributes = {})
    {
        std::vector<ValueId> inputs;
        for (const auto& input : m_in)
            inputs.push_back(m_writer.valueOf(input));
        return made(m_writer.node(op, inputs, std::move(attributes)));
    }

    /// Leaves the repeating to ONNX. Along an axis on which every input repeats, the result does.
    Tensor broadcasting(const std::string& op, Attributes attributes = {})
    {
        std::vector<ValueId> inputs;
        Shape shape(m_x.rank(), 1);
        for (const auto& input : m_in) {
            inputs.push_back(m_writer.valueOf(input, true));
            for (std::size_t axis = 0; axis < shape.size(); ++axis)
                shape[axis] = input.strides()[axis] != 0 ? input.shape()[axis] : shape[axis];
        }
        return broadcastTo(m_writer.tensorOf(m_writer.node(op, inputs, std::move(attributes)), {m_result.dtype, shape}),
            m_result.shape);
    }

    NodeWriter& m_writer;
    std::span<const Tensor> m_in;
    const Tensor& m_x;
    const TensorType& m_result;
};

} // namespace

Tensor translated(NodeWriter& writer, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    return std::visit(Translator(writer, inputs, result), kernel);
}

} // namespace tensorscope::onnx
