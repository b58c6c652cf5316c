#include "app/script/PythonRun.h"

#include "app/desktop/Strings.h"
#include "app/python/Interpreter.h"
#include "core/formats/Opening.h"

#include <QElapsedTimer>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::script {

namespace {

using Notes = nlohmann::json;

/// Makes origins of a capture's layers, with the names and lines that resources/python/tensorscope/trace_files.py
/// gives.
class CaptureReader {
public:
    CaptureReader(const Graph& graph, const Notes& tensors, Backend& host)
        : m_graph(graph), m_tensors(tensors), m_host(host)
    {
        for (const auto& layer : graph.layers) {
            if (std::ranges::count(graph.outputs, layer.outputs.front()) == 0)
                addLayer(layer);
        }
    }

    /// What one of the graph's outputs is a copy of.
    TraceSource pinnedBy(ValueId output)
    {
        return sourceOf(m_graph.layer(m_graph.value(output).producer).inputs.front());
    }

private:
    /// After a write, a tensor's new values are called "name#2".
    Notes notesOn(ValueId id) const
    {
        const auto& name = m_graph.value(id).name;
        return m_tensors.value(name.substr(0, name.find('#')), Notes::object());
    }

    void describe(const TraceSource& source, ValueId id)
    {
        const auto notes = notesOn(id);
        auto& origin = *source.origin;
        if (const auto variable = notes.value("variable", ""); !variable.empty())
            origin.names[source.output] = variable;
        origin.label = notes.value("label", "");
        origin.lines = notes.value("lines", std::vector<int>());
        for (const auto& call : notes.value("scope", Notes::array())) {
            auto& scope = m_scopes[call.at(1).get<std::int64_t>()];
            scope = scope ? scope : std::make_shared<Scope>(Scope{call.at(0).get<std::string>(), origin.scope});
            origin.scope = source.output == 0 ? scope : origin.scope;
        }
        m_sources[id] = source;
    }

    TraceSource sourceOf(ValueId id)
    {
        if (id != noValue && !m_sources.contains(id)) {
            using enum Origin::Kind;
            const auto& value = m_graph.value(id);
            const auto role = notesOn(id).value("role", "");
            if (!value.constant)
                fail("The graph cannot hold a tensor of {}.", value.foreignType);
            const auto leaf = std::make_shared<Origin>(role == "variable" ? Variable
                    : role == "weight"                                    ? Weight
                                                                          : Constant);
            leaf->value = Tensor::from(value.constant->load(), m_host);
            describe({leaf}, id);
        }
        return id == noValue ? TraceSource() : m_sources.at(id);
    }

    void addLayer(const Layer& layer)
    {
        const auto origin = std::make_shared<Origin>(Origin::Kind::Operation);
        origin->layer = layer;
        for (const auto input : layer.inputs)
            origin->inputs.push_back(sourceOf(input));
        for (int output = 0; output < std::ssize(layer.outputs); ++output) {
            if (layer.outputs[output] != noValue)
                describe({origin, output}, layer.outputs[output]);
        }
    }

    const Graph& m_graph;
    const Notes& m_tensors;
    Backend& m_host;
    std::map<ValueId, TraceSource> m_sources;
    std::map<std::int64_t, std::shared_ptr<const Scope>> m_scopes;
};

void takeTrace(Context& context, const Notes& answer)
{
    const auto model = openModelFile(context.host.python().capture()).model;
    CaptureReader reader(model->graph, answer.at("tensors"), context.host.backend("cpu"));
    for (const auto output : model->graph.outputs) {
        const auto name = toQt(model->graph.value(output).name);
        if (name != "loss")
            context.latestOnLine[name.section(' ', 1).toInt()].first = reader.pinnedBy(output);
        else if (answer.value("has_backward", false))
            context.loss = reader.pinnedBy(output);
    }
}

/// Hands on what is printed, and reports it now and then.
PythonInterpreter::Listener listenerFor(Context& context, const std::function<bool()>& isCancelled)
{
    constexpr int millisecondsBetweenReports = 100;
    const auto hasNews = std::make_shared<bool>(false);
    QElapsedTimer sinceReport;
    sinceReport.start();
    return {[&context, hasNews](const QString& line, bool isWarning) {
                context.say(isWarning ? ConsoleLine::Kind::Warning : ConsoleLine::Kind::Output, line);
                *hasNews = true;
            },
        [&context, hasNews, sinceReport, isCancelled]() mutable {
            if (context.request.progress && sinceReport.hasExpired(millisecondsBetweenReports)
                && std::exchange(*hasNews, false)) {
                sinceReport.start();
                context.request.progress(context.report);
            }
            return isCancelled && isCancelled();
        }};
}

} // namespace

Outcome runPython(Context& context)
{
    const auto& request = context.request;
    std::vector<std::string> arguments;
    for (const auto& argument : request.arguments)
        arguments.push_back(argument.toStdString());
    const auto answer = context.host.python().run(
        {{"text", request.text.toStdString()}, {"folder", request.folder.toStdString()},
            {"file", request.file.toStdString()}, {"arguments", arguments}, {"wants_graph", request.wantsGraph}},
        listenerFor(context, request.isCancelled));
    Outcome outcome{.error = toQt(answer.value("error", "")),
        .errorLine = answer.value("line", 0),
        .isSyntaxError = answer.value("is_syntax_error", false)};
    if (!answer.contains("tensors"))
        return outcome;
    takeTrace(context, answer);
    for (const auto& [line, type] : answer.at("types").items()) {
        if (const auto dtype = dtypeNamed(type.at(0).get<std::string>()))
            outcome.lineTypes[std::stoi(line)] = {*dtype, Shape(type.begin() + 1, type.end())};
    }
    return outcome;
}

Answer askPython(Context& context, int run, const QString& expression, const std::function<bool()>& isCancelled)
{
    try {
        const auto answer = context.host.python().ask(run, expression, listenerFor(context, isCancelled));
        return {toQt(answer.value("error", answer.value("text", ""))), answer.contains("error")};
    } catch (const Error& error) {
        return {toQt(error.what()), true};
    }
}

} // namespace tensorscope::script
