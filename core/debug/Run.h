#pragma once

#include "core/debug/Hook.h"
#include "core/debug/StatisticsBatch.h"
#include "core/debug/TensorCache.h"

namespace tensorscope {

struct ComputedLayer;

/// The tensors that a run starts from: the graph's inputs, and any other value that is to be replaced.
using Feeds = std::map<ValueId, Tensor>;

struct RunOptions {
    /// Keeps every tensor, not just the outputs. Past the program's budget some are dropped, and computed again when
    /// they are asked for.
    bool keepAll = false;
    bool statistics = false;
    bool timings = false;
    /// Keeps what a backward pass needs, which otherwise computes each layer again.
    bool traces = false;
    /// Leaves tensors with their histories and opens no intervals, so that the run is part of a larger computation.
    bool histories = false;

    /// Everything that a debugger shows. None of it changes a bit of the results.
    static constexpr RunOptions inspect() { return {true, true, true}; }
};

/// A layer's outputs, with the primitives that made them of its inputs. Each floating input is a leaf of its own,
/// and so is each tensor that its subgraphs capture: they are in the order of Layer::operands().
struct LayerTrace {
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
};

/// One run of a layer's subgraph.
struct BodyVisit {
    std::string name; ///< of the attribute
    std::int64_t iteration = 0;
    std::int64_t iterations = 0; ///< how often the layer runs it
    Feeds feeds; ///< by the subgraph's values; only what it captures if it never runs
    std::string failure; ///< why the layer stopped after those, if it failed
    std::uint64_t stream = 0; ///< that the iteration draws from
};

/// What a layer came to in another run.
struct CachedLayer {
    LayerRecord record;
    std::vector<ValueRecord> values; ///< by output
    std::vector<Tensor> tensors; ///< likewise; one that is missing counts as dropped
};

/// Makes the runs of a model that start from now on draw from another Call::stream() than 0.
void setRandomStream(Model& model, std::uint64_t stream);

/// How often the subgraphs of one layer may run, those inside them included.
constexpr std::int64_t mostBodyRuns = 1'000'000;

/// One forward pass, which can pause before any layer. A layer that fails stops only what depends on it.
class Run {
public:
    Run(std::shared_ptr<Program> program, const Feeds& feeds, RunOptions options = {})
        : Run(std::move(program), feeds, options, nullptr)
    {
    }

    const Program& program() const { return *m_program; }
    /// The layer that step() would run; noLayer at the end.
    LayerId next() const { return m_next; }
    bool finished() const { return m_next == noLayer; }

    void step();
    /// Undoes the last step, if there is one. Needs RunOptions::keepAll.
    void stepBack();
    /// Takes at least one step, and goes on to the end or until `pausesBefore` says so.
    void advance(const std::function<bool(LayerId)>& pausesBefore = {});
    /// The same where it does not matter at which layer it stops, as for a cancellation. A run that has not begun, and
    /// whose hooks see no layer, is then a replay if the program has often had such feeds.
    void finish(const std::function<bool(LayerId)>& stopsBefore = {});

    /// Waits for the device, and brings times and statistics up to date.
    const RunRecord& record();
    /// A weight, a feed, or a result that is kept; else empty. One that was dropped comes back with the same bits.
    Tensor tensor(ValueId value);
    /// Whether tensor() would give a feed or a result.
    bool canGive(ValueId value) const { return m_cache[value] || isDropped(value); }
    /// Whether that is a sequence or an optional.
    bool isContainer(ValueId value) const { return m_cache.isContainer(value); }
    /// A feed or a result, if it is in memory.
    const Tensor& keptTensor(ValueId value) const { return m_cache[value]; }
    bool hasBeenShortOfRoom() const { return m_cache.isTight(); }
    std::size_t keptBytes() { return m_cache.bytes(); }
    /// Keeps so many bytes of the budget free, for what is kept beside this run.
    void leaveRoomFor(std::size_t bytes);
    /// For when an allocation has failed: drops up to half of what is kept, and keeps no more than that from now on.
    /// False if nothing could go.
    bool makeRoom();

    void addHook(Hook hook) { m_hooks.push_back(std::move(hook)); }
    void removeHooks() { m_hooks.clear(); }

    /// Counts a layer that has not run as done, or as failed. Needs RunOptions::keepAll.
    void takeOver(LayerId id, const CachedLayer& cached);
    void takeOver(const Failure& failure);
    bool isFed(ValueId value) const { return m_fed[value]; }
    /// What is known without waiting for the device: states, types and failures so far.
    const RunRecord& recordSoFar() const { return m_record; }
    /// Of a layer that is done. Needs RunOptions::traces or keepAll.
    LayerTrace trace(LayerId id);
    /// Computes a layer whose inputs are at hand, and notes what an iteration of one of its subgraphs is given.
    BodyVisit visit(LayerId id, std::string_view name, std::int64_t iteration);
    /// Makes a loop fail between its iterations, and a GPU's long kernel between its parts, once this returns true.
    void cancelWhen(std::function<bool()> isCancelled) { m_isCancelled = std::move(isCancelled); }
    const std::function<bool()>& cancellation() const { return m_isCancelled; }
    /// Runs to the end and reads back the graph's outputs. Throws the first failure as an Error.
    std::vector<Data> outputs();

private:
    /// A run inside another leaves its tensors where they are and with their histories, and has no intervals.
    Run(std::shared_ptr<Program> program, const Feeds& feeds, RunOptions options, Run* outer);

    std::vector<Tensor> runBody(const Layer& layer, std::string_view name, std::span<const Tensor> inputs,
        std::span<const Tensor> captures, std::int64_t turn);
    bool keepsHistories() const { return m_outer != nullptr || m_options.histories; }
    bool canBeReplayed() const;
    void stepOn(const std::function<bool(LayerId)>& pausesBefore);
    void skipUnneeded();
    void moveOn(LayerId from);
    bool isBlocked(const Layer& layer) const;
    std::vector<Tensor> inputsOf(const Layer& layer);
    /// The same, with each floating one as a leaf of its own.
    std::vector<Tensor> leavesOf(const Layer& layer);
    ComputedLayer compute(LayerId id, std::vector<Tensor> inputs, bool timed);
    void computeNext();
    void store(ValueId id, Tensor tensor);
    void forget(LayerId id);
    void blame(LayerId id, Failure::Kind kind, std::string_view cause);
    void blame(const DeferredError& error);
    void standIn(const Layer& layer);

    bool isDropped(ValueId value) const { return m_cache.isDropped(value, m_record); }
    void beforeDropping(ValueId value);
    void shed();
    Tensor lookUp(ValueId value) const;
    Tensor recover(ValueId wanted);
    Results computeAgain(LayerId id, const std::map<ValueId, Tensor>& given);

    std::shared_ptr<Program> m_program;
    const Graph& m_graph;
    RunOptions m_options;
    RunRecord m_record;
    TensorCache m_cache;
    StatisticsBatch m_statistics;
    std::vector<Hook> m_hooks;
    std::vector<LayerTrace> m_traces; ///< by layer, while there is room for them
    std::vector<bool> m_fed;
    bool m_hasBegun = false;
    bool m_awaitsTimes = false; ///< else the backend's intervals are someone else's
    Run* m_outer; ///< the outermost run, if this one is of a subgraph
    std::int64_t m_bodyRuns = 0; ///< in the current layer
    std::uint64_t m_stream = 0;
    BodyVisit* m_visit = nullptr;
    std::function<bool()> m_isCancelled;
    LayerId m_next = noLayer;
};

} // namespace tensorscope
