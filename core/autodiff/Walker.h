#pragma once

#include "core/autodiff/Tape.h"

namespace tensorscope {

/// Where a backward pass starts: a tensor, and the gradient that it is given.
struct Seed {
    Tensor output;
    Tensor gradient; ///< it is broadcast and converted to suit
};

struct WalkOptions {
    /// The tensors whose gradients are needed; with none, all are computed.
    std::vector<Tensor> wanted;
    /// Whether the gradients are to have gradients in their turn.
    bool differentiable = false;
    /// Whether the gradient of what a device got from its host is left on the device, so that nothing waits for it.
    bool staysOnDevice = false;
};

/// What a step gives to one of its inputs.
struct Contribution {
    std::size_t slot = 0;
    Tensor gradient; ///< empty if the gradient stops here
    Tensor sum; ///< of this contribution and those before it
    int remaining = 0; ///< the contributions that are still to come
    std::string stop; ///< why there is no gradient
};

/// One primitive's part in a backward pass. Its node holds the saved values.
struct Step {
    std::shared_ptr<const Node> node;
    Tensor upstream;
    std::vector<Contribution> contributions;
};

/// The result of a backward pass.
class Gradients {
public:
    Gradients(std::shared_ptr<const Tape> tape, std::vector<Tensor> sums);

    /// Whether any gradient has reached a tensor.
    bool reach(const Tensor& x) const;
    /// The gradient of a leaf or an inner tensor; zeros if none has reached it. Fails for a tensor that is not
    /// floating, or that does not descend from one that requires a gradient.
    Tensor wrt(const Tensor& x) const;

private:
    std::shared_ptr<const Tape> m_tape;
    std::vector<Tensor> m_sums;
};

/// A backward pass that can pause after any primitive, and go back.
class Walker {
public:
    explicit Walker(std::span<const Seed> seeds, const WalkOptions& options = {});

    bool finished() const { return m_next == m_tape->size(); }
    /// Takes the next step; the pass must not be finished.
    Step step();
    /// Undoes the last step, if there is one.
    void stepBack();
    /// Takes the steps that are left.
    Gradients finish();
    /// The sums so far.
    Gradients gradients() const { return {m_tape, m_sums}; }

private:
    struct Undo {
        std::size_t position;
        std::vector<std::pair<std::size_t, Tensor>> sums;
    };

    void add(std::size_t position, const Tensor& gradient);
    void skipLeaves();

    std::shared_ptr<const Tape> m_tape;
    bool m_differentiable;
    bool m_staysOnDevice;
    std::vector<Tensor> m_sums;
    std::vector<int> m_arrived;
    std::vector<Undo> m_history;
    std::size_t m_next = 0;
};

/// The gradients of the sum of a tensor's elements.
Gradients backward(const Tensor& output, const WalkOptions& options = {});

} // namespace tensorscope
