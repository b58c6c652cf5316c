#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/session/ModelFile.h"
#include "core/inputs/InputChoices.h"
#include "core/session/Analysis.h"
#include "gpu/Devices.h"

namespace tensorscope::cli {

/// The model, inputs and backend that the options ask for, ready to run.
struct Job {
    explicit Job(const Options& options);

    const Graph& graph() const { return model->graph; }
    Backend& backend() const { return program->backend(); }

    /// The backend, the device, and where each input came from.
    Json toJson() const;
    void print() const;

    ModelFile file;
    std::shared_ptr<const Model> model;
    InputChoices choices;
    PreparedInputs inputs;
    std::shared_ptr<Program> program;
};

/// The backend that the options ask for, with their threads and precision.
std::shared_ptr<Backend> backendFor(const Options& options);
/// How a report names it.
Json backendJson(const Backend& backend);
Row deviceRow(const Backend& backend);

enum class Wanted : std::uint8_t { Model, ModelOrWeights };

/// The file that the options name. With hints from a data set, a PyTorch model is converted for any batch.
ModelFile openFor(const Options& options, Wanted wanted, const std::optional<std::vector<InputHint>>& examples = {});
/// The model with the weights of --weights, if that is given. Says on standard error which names did not match.
std::shared_ptr<const Model> withChosenWeights(const std::shared_ptr<const Model>& model, const Options& options);

/// The model that the options name, analysed for their shapes.
Analysis analyseModel(const Options& options);

} // namespace tensorscope::cli
