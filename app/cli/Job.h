#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "core/session/Session.h"

namespace tensorscope::cli {

/// A session that is set up as the options ask.
class Job : public Session {
public:
    enum class Wanted : std::uint8_t { Run, Model, ModelOrWeights };

    /// For a run, it has its inputs and its backend too. With hints from a data set, a PyTorch model is converted for
    /// any batch.
    explicit Job(const Options& options, Wanted wanted = Wanted::Run,
        const std::optional<std::vector<InputHint>>& examples = {});

    const Graph& graph() const { return model().graph; }
    Backend& backend() { return *setup().backend; }

    /// The backend, the device, and where each input came from.
    Json toJson();
    void print();
};

/// The backend that the options ask for, with their threads and precision.
std::shared_ptr<Backend> backendFor(const Options& options);
/// How a report names it.
Json backendJson(const Backend& backend);
Row deviceRow(const Backend& backend);

/// The model that the options name, for their shapes, or else with its dynamic axes by name.
Analysis analyseModel(const Options& options);

/// What --text or --text-file give, if either does.
std::optional<Text> textOf(const Options& options);

/// What --of, --label, --target, --seed or --token ask to differentiate.
Target targetOf(const Options& options);

} // namespace tensorscope::cli
