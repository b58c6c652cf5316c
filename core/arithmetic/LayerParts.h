#pragma once

#include "core/arithmetic/Equation.h"
#include "core/debug/Run.h"

#include <deque>
#include <set>

namespace tensorscope {

/// The tensors of one layer, going forward and backward, that an equation can name. A gradient is made of primitives
/// as a result is, so both have a history to read their cells' terms from.
class LayerParts {
public:
    enum class Role : std::uint8_t {
        Operand,
        Result,
        Upstream, ///< a result's gradient
        Contribution, ///< what the layer adds to an operand's gradient
        Total, ///< an operand's gradient over all its uses, which is no part of one layer
        Inner,
        Number ///< depends on no operand but literals
    };

    struct Part {
        Tensor tensor;
        Role role = Role::Inner;
        std::size_t index = 0; ///< among the layer's operands or results
        std::string symbol; ///< of the tensor, or of the one whose gradient it is
        bool isGradient = false;
        bool isNamed = true; ///< else it is written out in place wherever it can be
    };

    /// An operand without a symbol is a literal. `upstream` has the results' gradients, or is empty going forward.
    LayerParts(const LayerTrace& trace, const std::vector<std::string>& operands,
        const std::vector<std::string>& results, const std::vector<Tensor>& upstream = {});

    const Part& operator[](int part) const { return m_parts[part]; }
    /// PartCell::none if the layer has no such part.
    int find(Role role, std::size_t index) const;

    /// The part of a node's input, which is an inner one or a number unless it is known.
    int partOf(const Tensor& input);
    bool isNamed(const Tensor& tensor) const;
    bool isNumber(const Tensor& tensor) const { return !tensor.node() || m_literals.contains(tensor.node().get()); }
    /// Gives an inner part a letter, if it has none.
    void giveLetter(int part);
    /// A softmax or a normalisation in simpler primitives; null for any other node.
    const Tensor* spelledOut(const Node& node);

private:
    int add(Part part);
    /// Unless it is a named part, or only moves one's cells.
    void name(const Tensor& tensor, const std::string& symbol, bool isGradient = false);
    void nameInner(std::span<const Tensor> results);
    void differentiate(const LayerTrace& trace, const std::vector<std::string>& operands,
        const std::vector<std::string>& results, const std::vector<Tensor>& upstream);
    void findLiterals(std::span<const Tensor> roots);
    std::string unused(std::string symbol) const;

    std::deque<Part> m_parts;
    std::map<const void*, int> m_known; ///< by its node, or by its own address if it has none
    std::set<const Node*> m_literals;
    std::map<const Node*, Tensor> m_spelled;
};

} // namespace tensorscope
