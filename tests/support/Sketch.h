#pragma once

#include "core/graph/GraphBuilder.h"

#include <random>

namespace tensorscope::test {

/// Writes a model layer by layer. A layer's one output has the layer's name.
class Sketch {
public:
    using Names = std::vector<std::string>;

    Sketch& input(const std::string& name, std::vector<Dimension> shape = {}, DType dtype = DType::Float32)
    {
        const auto id = m_builder.valueNamed(name);
        m_builder.value(id).dtype = dtype;
        m_builder.value(id).shape = std::move(shape);
        m_builder.addInput(id);
        return *this;
    }

    Sketch& weight(const std::string& name, const Data& data)
    {
        m_builder.value(m_builder.valueNamed(name)).constant = {data.dtype(), data.shape(), [data] { return data; }};
        return *this;
    }

    Sketch& layer(const std::string& name, const std::string& op, const Names& inputs, Names scope = {})
    {
        Layer layer{.name = name, .vocabulary = "onnx", .op = op, .version = 21, .scope = std::move(scope)};
        for (const auto& input : inputs)
            layer.inputs.push_back(m_builder.valueNamed(input));
        layer.outputs = {m_builder.valueNamed(name)};
        m_builder.addLayer(std::move(layer));
        return *this;
    }

    Graph graph(const Names& outputs)
    {
        for (const auto& name : outputs)
            m_builder.addOutput(m_builder.valueNamed(name));
        return std::move(m_builder).finish();
    }

    std::shared_ptr<const Model> model(const Names& outputs)
    {
        return std::make_shared<Model>(Model{.graph = graph(outputs)});
    }

private:
    GraphBuilder m_builder;
};

/// Layers that read up to three earlier values, near and far, in scopes that are left and entered again.
inline Graph randomGraph(unsigned seed)
{
    std::mt19937 random(seed);
    Sketch sketch;
    Sketch::Names values{"x", "mask"};
    Sketch::Names scope;
    sketch.input("x").input("mask");
    for (auto left = 1 + random() % 60; left > 0; --left) {
        if (random() % 3 == 0)
            scope.resize(random() % (scope.size() + 1));
        if (random() % 3 == 0)
            scope.emplace_back(1, static_cast<char>('a' + random() % 3));
        Sketch::Names inputs(random() % 4);
        for (auto& input : inputs) {
            const auto reach = random() % 4 == 0 ? values.size() : 2;
            input = values[values.size() - 1 - random() % reach];
        }
        values.push_back("n" + std::to_string(left));
        sketch.layer(values.back(), "Sum", inputs, scope);
    }
    return sketch.graph({values.back(), values[random() % values.size()]});
}

/// Negations, one after the other, from "0" to the output that is named after their number.
inline Graph chain(int length)
{
    Sketch sketch;
    sketch.input("0");
    for (int i = 1; i <= length; ++i)
        sketch.layer(std::to_string(i), "Neg", {std::to_string(i - 1)});
    return sketch.graph({std::to_string(length)});
}

} // namespace tensorscope::test
