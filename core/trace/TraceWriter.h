#pragma once

#include "core/graph/GraphBuilder.h"
#include "core/trace/Origin.h"

#include <set>

namespace tensorscope {

/// Turns origins into the layers and values of one graph, under distinct names.
class TraceWriter {
public:
    enum class Purpose : std::uint8_t {
        Show, ///< variables become inputs
        Export, ///< the same, in plain ONNX
        Store, ///< plain ONNX in which variables become weights
        Body ///< a subgraph, whose variables have all been added as inputs
    };

    explicit TraceWriter(Purpose purpose) : m_purpose(purpose), m_builder("trace") {}

    /// Keeps a name for addOutput().
    void reserve(const std::string& name) { m_reserved.insert(name); }
    /// Makes a tensor an input, however it was made. Comes before write().
    void addInput(const TraceSource& source, const std::string& name, const std::optional<TensorType>& type);
    void write(std::span<const TraceSource> results);
    /// Comes after write().
    void addOutput(const TraceSource& source, const std::string& name, const std::optional<TensorType>& type);

    ValueId valueOf(const TraceSource& source) const { return source.origin ? m_values.at(source) : noValue; }
    const std::map<ValueId, Data>& variables() const { return m_variables; }
    const std::vector<std::vector<int>>& lines() const { return m_lines; }
    Graph finish() &&;

private:
    bool isPlain() const { return m_purpose == Purpose::Export || m_purpose == Purpose::Store; }
    /// What an origin's layer takes in place of one of its inputs, which may be an implied cast.
    TraceSource operandFor(const Origin& reader, const TraceSource& input) const;
    std::string freshName(const std::string& wanted);
    ValueId addValue(const std::string& wanted, const std::vector<int>& lines);
    std::vector<std::string> scopeOf(const Origin& origin);
    void writeLeaf(const std::shared_ptr<Origin>& origin);
    void writeOperation(const std::shared_ptr<Origin>& origin);
    void writePassages(const Origin& origin, Layer& layer);
    void writeModel(const std::shared_ptr<Origin>& origin, const std::set<int>& wanted);

    Purpose m_purpose;
    GraphBuilder m_builder;
    std::map<TraceSource, ValueId> m_values;
    std::vector<TraceSource> m_stops;
    std::map<std::string, int> m_uses; ///< of each name
    std::set<std::string> m_reserved;
    std::map<const Scope*, std::string> m_scopeNames;
    std::map<const Scope*, int> m_scopeSizes;
    std::map<ValueId, Data> m_variables;
    std::vector<std::vector<int>> m_lines;
};

} // namespace tensorscope
