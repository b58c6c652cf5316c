#pragma once

#include "core/debug/Inputs.h"
#include "core/formats/Npz.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "tests/support/Checks.h"

namespace tensorscope::test {

inline std::filesystem::path tfjsCase(const std::string& name)
{
    return sourceFile("tests/data/tfjs/" + name);
}

/// The arrays of one kind that tests/makers/record_tfjs_cases.py recorded for a model, by name.
inline std::map<std::string, Data> answersOf(const std::filesystem::path& folder, const std::string& kind)
{
    std::map<std::string, Data> answers;
    for (const auto& [name, data] : readNpz(folder / "answers.npz")) {
        if (name.starts_with(kind + '/'))
            answers[name.substr(kind.size() + 1)] = data;
    }
    return answers;
}

/// Fails if there is none.
inline ValueId valueCalled(const Graph& graph, const std::string& name)
{
    if (graph.findValue(name) == noValue)
        fail("the model has no tensor called {}", name);
    return graph.findValue(name);
}

inline Feeds recordedFeeds(const std::filesystem::path& folder, const Graph& graph, Backend& backend)
{
    Feeds feeds;
    for (const auto& [name, data] : answersOf(folder, "input")) {
        const auto id = valueCalled(graph, name);
        feeds[id] = Tensor::from(conform(data, graph.value(id)), backend);
    }
    return feeds;
}

/// Empty if a model gives the outputs that are recorded in a folder.
inline std::string differenceFromAnswers(
    const Model& model, const std::filesystem::path& folder, const std::shared_ptr<Backend>& backend)
{
    const auto program = std::make_shared<Program>(std::make_shared<Model>(model), standardOperators(), backend);
    const auto outputs = Run(program, recordedFeeds(folder, model.graph, *backend)).outputs();
    const auto wanted = answersOf(folder, "output");
    std::string faults = wanted.size() == outputs.size() ? "" : "it has another number of outputs";
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const auto& name = model.graph.value(model.graph.outputs[i]).name;
        const auto fault = wanted.contains(name) ? difference(outputs[i], wanted.at(name), 1e-4, 1e-5) : "not recorded";
        faults += fault.empty() ? "" : fmt::format("\n{}: {}", name, fault);
    }
    return faults;
}

} // namespace tensorscope::test
