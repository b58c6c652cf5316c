#include "core/edit/Change.h"

#include "core/edit/AttributeText.h"
#include "core/graph/Edits.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tensorscope {

namespace {

/// Where began with version 9 of ONNX's operators.
constexpr int leastEditVersion = 9;
/// A mask has a cell for each of the tensor's.
constexpr std::int64_t mostPaintedCells = std::int64_t{1} << 28;

void setCell(Data& data, std::int64_t position, const Data& value)
{
    std::memcpy(data.writableBytes().data() + position * value.byteCount(), value.bytes().data(), value.byteCount());
}

Data filledWith(double value, DType dtype, const Shape& shape)
{
    Data data(dtype, shape);
    const auto cell = Data::scalar(value, dtype);
    for (std::int64_t position = 0; position < data.size(); ++position)
        setCell(data, position, cell);
    return data;
}

/// The row-major positions of a region in an array.
std::vector<std::int64_t> positionsIn(const Shape& region, const Shape& shape)
{
    std::vector<std::int64_t> positions{0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool isWhole = region[axis] == Change::all;
        std::vector<std::int64_t> longer;
        for (const auto start : positions) {
            for (std::int64_t i = 0; i < (isWhole ? shape[axis] : 1); ++i)
                longer.push_back(start * shape[axis] + (isWhole ? i : region[axis]));
        }
        positions = std::move(longer);
    }
    return positions;
}

void expectSound(const Change& change)
{
    if (change.kind == Change::Kind::Zero || change.kind == Change::Kind::Scale) {
        const auto fits = [](std::int64_t position, std::int64_t size) { return position >= -1 && position < size; };
        if (!std::ranges::equal(change.region, change.shape, fits))
            fail("the part that is changed lies outside {}", shapeText(change.shape));
    }
    const auto count = elementCount(change.shape);
    if (change.kind == Change::Kind::Paint && count > mostPaintedCells)
        fail("a tensor of more than {} cells cannot be painted", mostPaintedCells);
    if (std::ranges::any_of(change.cells, [&](std::int64_t cell) { return cell < 0 || cell >= count; }))
        fail("a painted cell lies outside {}", shapeText(change.shape));
    if (change.kind == Change::Kind::Replace && change.data.shape() != change.shape)
        fail("it is {}, but {} is {}", shapeText(change.shape), change.file, shapeText(change.data.shape()));
    if (change.kind == Change::Kind::Add
        && (change.shape.empty() || !isFloating(change.dtype) || change.data.size() != change.shape.back()))
        fail("a direction has a number for each position along the last axis of {} {}, but {} is {}",
            nameOf(change.dtype), shapeText(change.shape), change.file, shapeText(change.data.shape()));
    if (change.kind == Change::Kind::Scale && !isFloating(change.dtype))
        fail("only floating values can be scaled, and these are {}", nameOf(change.dtype));
    if (change.kind == Change::Kind::Paint && !isFloating(change.dtype)
        && Data::scalar(change.number, change.dtype).at(0) != change.number)
        fail("{} is not a value of {}", change.number, nameOf(change.dtype));
}

Data changedArray(const Data& before, const Change& change)
{
    if (before.shape() != change.shape)
        fail("it is {}, but was {} when it was changed", shapeText(before.shape()), shapeText(change.shape));
    if (change.kind == Change::Kind::Replace)
        return change.data.converted(before.dtype());
    if (change.kind == Change::Kind::Add) {
        auto sums = before.toDoubles();
        for (std::int64_t cell = 0; auto& sum : sums)
            sum += change.number * change.data.at(cell++ % change.data.size());
        return Data::of(sums, before.shape()).converted(before.dtype());
    }
    auto data = Data::fromBytes(before.dtype(), before.shape(), before.bytes());
    const bool scales = change.kind == Change::Kind::Scale;
    const auto value = Data::scalar(change.number, data.dtype());
    for (const auto cell : change.kind == Change::Kind::Paint ? change.cells : positionsIn(change.region, change.shape))
        setCell(data, cell, scales ? Data::scalar(before.at(cell) * change.number, data.dtype()) : value);
    return data;
}

class ModelChanger {
public:
    explicit ModelChanger(EditedModel& result) : m_result(result), m_model(*result.base), m_graph(m_model.graph) {}

    ValueId apply(const Change& change)
    {
        if (change.kind == Change::Kind::Attribute) {
            setAttribute(change);
            return noValue;
        }
        const auto id = m_graph.findValue(change.target);
        if (id == noValue)
            fail("the model has no such tensor");
        expectSound(change);
        if (const auto constant = m_graph.value(id).constant) {
            setArray(id, changedArray(constant->load(), change));
            return id;
        }
        return change.kind == Change::Kind::Paint ? paint(id, change) : follow(id, change);
    }

    Model take() { return std::move(m_model); }

private:
    void setAttribute(const Change& change)
    {
        const auto id = m_graph.findLayer(change.target);
        if (id == noLayer)
            fail("the model has no such layer");
        if (change.attribute.empty())
            fail("an attribute needs a name");
        auto& attributes = m_graph.layers[id].attributes;
        const auto old = attributes.find(change.attribute);
        auto value = parseAttribute(change.text, old == attributes.end() ? nullptr : &old->second);
        attributes[change.attribute] = std::move(value);
        m_result.settings[change.target][change.attribute] = change.text;
    }

    void setArray(ValueId id, const Data& data)
    {
        m_result.arrays[id] = data;
        replaceConstants(m_graph, {{id, constantOf(data)}});
    }

    ValueId addArray(const std::string& name, const Data& data)
    {
        const auto id = addValue(m_graph, name, constantOf(data));
        m_result.arrays[id] = data;
        return id;
    }

    /// Masks are as small as broadcasting allows, so that a channel stays changed in an input of another size.
    ValueId follow(ValueId id, const Change& change)
    {
        if (change.kind == Change::Kind::Replace)
            return insert(id, {Data::scalar(1, DType::Bool), change.data.converted(change.dtype)});
        if (change.kind == Change::Kind::Add) {
            auto direction = change;
            direction.shape = {change.shape.back()};
            return insert(id, {changedArray(filledWith(0, change.dtype, direction.shape), direction)}, "Add");
        }
        auto shape = change.shape;
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            shape[axis] = change.region[axis] == Change::all ? 1 : shape[axis];
        const bool scales = change.kind == Change::Kind::Scale;
        auto mask = filledWith(scales ? 1 : 0, scales ? change.dtype : DType::Bool, shape);
        setCell(
            mask, positionsIn(change.region, shape).front(), Data::scalar(scales ? change.number : 1, mask.dtype()));
        // A product with zero would leave a NaN as it is.
        return scales ? insert(id, {mask}, "Mul") : insert(id, {mask, Data::scalar(change.number, change.dtype)});
    }

    /// Strokes on one tensor share a layer.
    ValueId paint(ValueId id, const Change& change)
    {
        if (!m_painted.contains(id) || m_result.arrays.at(m_painted.at(id).first).shape() != change.shape) {
            id = insert(id, {filledWith(0, DType::Bool, change.shape), filledWith(0, change.dtype, change.shape)});
            const auto& inputs = m_graph.layer(m_graph.value(id).producer).inputs;
            m_painted[id] = {inputs[0], inputs[1]};
        }
        const auto [mask, values] = m_painted.at(id);
        for (const auto& [array, number] : {std::pair(mask, 1.0), std::pair(values, change.number)}) {
            auto& data = m_result.arrays.at(array);
            const auto value = Data::scalar(number, data.dtype());
            for (const auto cell : change.cells)
                setCell(data, cell, value);
        }
        return id;
    }

    /// Beside a layer that has a module to itself, or else inside the module that it shares.
    std::vector<std::string> scopeAfter(ValueId id) const
    {
        const auto producer = m_graph.value(id).producer;
        if (producer == noLayer)
            return {m_graph.value(id).name};
        const auto& layer = m_graph.layer(producer);
        auto scope = layer.scope;
        const auto shares = [&](const Layer& other) {
            return !other.isConstant && std::ranges::mismatch(scope, other.scope).in1 == scope.end();
        };
        if (scope.empty() || std::ranges::count_if(m_graph.layers, shares) > 1)
            scope.push_back(scope.empty() ? layer.name : layer.op);
        return scope;
    }

    /// Adds Where(mask, values, x), or an operator of one array and x, after x, and gives the tensor that stands for x
    /// from then on.
    ValueId insert(ValueId x, const std::vector<Data>& arrays, const char* op = "Where")
    {
        const auto producer = m_graph.value(x).producer;
        const auto declared = m_model.vocabularies.find("onnx");
        Layer layer{.vocabulary = "onnx",
            .op = op,
            .version = std::max(leastEditVersion, declared == m_model.vocabularies.end() ? 0 : declared->second),
            .scope = scopeAfter(x)};
        const auto stem = layer.scope.back().substr(0, layer.scope.back().rfind(" edit "));
        do {
            layer.scope.back() = fmt::format("{} edit {}", stem, ++m_inserted);
            layer.name = fmt::format("/{}/{}", fmt::join(layer.scope, "/"), layer.op);
        } while (m_graph.findLayer(layer.name) != noLayer);
        for (const auto& array : arrays)
            layer.inputs.push_back(addArray(layer.name + (array.dtype() == DType::Bool ? "_mask" : "_values"), array));

        const auto fresh = addValue(m_graph, layer.name + (producer == noLayer ? "_output" : "_input"));
        if (producer == noLayer) {
            for (auto& each : m_graph.layers) {
                if (std::ranges::count(each.captures, x) > 0)
                    fail("the subgraphs of {} read this input; give it another file instead", each.name);
                std::ranges::replace(each.inputs, x, fresh);
            }
        } else {
            std::ranges::replace(m_graph.layers[producer].outputs, x, fresh);
        }
        layer.inputs.push_back(producer == noLayer ? x : fresh);
        layer.outputs.push_back(producer == noLayer ? fresh : x);
        m_graph.layers.insert(m_graph.layers.begin() + producer + 1, std::move(layer));
        relink(m_graph);
        m_painted.erase(x);
        return producer == noLayer ? fresh : x;
    }

    EditedModel& m_result;
    Model m_model;
    Graph& m_graph;
    std::map<ValueId, std::pair<ValueId, ValueId>> m_painted; ///< the mask and the values that make each
    int m_inserted = 0;
};

std::string regionText(const Shape& region)
{
    if (std::ranges::count(region, Change::all) == std::ssize(region))
        return "all";
    std::vector<std::string> parts;
    for (const auto position : region)
        parts.push_back(position == Change::all ? ":" : std::to_string(position));
    return fmt::format("[{}]", fmt::join(parts, ", "));
}

} // namespace

std::string_view nameOf(Change::Kind kind)
{
    constexpr std::array names{"zero", "scale", "paint", "replace", "attribute", "add"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string describe(const Change& change)
{
    switch (change.kind) {
    case Change::Kind::Zero:
        return "Zeroed " + regionText(change.region);
    case Change::Kind::Scale:
        return fmt::format("Scaled {} by {}", regionText(change.region), change.number);
    case Change::Kind::Paint:
        return change.cells.size() == 1
            ? fmt::format("Set [{}] to {}", fmt::join(indexOf(change.cells[0], change.shape), ", "), change.number)
            : fmt::format("Painted {} cells with {}", change.cells.size(), change.number);
    case Change::Kind::Replace:
        return "Replaced by " + change.file.substr(change.file.rfind('/') + 1);
    case Change::Kind::Add:
        return fmt::format("Added {} times {}", change.number, change.file.substr(change.file.rfind('/') + 1));
    case Change::Kind::Attribute:
        break;
    }
    return fmt::format("Set {} to {}", change.attribute, change.text);
}

EditedModel applyChanges(std::shared_ptr<const Model> base, std::vector<Change> changes)
{
    EditedModel result{base, std::move(changes), std::move(base)};
    if (result.changes.empty())
        return result;
    ModelChanger changer(result);
    for (const auto& change : result.changes) {
        try {
            result.results.push_back(changer.apply(change));
        } catch (const Error& error) {
            throw UnfitChange(
                fmt::format("{} cannot be changed: {}", change.target, error.what()), result.results.size());
        }
    }
    result.model = std::make_shared<const Model>(changer.take());
    return result;
}

} // namespace tensorscope
