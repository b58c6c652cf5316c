// The part of Session that holds its model against something else.

#include "core/formats/Opening.h"
#include "core/session/Session.h"

namespace tensorscope {

bool needsInputsOf(const std::filesystem::path& file, const InputChoices& choices, const Graph& graph)
{
    const auto lacksValues = [&](ValueId id) {
        return !choices.contains(id) || (choices.at(id).file.empty() && !choices.at(id).given);
    };
    return extensionOf(file) == ".npz" && std::ranges::any_of(graph.inputs, lacksValues);
}

InputChoices withInputsOfDump(InputChoices choices, const Graph& graph, const std::filesystem::path& dump)
{
    const NpzReader archive(dump);
    const auto has = [&](const std::string& name) { return std::ranges::count(archive.names(), name) > 0; };
    for (const auto id : graph.inputs) {
        if (!choices[id].file.empty() || choices[id].given)
            continue;
        const auto name = has(graph.value(id).name) || graph.inputs.size() > 1 ? graph.value(id).name : "input";
        if (!has(name))
            fail("{}: it does not hold the inputs that it was made with; add them under their names, or give them with "
                 "--input",
                dump.string());
        choices[id] = {.file = dump, .member = name, .mayMoveChannels = true};
    }
    return choices;
}

Reference Session::referenceFor(const std::string& against, const OpenOptions& opening, const Progress& progress)
{
    const auto& graph = m_setup.graph();
    const auto backend = m_setup.backend;
    if (extensionOf(against) == ".npz")
        return Reference::ofArrays(against, readNpz(against), backend->host());
    if (against == nameOf(backend->precision()))
        fail("the model already runs in {0}, so a comparison with {0} would be with itself", against);
    if (const bool isPrecision = against == "f16" || against == "f32"; isPrecision || isDeviceId(against)) {
        const auto other = isPrecision ? m_options.openDevice(backend->info().id, precisionNamed(against))
                                       : m_options.openDevice(against, backend->precision());
        return Reference::ofRun(
            programFor(m_setup.analysis->model, other), upload(*m_setup.inputs, *other), progress.isCancelled);
    }
    if (extensionOf(against) == ".npy" || m_options.platform->isPicture(against)) {
        auto choices = choicesOf(*m_setup.inputs);
        chooseFile(choices, graph, noValue, against);
        return Reference::ofRun(
            program(), upload(prepareInputs(model(), choices, *m_options.platform), *backend), progress.isCancelled);
    }
    const auto other = openModelFile(against, opening).model;
    return naming(other->name + " cannot take the same inputs", [&] {
        return Reference::ofRun(programFor(other, backend),
            feedsForOther(graph, m_setup.feeds(), other->graph, *backend), progress.isCancelled);
    });
}

Session::Compared Session::compare(const std::string& against, const ComparisonOptions& options, OpenOptions opening)
{
    if (const auto own = m_setup.inputs ? choicesOf(*m_setup.inputs) : m_choices;
        needsInputsOf(against, own, model().graph))
        setInputs(withInputsOfDump(own, model().graph, against));
    const auto feeds = setup().feeds();
    opening.platform = m_options.platform;
    opening.refusesWeights = opening.refusesWeights.value_or("");
    const auto reference = referenceFor(against, opening, {options.isCancelled});
    return {tensorscope::compare(program(), feeds, reference, options), reference.model};
}

std::optional<std::vector<Tensor>> Session::unchangedOutputs(const Progress& progress)
{
    if (setup().differsOnlyInChanges(m_unchanged.setup))
        return m_unchanged.tensors;
    const auto& base = m_setup.analysis->unchanged();
    Run run(programFor(base, m_setup.backend), m_setup.feeds());
    run.cancelWhen(progress.isCancelled);
    run.advance([&](LayerId) { return progress.cancelled(); });
    if (progress.cancelled())
        return {};
    m_unchanged = {m_setup};
    for (const auto id : base->graph.outputs)
        m_unchanged.tensors.push_back(run.tensor(id));
    return m_unchanged.tensors;
}

} // namespace tensorscope
