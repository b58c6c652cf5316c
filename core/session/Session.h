#pragma once

#include "core/backward/Attribution.h"
#include "core/diagnose/Comparison.h"
#include "core/session/BackwardPass.h"
#include "core/session/Loading.h"
#include "core/session/Target.h"

namespace tensorscope {

struct SessionOptions {
    const Platform* platform = &Platform::bare();
    /// Gives the backend of an id such as "cpu" or "vulkan:0". Without it there is only the CPU.
    std::function<std::shared_ptr<Backend>(std::string_view, Precision)> openDevice;
    /// By default the standard operators, and a CPU backend of its own.
    Analyser analyser;
    PassOptions passes;
};

/// A model that is being debugged: its inputs, device, changes, breakpoints, both passes and comparisons.
///
/// One thread uses it at a time, and each call returns once its work is done or its Progress has cancelled it. A call
/// that fails throws an Error. Whatever changes the setup ends the passes.
class Session {
public:
    explicit Session(SessionOptions options = {});
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    /// Opens a model in any format. A workspace brings its inputs, changes, precision and breakpoints, and a recorded
    /// run its results too. The platform is the session's.
    Opened open(OpenRequest request);
    /// By name, from a set of weights or another model. The changes so far become permanent.
    LoadedWeights loadWeights(const std::filesystem::path& file, OpenOptions options = {});
    void setInputs(InputChoices choices);
    void setDevice(std::string_view id, Precision precision = Precision::Full);
    /// As Program::setMemoryBudget().
    void setMemoryBudget(std::size_t bytes);
    /// Applies these in place of the changes so far. The next run computes only what they reach.
    void setChanges(std::vector<Change> changes);
    /// Takes all of those at once, as they were made elsewhere. It does nothing if they are the same.
    void setUp(const Setup& setup);
    /// For a caller of setUp() that is about to bring a changed model, or has thought better of it.
    void keepRunForReuse();
    void forgetKeptRun();

    /// With its inputs and its backend, but perhaps without inferred shapes.
    const Setup& setup();
    /// With them.
    const Analysis& analysis();
    const Model& model() const;
    const ModelFile& file() const;
    const InputChoices& choices() const { return m_choices; }
    PassOptions& passOptions() { return m_options.passes; }
    /// The model on the backend. Another model's program shares the weights that the two have in common.
    const std::shared_ptr<Program>& program();
    std::shared_ptr<Program> programFor(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const;

    /// As a program has it, or else read for the caller alone.
    Tensor weight(const Constant& constant, Backend& backend) const;

    Breakpoints& breakpoints() { return m_breakpoints; }
    /// On a layer or a group, as entryNamed() finds it.
    void setBreakpoint(const std::string& name);

    /// Goes on, or starts again if at the end, until a breakpoint. It ends the backward pass.
    void runForward(const Progress& progress = {});
    /// The same for the backward pass, which it starts from the last target unless it is paused.
    void runBackward(const Progress& progress = {});
    /// Finishes the forward pass, and starts a backward one before its first step. A failure changes neither that nor
    /// the target.
    void startBackward(const std::optional<Target>& target = {}, const Progress& progress = {});
    /// The same, and then it takes one step, or as many as the last pass had taken.
    void differentiate(const Target& target, const Progress& progress = {});
    /// Moves the backward pass to where so many steps have been taken, or to its end.
    void seek(std::size_t steps, const Progress& progress = {});
    /// Runs or undoes one layer, or one group that the expansion has collapsed: of the backward pass once it has
    /// started.
    void step(const Expansion& expansion = {}, const Progress& progress = {});
    void stepBack(const Expansion& expansion = {});
    /// Starts again, past any breakpoints, and pauses before a layer; with noLayer, it runs to the end.
    void runAgainUpTo(LayerId layer, const Progress& progress = {});
    /// Shows a run that was made elsewhere, until the next one.
    void replay(std::shared_ptr<const Recording> recording);
    void stop();
    /// Times the layers of a finished run again and again, and measures the device once.
    void measure(int mostRuns, double mostMilliseconds, const Progress& progress = {});

    bool isStarted() const { return m_forward.run() != nullptr; }
    bool goesBackward() const { return m_backward != nullptr; }
    /// Each fails unless its pass has started.
    Run& forward();
    BackwardRun& backward();
    /// A weight, or what the forward pass has made of a value. Fails if it has not got there.
    Tensor tensor(ValueId value);
    Snapshot snapshot();
    /// Of both passes so far, gravest first.
    std::vector<Problem> problems();
    /// Checks a cell of a complete gradient against finite differences.
    Slope checkGradient(ValueId value, std::int64_t position);
    /// Finishes the forward pass first.
    Objective objectiveOf(const Target& target, const Progress& progress = {});
    Attribution attribute(AttributionRequest request);

    struct Compared {
        Comparison comparison;
        std::shared_ptr<const Model> reference;
    };
    /// Compares the model, layer by layer, with itself on another device ("cpu", "vulkan:0") or in another precision
    /// ("f16") or in "onnxruntime" or "litert", or with a file: a model, a recording, an .npz of tensors, or a picture
    /// or an array as another input. See withInputsOfDump(). Random inputs on which the model is not finite are changed
    /// to such as it is.
    Compared compare(const std::string& against, const ComparisonOptions& options = {}, OpenOptions opening = {});
    /// The outputs of the model without its changes; nothing if that is cancelled.
    std::optional<std::vector<Tensor>> unchangedOutputs(const Progress& progress = {});

    void saveModel(const Destination& target, SaveOptions options = {});
    void saveWorkspace(const std::filesystem::path& file);
    /// The forward pass so far, with this record of it.
    void saveRecording(const Destination& target, const RunRecord& record, const std::filesystem::path& labels = {});

private:
    struct Outputs {
        Setup setup;
        std::vector<Tensor> tensors;
    };

    void setModel(EditedModel edits, std::shared_ptr<const ModelFile> file);
    void restart();
    void finishForward(const Progress& progress);
    PauseTest atEndOfBox(const Expansion& expansion, LayerId layer);
    std::string chooseFiniteInputs(const Progress& progress);
    Reference inOnnxRuntime(const Progress& progress);
    Reference inLiteRt(const Progress& progress);
    Reference referenceFor(const std::string& against, const OpenOptions& opening, const Progress& progress);

    SessionOptions m_options;
    std::shared_ptr<WeightStore> m_weights;
    Setup m_setup;
    InputChoices m_choices; ///< from which the inputs are made, if the setup has none
    std::vector<std::string> m_shapes; ///< that the file was opened with
    std::shared_ptr<const Recording> m_unpacked; ///< that has the inputs' files
    std::shared_ptr<Program> m_program;
    Breakpoints m_breakpoints;
    Target m_target;
    std::weak_ptr<const Outline> m_targetsOutline;
    ForwardPass m_forward{m_setup, m_options.passes};
    std::unique_ptr<BackwardPass> m_backward;
    std::optional<FactTracker> m_facts;
    std::optional<Roofline> m_roof;
    Outputs m_unchanged;
    bool m_isForwardWarm = false;
    bool m_isBackwardWarm = false;
};

/// Whether a name is a device's, such as "cpu" or "vulkan:1", and not a file's.
inline bool isDeviceId(std::string_view name)
{
    return name == "cpu" || name == "vulkan" || name.starts_with("vulkan:");
}

/// Whether a file is a dump of tensors, and one of the model's inputs has been given no values.
bool needsInputsOf(const std::filesystem::path& file, const InputChoices& choices, const Graph& graph);
/// A dump of tensors gives the model's inputs that have been given no values. Fails if one is left that it lacks too.
InputChoices withInputsOfDump(InputChoices choices, const Graph& graph, const std::filesystem::path& dump);

} // namespace tensorscope
