#include "core/backward/GradientPass.h"

#include "core/backward/BackwardRun.h"

namespace tensorscope {

GradientPass::Result GradientPass::run(const Feeds& feeds)
{
    auto& backend = m_program->backend();
    std::vector<std::int64_t> key;
    std::vector<Tensor> inputs;
    Feeds placed;
    for (const auto& [id, tensor] : feeds) {
        key.push_back(id);
        inputs.push_back(placed[id] = tensor.to(backend));
    }
    std::vector<Tensor> tensors;
    const auto both = [&]() -> std::optional<Replayer::Outcome> {
        // Traces hold the layers' inputs and outputs anyway, so keeping all costs nothing more.
        Run run(m_program, placed, {.keepAll = true, .traces = true});
        run.advance();
        BackwardRun pass(run, m_objective, {.sources = m_sources});
        pass.finish();
        for (const auto id : m_sources)
            tensors.push_back(pass.gradient(id));
        for (const auto id : m_program->graph().outputs)
            tensors.push_back(run.tensor(id));
        // A replay would hold at once what the budget has made this run drop.
        return run.hasBeenShortOfRoom() ? std::nullopt : std::optional(Replayer::Outcome{tensors});
    };
    if (auto outcome = m_replayer.run({backend, std::move(key), inputs, m_program->roomForPlans()}, both))
        tensors = std::move(outcome->tensors);
    const auto outputs = tensors.begin() + std::ssize(m_sources);
    return {{tensors.begin(), outputs}, {outputs, tensors.end()}};
}

} // namespace tensorscope
