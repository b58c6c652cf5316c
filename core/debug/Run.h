#pragma once

#include "core/debug/Program.h"
#include "core/debug/TensorCache.h"

namespace tensorscope {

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

enum class LayerState : std::uint8_t {
    Pending,
    Done,
    Failed,
    Blocked, ///< something that it needs failed
    Skipped ///< a constant, or needed only by a tensor that was replaced
};

struct LayerRecord {
    LayerState state = LayerState::Pending;
    bool onHost = false; ///< whether the backend's host did some or all of the work
    double milliseconds = 0;
    double flops = 0;
    double bytes = 0;
};

struct ValueRecord {
    std::optional<TensorType> type;
    std::optional<Statistics> statistics;
};

struct Failure {
    enum class Kind : std::uint8_t { Invalid, Unsupported, NeedsValues };

    LayerId layer = noLayer; ///< noLayer if none is to blame
    Kind kind = Kind::Invalid;
    std::string message; ///< begins with the layer's name and operator
};

/// What a run has found so far, as plain data.
struct RunRecord {
    std::vector<LayerRecord> layers;
    std::vector<ValueRecord> values;
    std::vector<Failure> failures;

    /// The layers' times together.
    double milliseconds() const;
    /// The first layer that gave a NaN or an infinity that matters, or noLayer; see NonFinite.h. Needs statistics.
    LayerId firstNonFinite(const Graph& graph) const;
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

    /// Waits for the device, and brings times and statistics up to date.
    const RunRecord& record();
    /// A weight, a feed, or a result that is kept; else empty. One that was dropped comes back with the same bits.
    Tensor tensor(ValueId value);
    /// Whether tensor() would give a feed or a result.
    bool canGive(ValueId value) const { return m_tensors[value] || isDropped(value); }
    /// Whether that is a sequence or an optional.
    bool isContainer(ValueId value) const { return m_isContainer[value]; }
    /// A feed or a result, if it is in memory.
    const Tensor& keptTensor(ValueId value) const { return m_tensors[value]; }
    std::size_t keptBytes() const;
    /// Keeps so many bytes of the budget free, for what is kept beside this run.
    void leaveRoomFor(std::size_t bytes);
    /// For when an allocation has failed: drops up to half of what is kept, and keeps no more than that from now on.
    /// False if nothing could go.
    bool makeRoom();

    using Observer = std::function<void(ValueId, const Tensor&)>;
    /// Shows each result as it is first made, or before it is dropped. An observer does not use the run, and
    /// misses a tensor that is dropped if it finds no memory to look at it.
    void whenMade(Observer observer) { m_whenMade = std::move(observer); }
    void beforeDropping(Observer observer) { m_beforeDropping = std::move(observer); }
    /// Shows each run of a subgraph, however deep, once it has ended. It then keeps all its tensors.
    void whenBodyEnds(std::function<void(Run&)> observer) { m_whenBodyEnds = std::move(observer); }

    /// Counts a layer that has not run as done, or as failed. Needs RunOptions::keepAll.
    void takeOver(LayerId id, const CachedLayer& cached);
    void takeOver(const Failure& failure);
    /// Asks there for a dropped tensor before it computes it again; an empty answer means that it is not there.
    void lookUpIn(std::function<Tensor(ValueId)> archive) { m_archive = std::move(archive); }

    /// Puts another tensor in a result's place, for the layers that have not run yet.
    void replace(ValueId value, Tensor tensor);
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
    bool mayDrop() const { return m_options.keepAll && !keepsHistories(); }
    void skipUnneeded();
    Results computeNext();
    void moveOn(LayerId from);
    bool isBlocked(const Layer& layer) const;
    std::vector<Tensor> inputsOf(const Layer& layer);
    Results compute(LayerId id, std::vector<Tensor> inputs, bool timed);
    Results computeOn(Backend& place, LayerId id, std::vector<Tensor> inputs, bool timed);
    LayerTrace computeTrace(LayerId id, bool timed);
    void store(ValueId id, Tensor tensor);
    void forget(LayerId id);
    void summarise();
    void blame(LayerId id, Failure::Kind kind, std::string_view cause);
    void blame(const DeferredError& error);
    void standIn(const Layer& layer);

    void hold(ValueId id, Tensor tensor);
    /// Lets go of what a layer was the last to need.
    void release(LayerId id);
    void offer(ValueId id);
    void startCache();
    void shed();
    void passOnWork(ValueId dropped);
    bool isDropped(ValueId value) const;
    Tensor recover(ValueId wanted);
    Results computeAgain(LayerId id, const std::map<ValueId, Tensor>& given);

    std::shared_ptr<Program> m_program;
    const Graph& m_graph;
    RunOptions m_options;
    RunRecord m_record;
    std::vector<Tensor> m_tensors;
    std::optional<TensorCache> m_cache; ///< once memory has been short
    std::size_t m_reserved = 0;
    std::size_t m_ceiling = Program::unlimited; ///< what has turned out to fit
    std::set<ValueId> m_replaced; ///< which could not be computed again
    Observer m_whenMade;
    Observer m_beforeDropping;
    std::function<void(Run&)> m_whenBodyEnds;
    std::function<Tensor(ValueId)> m_archive;
    std::vector<LayerTrace> m_traces;
    std::vector<bool> m_fed;
    std::vector<bool> m_isOutput;
    std::vector<bool> m_isContainer;
    std::vector<std::pair<ValueId, Tensor>> m_unsummarised;
    std::size_t m_unsummarisedBytes = 0;
    bool m_awaitsTimes = false; ///< else the backend's intervals are someone else's
    Run* m_outer; ///< the outermost run, if this one is of a subgraph
    std::int64_t m_bodyRuns = 0; ///< in the current layer
    std::uint64_t m_stream = 0;
    BodyVisit* m_visit = nullptr;
    std::function<bool()> m_isCancelled;
    LayerId m_next = noLayer;
};

/// Lets an observer, if there is one, see a tensor that is about to be dropped.
void showBeforeDropping(const Run::Observer& observer, ValueId value, const Tensor& tensor);

} // namespace tensorscope
