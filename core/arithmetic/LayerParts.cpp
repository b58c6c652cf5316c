#include "core/arithmetic/LayerParts.h"

#include "core/autodiff/Walker.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Null unless the node is such a kernel.
template <typename Kind>
const Kind* kernelOf(const Node& node)
{
    return node.primitive && !node.rule ? std::get_if<Kind>(std::get_if<Kernel>(&*node.primitive)) : nullptr;
}

/// Whether its cells are its input's, in the same order.
bool keepsOrder(const Node& node)
{
    return node.primitive
        && (std::holds_alternative<primitive::Reshape>(*node.primitive)
            || std::holds_alternative<primitive::Transfer>(*node.primitive)
            || kernelOf<primitive::Copy>(node) != nullptr);
}

bool isView(const Node& node)
{
    return keepsOrder(node) || (node.primitive && !std::holds_alternative<Kernel>(*node.primitive));
}

} // namespace

LayerParts::LayerParts(const LayerTrace& trace, const std::vector<std::string>& operands,
    const std::vector<std::string>& results, const std::vector<Tensor>& upstream)
{
    for (std::size_t slot = 0; slot < trace.inputs.size(); ++slot) {
        const auto& input = trace.inputs[slot];
        if (input.node() && operands[slot].empty())
            m_literals.insert(input.node().get());
        else if (input.node())
            m_known[input.node().get()] = add({input, Role::Operand, slot, operands[slot]});
    }
    std::vector<Tensor> outputs;
    for (std::size_t i = 0; i < std::min(trace.outputs.size(), results.size()); ++i) {
        if (!trace.outputs[i].node())
            continue;
        const auto part = add({outputs.emplace_back(trace.outputs[i]), Role::Result, i, results[i]});
        // A rule reads the kernel's result, which may have been reshaped since.
        for (const auto* node = outputs.back().node().get(); node != nullptr && node->primitive;
            node = keepsOrder(*node) ? node->inputs.front().node().get() : nullptr)
            m_known.try_emplace(node, part);
    }
    findLiterals(outputs);
    nameInner(outputs);
    if (!upstream.empty())
        differentiate(trace, operands, results, upstream);
}

int LayerParts::add(Part part)
{
    m_parts.push_back(std::move(part));
    return static_cast<int>(m_parts.size()) - 1;
}

void LayerParts::findLiterals(std::span<const Tensor> roots)
{
    const Tape tape(roots);
    for (auto position = tape.size(); position-- > 0;) {
        const auto& node = *tape[position];
        if (node.primitive && std::ranges::all_of(node.inputs, [&](const Tensor& input) { return isNumber(input); }))
            m_literals.insert(&node);
    }
}

void LayerParts::nameInner(std::span<const Tensor> results)
{
    const Tape tape(results);
    for (std::size_t position = 0; position < tape.size(); ++position) {
        const auto& node = tape[position];
        if (const auto* softmax = kernelOf<primitive::Softmax>(*node)) {
            name(node->value.withNode(node), softmax->logarithm ? "ℓ" : "p");
            name(node->inputs.front(), "s");
        } else if (kernelOf<primitive::Normalize>(*node) != nullptr) {
            name(node->value.withNode(node), "z");
        }
    }
}

void LayerParts::differentiate(const LayerTrace& trace, const std::vector<std::string>& operands,
    const std::vector<std::string>& results, const std::vector<Tensor>& upstream)
{
    std::vector<Seed> seeds;
    for (std::size_t i = 0; i < upstream.size(); ++i) {
        if (!upstream[i] || !trace.outputs[i].node())
            continue;
        const auto leaf = upstream[i].requiringGradient();
        m_known[leaf.node().get()] = add({leaf, Role::Upstream, i, results[i], true});
        seeds.push_back({trace.outputs[i], leaf});
    }
    WalkOptions options{.differentiable = true};
    for (const auto& part : m_parts) {
        if (part.role == Role::Operand)
            options.wanted.push_back(part.tensor);
    }
    Walker walker(seeds, options);
    while (!walker.finished()) {
        const auto step = walker.step();
        if (const auto known = m_known.find(step.node.get());
            known != m_known.end() && m_parts[known->second].role == Role::Inner)
            name(step.upstream, m_parts[known->second].symbol, true);
    }
    const auto gradients = walker.gradients();
    std::vector<Tensor> given;
    for (std::size_t slot = 0; slot < trace.inputs.size(); ++slot) {
        if (const auto& input = trace.inputs[slot]; input.node() && gradients.reach(input))
            add({given.emplace_back(gradients.wrt(input)), Role::Contribution, slot, operands[slot], true});
    }
    findLiterals(given);
}

void LayerParts::name(const Tensor& tensor, const std::string& symbol, bool isGradient)
{
    const auto* source = &tensor;
    while (!isNumber(*source) && !isNamed(*source) && isView(*source->node()))
        source = &source->node()->inputs.front();
    if (!isNumber(*source) && !isNamed(*source))
        m_known[tensor.node().get()] = add({tensor, Role::Inner, 0, isGradient ? symbol : unused(symbol), isGradient});
}

std::string LayerParts::unused(std::string symbol) const
{
    const auto isTaken = [&](const std::string& name) { return std::ranges::count(m_parts, name, &Part::symbol) > 0; };
    const auto stem = symbol;
    for (int number = 2; isTaken(symbol); ++number)
        symbol = stem + std::to_string(number);
    return symbol;
}

int LayerParts::find(Role role, std::size_t index) const
{
    const auto found =
        std::ranges::find_if(m_parts, [&](const Part& part) { return part.role == role && part.index == index; });
    return found == m_parts.end() ? PartCell::none : static_cast<int>(found - m_parts.begin());
}

int LayerParts::partOf(const Tensor& input)
{
    const auto [known, isNew] =
        m_known.try_emplace(input.node() ? static_cast<const void*>(input.node().get()) : &input);
    if (isNew)
        known->second = add({.tensor = input, .role = isNumber(input) ? Role::Number : Role::Inner, .isNamed = false});
    return known->second;
}

bool LayerParts::isNamed(const Tensor& tensor) const
{
    const auto known = m_known.find(tensor.node().get());
    return known != m_known.end() && m_parts[known->second].isNamed;
}

void LayerParts::giveLetter(int part)
{
    if (!m_parts[part].symbol.empty())
        return;
    for (const auto* letter : {"u", "v", "w"}) {
        if (unused(letter) == letter) {
            m_parts[part].symbol = letter;
            return;
        }
    }
    m_parts[part].symbol = unused("u");
}

const Tensor* LayerParts::spelledOut(const Node& node)
{
    const auto* softmax = kernelOf<primitive::Softmax>(node);
    const auto* normalize = kernelOf<primitive::Normalize>(node);
    if (softmax == nullptr && normalize == nullptr)
        return nullptr;
    auto& spelled = m_spelled[&node];
    if (spelled)
        return &spelled;
    const auto named = [&](const Tensor& tensor, const std::string& symbol) {
        name(tensor, symbol);
        return tensor;
    };
    auto x = cast(node.inputs.front(), promote(node.value.dtype(), DType::Float32));
    if (softmax != nullptr) {
        // The textbook's form, unless its powers would leave float32's range.
        constexpr double largestExponent = 60;
        const Axes axes{static_cast<std::int64_t>(softmax->axis)};
        const auto greatest = reduce(ReduceOp::Maximum, x, axes, true);
        const bool fits =
            reduce(ReduceOp::Maximum, abs(greatest.detached()), allAxes(x)).toData().at(0) < largestExponent;
        if (!fits)
            x = x - named(greatest, "max");
        const auto total = named(sum(exp(x), axes, true), "Z");
        spelled = softmax->logarithm ? x - log(total) : exp(x) / total;
    } else {
        auto axes = allAxes(x);
        axes.erase(axes.begin(), axes.begin() + static_cast<std::int64_t>(normalize->firstAxis));
        const auto deviation = normalize->centred ? named(x - named(mean(x, axes, true), "μ"), "d") : x;
        const auto square = mean(deviation * deviation, axes, true) + normalize->epsilon;
        spelled = deviation / sqrt(named(square, normalize->centred ? "σ²" : "r²"));
    }
    return &spelled;
}

} // namespace tensorscope
