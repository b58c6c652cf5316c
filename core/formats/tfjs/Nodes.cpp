#include "core/formats/tfjs/Nodes.h"

#include "core/formats/Text.h"
#include "core/formats/tfjs/Assembly.h"
#include "core/tensor/Error.h"
#include "core/text/Unicode.h"

#include <algorithm>

namespace tensorscope::tfjs {
namespace {

/// A few values may stand for a constant of any size, which must not fill the memory.
constexpr std::int64_t largestRepeatedConstant = std::int64_t{1} << 28;

/// By their numbers in the DataType enumeration.
constexpr std::string_view dataTypes[]{"invalid", "float", "double", "int32", "uint8", "int16", "int8", "string",
    "complex64", "int64", "bool", "qint8", "quint8", "qint32", "bfloat16", "qint16", "quint16", "uint16", "complex128",
    "half", "resource", "variant", "uint32", "uint64"};

struct NamedOutput {
    std::string_view opPrefix;
    std::string_view name;
    int index;
};

/// Within a function an output goes by its name. These are the ones that are not their operator's first.
constexpr NamedOutput laterOutputs[]{{"FusedBatchNorm", "batch_mean", 1}, {"FusedBatchNorm", "batch_variance", 2},
    {"ListDiff", "idx", 1}, {"MaxPoolWithArgmax", "argmax", 1}, {"Merge", "value_index", 1},
    {"NonMaxSuppressionV4", "valid_outputs", 1}, {"NonMaxSuppressionV5", "selected_scores", 1},
    {"NonMaxSuppressionV5", "valid_outputs", 2}, {"SparseFillEmptyRows", "output_values", 1},
    {"SparseFillEmptyRows", "empty_row_indicator", 2}, {"SparseFillEmptyRows", "reverse_index_map", 3},
    {"SparseReshape", "output_shape", 1}, {"Switch", "output_true", 1}, {"TensorArrayConcatV3", "lengths", 1},
    {"TensorArrayV3", "flow", 1}, {"TensorListConcat", "lengths", 1}, {"TensorListPopBack", "tensor", 1},
    {"TopKV2", "indices", 1}, {"Unique", "idx", 1}};

std::string dataTypeName(const Json& type)
{
    std::string name = "unknown";
    if (type.is_string())
        name = lowerCased(type.get<std::string>());
    else if (type.is_number_integer() && type.get<std::uint64_t>() < std::size(dataTypes))
        name = dataTypes[type.get<std::size_t>()];
    if (name.starts_with("dt_"))
        name.erase(0, 3);
    return name == "float" ? "float32" : name == "double" ? "float64" : name == "half" ? "float16" : name;
}

/// Base64, or in old files a list of bytes.
std::string bytesOf(const Json& json)
{
    if (!json.is_array())
        return decodeBase64(json.get<std::string>());
    std::string bytes;
    for (const auto& byte : json)
        bytes += static_cast<char>(integerOf(byte));
    return bytes;
}

std::string attributeText(const Json& json)
{
    const auto bytes = bytesOf(json);
    return decodeText(std::as_bytes(std::span(bytes)));
}

std::optional<Shape> sizesOf(const Json& shape)
{
    if (!shape.is_object() || flagAt(shape, "unknownRank"))
        return std::nullopt;
    Shape sizes;
    for (const auto& dimension : listAt(shape, "dim"))
        sizes.push_back(dimension.contains("size") ? integerOf(dimension["size"]) : 0);
    return sizes;
}

template <typename Convert>
auto eachOf(std::span<const Json> items, Convert convert)
{
    std::vector<std::invoke_result_t<Convert, const Json&>> converted;
    std::ranges::transform(items, std::back_inserter(converted), convert);
    return converted;
}

std::optional<Attribute> listAttribute(const Json& list)
{
    if (const auto items = listAt(list, "i"); !items.empty())
        return eachOf(items, integerOf);
    if (const auto items = listAt(list, "f"); !items.empty())
        return eachOf(items, numberOf);
    if (const auto items = listAt(list, "s"); !items.empty())
        return eachOf(items, attributeText);
    if (const auto items = listAt(list, "type"); !items.empty())
        return eachOf(items, dataTypeName);
    return std::nullopt;
}

std::optional<Attribute> nodeAttribute(const Json& json)
{
    if (const auto& value = memberOf(json, "i"); !value.is_null())
        return integerOf(value);
    if (const auto& value = memberOf(json, "f"); !value.is_null())
        return numberOf(value);
    if (json.contains("b"))
        return std::int64_t{flagAt(json, "b") ? 1 : 0};
    if (const auto& value = memberOf(json, "s"); !value.is_null())
        return attributeText(value);
    if (const auto& value = memberOf(json, "type"); !value.is_null())
        return dataTypeName(value);
    if (auto sizes = sizesOf(memberOf(json, "shape")))
        return *std::move(sizes);
    return listAttribute(memberOf(json, "list"));
}

/// A TensorProto. Converters move the values to the weights, but a graph that was made by other means may hold them.
Value heldValue(const Json& tensor)
{
    auto value = declaredBy(memberOf(tensor, "dtype"), {});
    if (!value.dtype)
        return value;
    const auto dtype = *value.dtype;
    const auto shape = sizesOf(memberOf(tensor, "tensorShape")).value_or(Shape());
    const auto count = elementCount(shape);
    Data listed(dtype, {0});
    for (const auto* key : {"floatVal", "doubleVal"})
        listed = listAt(tensor, key).empty() ? listed : Data::of(eachOf(listAt(tensor, key), numberOf));
    const auto whole = [](const Json& item) { return item.is_boolean() ? item.get<bool>() : integerOf(item); };
    for (const auto* key : {"intVal", "int64Val", "boolVal"})
        listed = listAt(tensor, key).empty() ? listed : Data::of(eachOf(listAt(tensor, key), whole));
    if (const auto& content = memberOf(tensor, "tensorContent"); !content.is_null() && !bytesOf(content).empty()) {
        const auto bytes = bytesOf(content);
        if (bytes.size() != count * sizeOf(dtype))
            fail("its {} bytes do not make {} of {}", bytes.size(), shapeText(shape), nameOf(dtype));
        listed = Data::fromBytes(dtype == DType::Bool ? DType::UInt8 : dtype, {count}, std::as_bytes(std::span(bytes)));
    }
    if ((listed.size() == 0 && count > 0) || (listed.size() < count && count > largestRepeatedConstant))
        return value;
    // The last value repeats.
    value.constant = {dtype, shape, [dtype, shape, given = listed.converted(dtype)] {
                          Data data(dtype, shape);
                          for (std::int64_t i = 0; i < data.size(); ++i) {
                              std::memcpy(&data.writableBytes()[i * sizeOf(dtype)],
                                  &given.bytes()[std::min(i, given.size() - 1) * sizeOf(dtype)], sizeOf(dtype));
                          }
                          return data;
                      }};
    return value;
}

void readAttributes(const Json& attributes, GraphNode& node)
{
    for (const auto& [key, json] : attributes.items()) {
        // Those are the notes of TensorFlow's optimiser.
        if (key.starts_with('_'))
            continue;
        if (json.contains("func"))
            node.functions[key] = textAt(json["func"], "name");
        for (int index = 0; const auto& function : listAt(memberOf(json, "list"), "func"))
            node.functions[fmt::format("{}_{}", key, index++)] = textAt(function, "name");
        if (auto attribute = nodeAttribute(json))
            node.attributes[key] = *std::move(attribute);
    }
    if (node.op == "Const")
        node.declared = heldValue(memberOf(memberOf(attributes, "value"), "tensor"));
    else if (node.op.starts_with("Placeholder"))
        node.declared = declaredBy(
            memberOf(memberOf(attributes, "dtype"), "type"), memberOf(memberOf(attributes, "shape"), "shape"));
}

} // namespace

std::string Port::name() const
{
    return index == 0 ? node : fmt::format("{}:{}", node, index);
}

Port portOf(std::string_view text, const std::unordered_map<std::string, std::string>& opsByName)
{
    const auto colon = text.rfind(':');
    const auto number =
        colon == std::string_view::npos ? std::nullopt : spelledNumber<std::int64_t>(text.substr(colon + 1));
    if (!number)
        return {std::string(text)};
    if (*number < 0 || *number >= mostPorts)
        fail("{} is no output; a node has at most {}", text, mostPorts);
    Port port{std::string(text.substr(0, colon)), *number};
    const auto inner = port.node.rfind(':');
    const auto maker = inner == std::string::npos ? opsByName.end() : opsByName.find(port.node.substr(0, inner));
    if (maker == opsByName.end())
        return port;
    for (const auto& [opPrefix, name, index] : laterOutputs)
        port.index += maker->second.starts_with(opPrefix) && port.node.substr(inner + 1) == name ? index : 0;
    port.node.resize(inner);
    return port;
}

std::unordered_map<std::string, std::string> opsOf(std::span<const Json> nodes)
{
    std::unordered_map<std::string, std::string> ops;
    for (const auto& node : nodes) {
        const auto name = textAt(node, "name");
        if (name.empty() || textAt(node, "op").empty())
            fail("node {} of its graph lacks a name or an op", ops.size());
        if (!ops.emplace(name, textAt(node, "op")).second)
            fail("two nodes are called {}", name);
    }
    return ops;
}

std::vector<GraphNode> readNodes(std::span<const Json> nodes)
{
    const auto ops = opsOf(nodes);
    std::vector<GraphNode> result;
    for (const auto& json : nodes) {
        auto& node = result.emplace_back(GraphNode{textAt(json, "name"), textAt(json, "op")});
        try {
            for (const auto& input : listAt(json, "input")) {
                const auto text = input.get<std::string>();
                if (text.starts_with('^'))
                    node.controls.push_back(text.substr(1));
                else
                    node.inputs.push_back(portOf(text, ops));
            }
            readAttributes(memberOf(json, "attr"), node);
        } catch (const Error& error) {
            fail("{} ({}): {}", node.name, node.op, error.what());
        } catch (const Json::exception&) {
            fail("{} ({}): an input or an attribute is of the wrong kind", node.name, node.op);
        }
        // Freezing a graph leaves these where a loop was handed variables. Nothing computes with them.
        if (node.op == "Placeholder" && node.name.find("unused_control_flow_input") != std::string::npos) {
            node.op = "Const";
            node.declared = {.constant = Constant{DType::Int32, {}, [] { return Data::scalar(0, DType::Int32); }}};
        }
        // Their further inputs are only for their messages.
        if ((node.op == "Assert" || node.op == "Print") && node.inputs.size() > 1)
            node.inputs.resize(1);
    }
    return result;
}

Value declaredBy(const Json& type, const Json& shape)
{
    Value value;
    if (!type.is_null()) {
        value.dtype = dtypeNamed(dataTypeName(type));
        value.foreignType = value.dtype ? "" : dataTypeName(type);
    }
    if (const auto sizes = sizesOf(shape))
        value.shape = inputDimensions(*sizes);
    return value;
}

} // namespace tensorscope::tfjs
