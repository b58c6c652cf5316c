#include "app/script/Script.h"

#include "app/desktop/Strings.h"
#include "app/python/Interpreter.h"
#include "app/script/DisplayBridge.h"
#include "app/script/FileBridge.h"
#include "app/script/Formulas.h"
#include "app/script/GradientBridge.h"
#include "app/script/JoinedText.h"
#include "app/script/PythonRun.h"
#include "app/script/TensorBridge.h"
#include "app/script/Vocabulary.h"
#include "app/script/Watchdog.h"
#include "core/debug/ShapeInference.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/tensor/Moves.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QLoggingCategory>
#include <QRegularExpression>

#include <algorithm>
#include <mutex>

namespace tensorscope {

namespace {

constexpr qsizetype longestScript = 4'000'000;

QString messageOf(const QJSValue& error)
{
    return error.property("name").toString() == "Error" ? error.property("message").toString() : error.toString();
}

/// The engine knows the line of its last call, but not that of an operator, so this finds the next that has one.
int lineOfOperator(const QString& text, int lineOfLastCall)
{
    const QStringList operators{
        "+", "-", "*", "/", "%", "**", "+=", "-=", "*=", "/=", "==", "!=", "<", ">", "<=", ">="};
    const auto tokens = codeTokensOf(text, Language::JavaScript);
    for (std::size_t i = 1; i < tokens.size(); ++i) {
        const auto& before = tokens[i - 1];
        if (tokens[i].line >= lineOfLastCall && operators.contains(tokens[i].text)
            && (before.kind != Token::Kind::Sign || before.is(u")") || before.is(u"]")))
            return tokens[i].line;
    }
    return lineOfLastCall;
}

void noteFailure(Outcome& outcome, const QJSValue& error, const QString& text)
{
    const auto lines = script::linesIn(error.property("stack").toString());
    outcome.error = messageOf(error);
    outcome.errorLine = outcome.isSyntaxError ? error.property("lineNumber").toInt()
        : lines.empty()                       ? 0
                                              : lines.front();
    if (error.property("isOfOperator").toBool())
        outcome.errorLine = lineOfOperator(text, outcome.errorLine);
    // The engine finds an unclosed bracket only past the end.
    auto end = text.size();
    while (end > 0 && text[end - 1].isSpace())
        --end;
    const auto lastLine = static_cast<int>(QStringView(text).left(end).count('\n')) + 1;
    if (outcome.isSyntaxError && outcome.errorLine > lastLine)
        outcome.error = "SyntaxError: the script ends in the middle of something, or a bracket has no partner";
    outcome.errorLine = std::min(outcome.errorLine, lastLine);
    const QRegularExpression newer(
        R"(\basync\b|\bawait\b|\{.*\.\.\.\w+\s*[,}]|catch\s*\{|(\?\?|\|\||&&)=|\d_\d|^\s*(static\s+)?#?\w+\s*=[^=]*;)");
    if (outcome.isSyntaxError && text.section('\n', outcome.errorLine - 1, outcome.errorLine - 1).contains(newer))
        outcome.error += " (this JavaScript is ES2016 with ?. and ??: it has no async, object spread or class fields)";
}

/// What is made of gradients is left out unless it is asked for: the graph shows every gradient anyway.
std::vector<TraceSource> resultsToShow(const script::Context& context)
{
    auto results = context.shown;
    if (!results.empty())
        return results;
    const auto* loss = context.loss.origin.get();
    for (const auto& [line, latest] : context.latestOnLine) {
        const auto* origin = latest.first.origin.get();
        // Beside a loss, a variable that nothing reads is the first step's or the next one's.
        if (origin != nullptr && origin->order == 0
            && (!origin->isLeaf() || (loss == nullptr && origin->kind == Origin::Kind::Variable)))
            results.push_back(latest.first);
    }
    if (loss != nullptr)
        results.insert(results.begin(), context.loss);
    return results;
}

void addGraph(Outcome& outcome, const script::Context& context)
{
    auto results = resultsToShow(context);
    const auto ancestry = ancestryOf(results, {}, false);
    const bool hasLoss = std::ranges::count(ancestry, context.loss.origin.get()) > 0;
    if (hasLoss)
        results.push_back(context.loss);
    outcome.graph = graphOfTrace(results);
    outcome.loss = hasLoss ? outcome.graph->results.back() : noValue;
    for (const auto& [line, latest] : context.latestOnLine) {
        if (latest.first.origin)
            outcome.lineTypes.try_emplace(line, latest.second);
    }
}

} // namespace

Language languageOfFile(const QString& file)
{
    const auto suffix = QFileInfo(file).suffix().toLower();
    return suffix == "formula" ? Language::Formula : suffix == "py" ? Language::Python : Language::JavaScript;
}

struct Script::Parts {
    explicit Parts(ScriptHost& host) : context(engine, host) {}

    /// Calls one of the functions that the prelude gives back, which catch whatever can be caught.
    QJSValue call(const char* name, const QJSValueList& arguments = {}) const
    {
        return entry.property(name).call(arguments);
    }

    Watchdog watch(std::function<bool()> isCancelled)
    {
        return {engine, context.host.memoryLimit(), std::move(isCancelled),
            [&host = context.host] { return host.hostBytes(); }};
    }

    QJSValue compile(const Request& request)
    {
        const auto body = request.language == Language::Formula ? scriptOfFormulas(request.text) + '\n'
                                                                : rewritten(request.text, context.assignments);
        // The hook for the console makes every variable slower to reach, so only those who can ask get it.
        const QString hook = request.wantsGraph ? "__scope(__code => eval(__code)); " : "";
        return engine.evaluate("(function (__exports, __import, __named, __scope, __formula) { " + hook + body + "})",
            script::mainFile.toString());
    }

    void runJavaScript(const Request& request, Outcome& outcome)
    {
        const auto watchdog = watch(request.isCancelled);
        auto failure = compile(request);
        outcome.isSyntaxError = failure.isError();
        if (!outcome.isSyntaxError) {
            failure = call("run",
                {failure, static_cast<int>(context.assignments.size()), request.wantsGraph,
                    script::arrayOf(engine, request.arguments)});
            // Promises are kept by posted events, and timers by the prelude.
            for (bool busy = true; busy && failure.isUndefined();) {
                QCoreApplication::sendPostedEvents(nullptr, 0);
                const auto turn = call("turn");
                busy = turn.isBool() && turn.toBool();
                failure = turn.isBool() ? QJSValue() : turn;
            }
        }
        if (!failure.isUndefined())
            noteFailure(outcome, failure, request.text);
        if (const auto verdict = watchdog.verdict(); !verdict.isEmpty() && !failure.isUndefined())
            outcome.error = verdict;
        else if (request.wantsGraph && !outcome.isSyntaxError)
            addGraph(outcome, context);
    }

    void runPython(Outcome& outcome)
    {
        outcome = script::runPython(context);
        pythonRun = context.host.python().runNumber();
        if (context.request.wantsGraph && !outcome.isSyntaxError)
            addGraph(outcome, context);
    }

    QJSEngine engine;
    script::Context context;
    script::TensorBridge tensors{context};
    script::GradientBridge gradients{context};
    script::FileBridge files{context};
    script::DisplayBridge display{context};
    QJSValue entry;
    int pythonRun = 0; ///< its number with the host's interpreter
};

Script::Script(ScriptHost& host) : m_parts(std::make_unique<Parts>(host))
{
    // The engine would warn, on standard error, of every function that uses a constant from further down, which is
    // sound JavaScript. Since Qt 6.7 that warning has a category of its own.
    static std::once_flag quietened;
    std::call_once(quietened, [] {
        QLoggingCategory::setFilterRules("qt.qml.compiler.warning=false\nqt.qml.usedbeforedeclared.warning=false");
    });

    QStringList globals;
    for (const auto& word : vocabularyOf(Language::JavaScript)) {
        if (!word.isMember)
            globals.push_back(word.name);
    }
    auto& engine = m_parts->engine;
    QJSValueList arguments{engine.globalObject()};
    for (QObject* bridge :
        std::initializer_list<QObject*>{&m_parts->tensors, &m_parts->gradients, &m_parts->files, &m_parts->display}) {
        QJSEngine::setObjectOwnership(bridge, QJSEngine::CppOwnership);
        arguments.push_back(engine.newQObject(bridge));
    }
    const auto prelude = engine.evaluate("(function (global, tensors, autodiff, files, display) { 'use strict'; "
            + preludeText() + "return start({" + globals.join(", ") + "}); })",
        "prelude");
    m_parts->entry = prelude.isError() ? prelude : prelude.call(arguments);
    if (m_parts->entry.isError())
        fail("the prelude fails on line {}: {}", m_parts->entry.property("lineNumber").toInt(),
            m_parts->entry.toString().toStdString());
}

Script::~Script() = default;

const Report& Script::report() const
{
    return m_parts->context.report;
}

void Script::clearConsole()
{
    m_parts->context.report.console.clear();
}

void Script::saveTrace(const std::filesystem::path& file) const
{
    const auto& context = m_parts->context;
    const auto results = resultsToShow(context);
    const auto result = context.loss.origin && context.shown.empty() ? context.loss
        : results.empty()                                            ? TraceSource()
                                                                     : results.back();
    if (!result.origin)
        fail("The script has made no tensor, so there is no trace to save.");
    // Only its type is wanted, which shape inference gives.
    auto trace = graphOfTrace({&result, 1});
    InputShapes shapes;
    for (const auto& [id, data] : trace.inputs)
        shapes[id] = data.shape();
    auto& cpu = context.host.backend("cpu");
    const auto type = inferShapes(
        std::make_shared<Model>(std::move(trace.model)), context.host.registry(), cpu.shared_from_this(), shapes)
                          .record.values[trace.results.front()]
                          .type;
    if (!type)
        fail("The result's shape depends on its values; save it from the script, with save().");
    writeOnnx(file, onnxOfTrace({{"output", {full(type->shape, 0, type->dtype, cpu), result}}}, std::nullopt));
}

Outcome Script::run(const Request& request)
{
    auto& context = m_parts->context;
    context.request = request;
    Outcome outcome;
    try {
        context.host.setPrecision(request.precision);
        context.backend();
        if (request.text.size() > longestScript)
            throw LineError(0, QString("A script can have at most %1 characters.").arg(longestScript));
        if (request.language == Language::Python)
            m_parts->runPython(outcome);
        else
            m_parts->runJavaScript(request, outcome);
    } catch (const LineError& error) {
        outcome = {.error = toQt(error.what()),
            .errorLine = error.line(),
            .isSyntaxError = true,
            .suggestsPython = dynamic_cast<const PythonInFormulas*>(&error) != nullptr};
    } catch (const Error& error) {
        outcome.error = toQt(error.what());
    }
    context.request.progress = nullptr;
    context.request.isCancelled = nullptr;
    outcome.report = context.report;
    return outcome;
}

void Script::allowWrites()
{
    m_parts->context.request.writes = true;
}

Answer Script::evaluate(const QString& expression, const std::function<bool()>& isCancelled)
{
    if (m_parts->context.request.language == Language::Python)
        return script::askPython(m_parts->context, m_parts->pythonRun, expression, isCancelled);
    const auto watchdog = m_parts->watch(isCancelled);
    const auto result = m_parts->call("evaluate", {withJoinedTextMarked(expression)});
    if (result.isError())
        return {watchdog.verdict().isEmpty() ? messageOf(result) : watchdog.verdict(), true};
    Answer answer{result.property("text").toString()};
    for (const auto& number : script::itemsOf(result.property("numbers")))
        answer.numbers.push_back(number.toNumber());
    return answer;
}

} // namespace tensorscope
