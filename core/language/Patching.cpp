#include "core/language/Patching.h"

#include "core/backward/BackwardRun.h"
#include "core/debug/Stopwatch.h"
#include "core/graph/Decoder.h"
#include "core/graph/Edits.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

/// Both a block's positions and its heads lie along this.
constexpr std::int64_t patchedAxis = 1;
constexpr std::int64_t mostTokensAtOnce = 512;

class Patcher {
public:
    Patcher(const std::shared_ptr<Program>& program, const PatchRequest& request, const Progress& progress)
        : m_program(program), m_graph(program->graph()), m_decoder(decoderOf(program->model(), "patching")),
          m_request(request), m_progress(progress), m_logits(m_graph.outputs.front())
    {
        for (const auto& block : m_decoder.blocks)
            m_places.push_back(m_graph.findValue(request.isByHead ? block.heads : block.result));
        // A person's change may be for the first item of a batch alone.
        if (std::ranges::none_of(m_graph.values, belongsToEdit))
            m_batch = std::max<std::int64_t>(mostTokensAtOnce / std::ssize(request.text), 1);
    }

    PatchMap map()
    {
        auto run = wholeRun(m_request.text);
        auto other = wholeRun(m_request.source);
        PatchMap result{.target = settled(m_request.target, run.tensor(m_logits))};
        m_objective = objectiveOfToken(m_program->model(), m_logits, result.target);
        std::tie(result.of, result.unpatched, result.ofSource) =
            std::tuple(m_objective.text, m_objective.valueIn(run), m_objective.valueIn(other));
        const Stopwatch stopwatch;
        std::optional<BackwardRun> pass;
        if (m_request.isByGradient)
            pass.emplace(run, m_objective, BackwardOptions{.sources = m_places}).finish();
        for (std::size_t block = 0; block < m_places.size(); ++block) {
            const auto [own, theirs] = std::pair(run.tensor(m_places[block]), other.tensor(m_places[block]));
            auto rest = allAxes(own);
            std::erase(rest, patchedAxis);
            result.effects.push_back(pass
                    ? sum((theirs - own) * pass->gradient(m_places[block]), rest).toData().toDoubles()
                    : exactEffects(run, block, theirs, rest, result.unpatched));
        }
        result.milliseconds = stopwatch.milliseconds();
        return result;
    }

private:
    Feeds feedsOf(const TokenIds& ids) const
    {
        const auto input = m_graph.inputs.front();
        return {{input, Tensor::from(conform(Data::of(ids), m_graph.value(input)), m_program->backend())}};
    }

    Run wholeRun(const TokenIds& ids) const
    {
        Run run(m_program, feedsOf(ids), {.keepAll = true});
        finish(run, m_progress);
        return run;
    }

    std::vector<double> exactEffects(
        Run& run, std::size_t block, const Tensor& theirs, const Axes& rest, double unpatched) const
    {
        const auto own = run.tensor(m_places[block]);
        const auto isSame = reduce(ReduceOp::Minimum, equal(own, theirs), rest).toData();
        const auto count = own.size(patchedAxis);
        const auto places = unsqueeze(arange(count, DType::Int64, own.backend()), rest);
        std::vector<std::int64_t> differing;
        for (std::int64_t i = 0; i < count; ++i) {
            if (isSame.at(i) == 0)
                differing.push_back(i);
        }
        auto feeds = feedsOf(m_request.text);
        // What comes before the block need not run again.
        if (const auto before = block > 0 ? m_graph.findValue(m_decoder.blocks[block - 1].result) : noValue;
            before != noValue)
            feeds[before] = run.tensor(before);
        std::vector<double> effects(count);
        for (std::int64_t done = 0; done < std::ssize(differing); done += m_batch) {
            m_progress.report(
                (static_cast<double>(block) + static_cast<double>(done) / static_cast<double>(differing.size()))
                / static_cast<double>(m_places.size()));
            // Each item of the batch has one patch.
            const std::vector some(
                differing.begin() + done, differing.begin() + std::min(done + m_batch, std::ssize(differing)));
            Shape shape(own.rank(), 1);
            shape[0] = std::ssize(some);
            feeds[m_places[block]] =
                where(equal(places, Tensor::from(Data::of(some, shape), own.backend())), theirs, own);
            Run patched(m_program, feeds);
            patched.addHook({.onResult = [normed = m_graph.findValue(m_decoder.normed)](ValueId id, Tensor& result) {
                result = id == normed ? narrow(result, 1, result.size(1) - 1, 1) : result;
            }});
            finish(patched, m_progress);
            const auto logits = broadcastTo(patched.tensor(m_logits), {shape[0], 1, run.tensor(m_logits).size(2)});
            std::vector<Tensor> scores;
            for (std::int64_t item = 0; item < shape[0]; ++item)
                scores.push_back(m_objective.terms.front().score(narrow(logits, 0, item, 1)));
            for (std::size_t item = 0; const auto& score : toData(scores))
                effects[some[item++]] = score.at(0) - unpatched;
        }
        return effects;
    }

    const std::shared_ptr<Program>& m_program;
    const Graph& m_graph;
    const Decoder& m_decoder;
    const PatchRequest& m_request;
    const Progress& m_progress;
    ValueId m_logits;
    std::vector<ValueId> m_places; ///< by block
    std::int64_t m_batch = 1;
    Objective m_objective;
};

} // namespace

PatchMap patch(const std::shared_ptr<Program>& program, const PatchRequest& request, const Progress& progress)
{
    if (request.source.size() != request.text.size())
        fail("the text has {} tokens and the one to patch from has {}, but they need as many", request.text.size(),
            request.source.size());
    if (request.text.empty())
        fail("the text has no tokens");
    auto atTheEnd = request;
    atTheEnd.target.position = -1;
    return Patcher(program, atTheEnd, progress).map();
}

} // namespace tensorscope
