#pragma once

#include "core/cpu/Workspace.h"

#include <oneapi/dnnl/dnnl.hpp>

#include <functional>
#include <map>

namespace tensorscope::cpu {

/// A compiled oneDNN primitive, with the layout in which it wants its weight.
struct Plan {
    dnnl::primitive primitive;
    dnnl::memory::desc weight;
    dnnl::memory::desc scratch;
};

/// Bytes in a layout of oneDNN's, with their owner if they are no tensor's.
struct Operand {
    dnnl::memory::desc layout;
    std::byte* bytes = nullptr;
    std::shared_ptr<std::byte> owner;
};

/// Compiles each plan once, packs each constant weight once, and runs them.
class Plans {
public:
    using Key = std::vector<std::int64_t>;
    using Describe = std::function<dnnl::primitive_desc(const dnnl::primitive_attr&)>;

    const dnnl::engine& engine() const { return m_engine; }
    /// The plan under a key, made on first use; none if oneDNN has only its slow reference code.
    std::optional<Plan> find(Key key, const Describe& describe, Workspace& work);
    /// Prepares something the first time that its key is given, and remembers the outcome.
    std::optional<Plan> once(Key key, const std::function<std::optional<Plan>()>& prepare, Workspace& work);
    void run(const Plan& plan, const std::vector<std::pair<int, Operand>>& operands, const Workspace& work) const;

    /// A weight in the layout that a plan wants. Groups, if there are several, split its first axis.
    Operand packed(const Tensor& weight, std::int64_t groups, const dnnl::memory::desc& layout, Workspace& work);
    /// The reverse: writes such bytes to a dense tensor.
    void unpack(const Operand& from, const Tensor& weight, std::int64_t groups, Workspace& work) const;

private:
    dnnl::memory memoryOf(const Operand& operand) const { return {operand.layout, m_engine, operand.bytes}; }
    /// With a workspace, compiling the copy counts as its preparation.
    void reorder(const Operand& from, const Operand& to, Workspace* work = nullptr) const;

    dnnl::engine m_engine{dnnl::engine::kind::cpu, 0};
    /// Also held while any primitive is made, so that threads do not meet in oneDNN's own cache.
    mutable std::mutex m_mutex;
    std::map<Key, std::optional<Plan>> m_plans;
};

/// A weight's sizes as oneDNN counts them.
dnnl::memory::dims groupedShape(const Shape& shape, std::int64_t groups);
/// Uninitialised bytes.
Operand allocate(const dnnl::memory::desc& layout, const Workspace& work);

} // namespace tensorscope::cpu
