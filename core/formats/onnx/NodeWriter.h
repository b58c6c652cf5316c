#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Backend.h"

#include <set>

namespace tensorscope::onnx {

/// A backend that computes nothing but literals, and writes each other kernel as ONNX layers. Asking it for values
/// that it lacks throws ValuesUnknown.
class NodeWriter final : public Backend {
public:
    static constexpr int opset = 20;

    /// No value that it makes up gets a reserved name.
    NodeWriter(std::shared_ptr<Backend> host, std::set<std::string> reserved);

    /// An input if it has no constant, and else a weight.
    Tensor add(Value value, const TensorType& type);
    /// The layers that follow are named after this scope.
    void enter(std::vector<std::string> scope) { m_scope = std::move(scope); }
    /// Gives a result the name that it had, if it is all of the latest layer's.
    void rename(const Tensor& result, const std::string& name);
    void addOutput(const Tensor& result, const std::string& name);
    const Graph& graph() const { return m_graph; }

    std::shared_ptr<Buffer> upload(const Data& data) override;
    std::vector<Data> download(std::span<const Tensor> tensors) override;
    std::vector<Statistics> statistics(std::span<const Tensor> tensors) override;
    std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) override;
    void beginInterval(std::int64_t /*tag*/, bool /*timed*/) override {}
    void endInterval() override {}
    std::vector<Interval> takeIntervals() override { return {}; }

    // What the translations of the kernels are made of.

    /// A layer, and one of its outputs.
    ValueId node(
        const std::string& op, std::vector<ValueId> inputs, Attributes attributes = {}, std::size_t output = 0);
    ValueId literal(const Data& data);
    ValueId list(const std::vector<std::int64_t>& integers) { return literal(Data::of(integers)); }
    /// A view, as reshapes, slices and transpositions of its buffer. If it is `compact`, the axes along which it only
    /// repeats have the size 1.
    ValueId valueOf(const Tensor& x, bool compact = false);
    Tensor tensorOf(ValueId value, const TensorType& type);

protected:
    Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) override;

private:
    class Symbol;

    ValueId newValue(const std::string& name);
    Tensor onHost(const Tensor& x);
    ValueId reshaped(ValueId value, const Shape& from, const Shape& to);
    ValueId withoutRepeats(const Tensor& x, const Shape& shape);

    Graph m_graph;
    std::vector<std::string> m_scope;
    std::set<std::string> m_reserved;
    std::set<std::string> m_given; ///< the reserved names that are in use
    std::map<std::string, int> m_uses;
};

/// Writes one kernel. Fails for those that only gradients need.
Tensor translated(NodeWriter& writer, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);

} // namespace tensorscope::onnx
