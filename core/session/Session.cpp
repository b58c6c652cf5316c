#include "core/session/Session.h"

#include "core/cpu/CpuBackend.h"
#include "core/debug/WeightStore.h"
#include "core/formats/Saving.h"

namespace tensorscope {

Session::Session(SessionOptions options) : m_options(std::move(options)), m_weights(std::make_shared<WeightStore>())
{
    auto& [registry, host] = m_options.analyser;
    registry = registry ? registry : standardOperators();
    host = host ? host : makeCpuBackend(1);
    if (m_options.openDevice)
        return;
    m_options.openDevice = [](std::string_view id, Precision precision) {
        if (id != "cpu" && id != "auto")
            fail("there is no backend “{}”, as this session has only the CPU", id);
        auto cpu = makeCpuBackend();
        cpu->setPrecision(precision);
        return cpu;
    };
}

void Session::setUp(const Setup& setup)
{
    if (setup == m_setup)
        return;
    stop();
    if (setup.analysis != m_setup.analysis || setup.backend != m_setup.backend)
        m_isForwardWarm = false;
    if (setup.backend != m_setup.backend)
        m_roof.reset();
    if (m_unchanged.setup.analysis && setup.analysis
        && setup.analysis->unchanged() != m_unchanged.setup.analysis->unchanged())
        m_unchanged = {};
    const auto before = std::exchange(m_setup, setup);
    if (!setup.analysis || setup.backend != before.backend) {
        m_program.reset();
    } else if (m_program && m_program->sharedModel() != setup.analysis->model) {
        // The new program takes hold of the weights before the old one lets go.
        m_program = programFor(setup.analysis->model, setup.backend);
        m_isBackwardWarm = false;
    }
}

void Session::keepRunForReuse()
{
    m_forward.keepForReuse();
    if (!isStarted() || !forward().finished() || !m_setup.analysis->changes().empty())
        return;
    m_unchanged = {m_setup};
    for (const auto id : m_setup.graph().outputs)
        m_unchanged.tensors.push_back(forward().tensor(id));
}

void Session::forgetKeptRun()
{
    m_forward.forgetKept();
    m_unchanged = {};
}

void Session::setModel(EditedModel edits, std::shared_ptr<const ModelFile> file)
{
    auto analysis = std::make_shared<Analysis>(
        Analysis{.model = edits.model, .outline = std::make_shared<Outline>(edits.model->graph), .axes = {}});
    analysis->edits = std::make_shared<const EditedModel>(std::move(edits));
    if (file == m_setup.file)
        m_breakpoints = resolveView(*analysis, nameView(*m_setup.analysis, {.breakpoints = m_breakpoints})).breakpoints;
    setUp({analysis, file == m_setup.file ? m_setup.inputs : nullptr, m_setup.backend, m_setup.memoryBudget, file});
}

Opened Session::open(OpenRequest request)
{
    request.options.platform = m_options.platform;
    auto opened = openWithWorkspace(request);
    m_choices = opened.choices ? *opened.choices
                               : parseInputArguments(opened.edits.model->graph, request.inputs, opened.shapes);
    m_shapes = opened.shapes;
    m_unpacked = opened.unpacked;
    m_breakpoints = {};
    setModel(opened.edits, opened.file);
    if (!opened.workspace)
        return opened;
    const auto view = resolveView(*m_setup.analysis, opened.workspace->view);
    m_breakpoints = view.breakpoints;
    std::ranges::copy(view.misfits, std::back_inserter(opened.misfits));
    if (const auto precision = opened.workspace->precision)
        setDevice(m_setup.backend ? m_setup.backend->info().id : "cpu", *precision);
    if (opened.recording)
        replay(opened.recording);
    return opened;
}

LoadedWeights Session::loadWeights(const std::filesystem::path& file, OpenOptions options)
{
    options.platform = m_options.platform;
    auto loaded = tensorscope::loadWeights(model(), file, options);
    setModel(applyChanges(std::make_shared<const Model>(loaded.model), {}), m_setup.file);
    return loaded;
}

void Session::setInputs(InputChoices choices)
{
    auto next = m_setup;
    next.inputs = std::make_shared<const PreparedInputs>(prepareInputs(model(), choices, *m_options.platform));
    m_choices = std::move(choices);
    setUp(next);
}

void Session::setDevice(std::string_view id, Precision precision)
{
    auto next = m_setup;
    next.backend = m_options.openDevice(id, precision);
    setUp(next);
}

void Session::setMemoryBudget(std::size_t bytes)
{
    auto next = m_setup;
    next.memoryBudget = bytes;
    setUp(next);
}

void Session::setChanges(std::vector<Change> changes)
{
    auto edits = applyChanges(setup().analysis->unchanged(), std::move(changes));
    keepRunForReuse();
    setModel(std::move(edits), m_setup.file);
}

const Model& Session::model() const
{
    if (!m_setup.analysis)
        fail("no model is open");
    return *m_setup.analysis->model;
}

const ModelFile& Session::file() const
{
    if (!m_setup.file)
        fail("{} was not opened from a file", model().name);
    return *m_setup.file;
}

const Setup& Session::setup()
{
    if (!m_setup.inputs)
        setInputs(m_choices);
    if (!m_setup.backend)
        setDevice("cpu");
    return m_setup;
}

const Analysis& Session::analysis()
{
    const auto shapes = m_setup.inputs ? shapesOf(*m_setup.inputs) : chosenShapes(model(), m_choices);
    if (auto fitted = m_options.analyser.refit(m_setup.analysis, shapes); fitted != m_setup.analysis) {
        // The model and its outline are the same, so the passes go on.
        m_facts.reset();
        m_setup.analysis = std::move(fitted);
    }
    return *m_setup.analysis;
}

std::shared_ptr<Program> Session::programFor(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const
{
    auto program =
        std::make_shared<Program>(std::move(model), m_options.analyser.registry, std::move(backend), m_weights);
    program->setMemoryBudget(m_setup.memoryBudget);
    return program;
}

Tensor Session::weight(const Constant& constant, Backend& backend) const
{
    return *m_weights->load(constant, backend);
}

const std::shared_ptr<Program>& Session::program()
{
    if (!m_program) {
        const auto backend = m_setup.backend ? m_setup.backend : setup().backend;
        m_program = programFor(m_setup.analysis->model, backend);
        m_isBackwardWarm = false;
    }
    m_program->setMemoryBudget(m_setup.memoryBudget);
    return m_program;
}

void Session::setBreakpoint(const std::string& name)
{
    const auto& graph = model().graph;
    const auto entry = entryNamed(graph, m_setup.outline(), name);
    if (entry == noEntry || m_setup.outline()[entry].layerCount == 0)
        fail("{} has no layer or group called {}", model().name, name);
    m_breakpoints.entries.insert(entry);
}

void Session::saveModel(const Destination& target, SaveOptions options)
{
    options.platform = m_options.platform;
    options.shapes = m_setup.inputs ? shapesOf(*m_setup.inputs) : chosenShapes(model(), m_choices);
    tensorscope::saveModel(file(), model(), target, options);
}

void Session::saveWorkspace(const std::filesystem::path& file)
{
    const auto& now = setup();
    auto workspace = workspaceOf(
        this->file(), *now.analysis, choicesOf(*now.inputs), {.breakpoints = m_breakpoints}, now.backend->precision());
    workspace.shapes = m_shapes;
    workspace.run = isStarted();
    writeWorkspace(file, workspace);
}

void Session::saveRecording(const Destination& target, const RunRecord& record, const std::filesystem::path& labels)
{
    auto& run = forward();
    writeRecording(
        target, {file(), *m_setup.inputs, labels, *m_options.platform, m_setup.analysis->edits.get()}, run, record);
}

} // namespace tensorscope
