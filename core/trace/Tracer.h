#pragma once

#include "core/autodiff/Walker.h"
#include "core/debug/Run.h"
#include "core/trace/Origin.h"

namespace tensorscope {

/// The version of ONNX in which a tracer's operations are written, unless they say otherwise.
constexpr int tracedOnnxVersion = 21;

/// How many operations back a trace reaches. An older result counts as a variable, so a loop's memory is bounded.
constexpr std::int64_t longestTrace = 50'000;

/// The highest derivative that can be taken.
constexpr int highestOrder = 4;

/// A model that a traced program has called. It runs only as far as its tensors are asked for.
struct ModelCall {
    std::shared_ptr<Origin> origin;
    std::shared_ptr<Run> run;
};

/// Runs operators eagerly, and notes how each result was made so that a graph can be built of it.
class Tracer {
public:
    explicit Tracer(std::shared_ptr<const Registry> registry) : m_registry(std::move(registry)) {}

    Traced leaf(Tensor tensor, Origin::Kind kind);
    /// The same values as a leaf that requires a gradient.
    Traced requiringGradient(const Traced& x);
    Traced detached(const Traced& x);
    /// Computes a layer, whose `outputs` need only be as many as are wanted. Without inputs, it runs on `backend`.
    std::vector<Traced> apply(Layer layer, std::vector<Traced> inputs, Backend& backend);
    /// `gradients` are those of the sum of `y`.
    Traced gradient(const Gradients& gradients, const Traced& y, const Traced& x);
    /// A result of `inputs` whose gradient follows a rule. `backward` is one use of that rule, from the inputs, the
    /// result and an upstream gradient to each input's gradient.
    Traced withOwnRule(const std::string& name, const std::vector<Traced>& inputs, const Traced& result,
        std::shared_ptr<const OwnRule> rule, const Passage& backward);

    ModelCall call(std::shared_ptr<Program> program, const std::map<ValueId, Traced>& feeds);
    /// Any tensor of a call. Fails with the layer named.
    static Traced tensorOf(const ModelCall& call, ValueId value);

    /// What is made between these belongs to a group.
    void enter(std::string scope);
    void leave();
    /// The lines of the program that the next origins belong to.
    void setLines(std::vector<int> lines) { m_lines = std::move(lines); }

private:
    std::shared_ptr<Origin> begin(Origin::Kind kind, std::span<const Traced> inputs);
    Tensor throughGradients(const Traced& y, const Traced& x) const;

    std::shared_ptr<const Registry> m_registry;
    std::shared_ptr<const Scope> m_scope;
    std::vector<int> m_lines;
    std::int64_t m_clock = 0;
};

} // namespace tensorscope
