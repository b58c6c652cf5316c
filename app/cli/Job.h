#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/session/Devices.h"
#include "app/session/InputChoices.h"
#include "app/session/Study.h"

namespace tensorscope::cli {

/// The model, inputs and backend that the options ask for, ready to run.
struct Job {
    explicit Job(const Options& options);

    const Graph& graph() const { return model->graph; }
    Backend& backend() const { return program->backend(); }

    /// The backend, the device, and where each input came from.
    Json toJson() const;
    void print() const;

    std::shared_ptr<const Model> model;
    InputChoices choices;
    PreparedInputs inputs;
    std::shared_ptr<Program> program;
};

/// The model that the options name, surveyed for their shapes.
Study studyModel(const Options& options);

} // namespace tensorscope::cli
