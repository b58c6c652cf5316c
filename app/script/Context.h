#pragma once

#include "app/script/Handle.h"
#include "app/script/Request.h"
#include "app/script/Rewriting.h"
#include "app/script/Sandbox.h"
#include "app/script/ScriptHost.h"
#include "core/trace/Tracer.h"

#include <QJSEngine>

namespace tensorscope::script {

/// The name under which the engine knows the user's script.
constexpr QStringView mainFile = u"tensorscope-main";

/// The lines of that script in one of the engine's stack traces, innermost first.
std::vector<int> linesIn(const QString& stack);

/// What the bridges between JavaScript and the engine share during one run.
///
/// JavaScript's collector does not know what a tensor weighs, so wrap() starts it when tensors have grown.
class Context {
public:
    Context(QJSEngine& jsEngine, ScriptHost& scriptHost) : engine(jsEngine), host(scriptHost), tracer(host.registry())
    {
    }

    /// Calls `work`, and turns what it throws into an exception in JavaScript.
    QJSValue guarded(const std::function<QJSValue()>& work);
    /// Calls JavaScript from inside guarded(), which hands on whatever that throws.
    QJSValue callBack(const QJSValue& function, const QJSValueList& arguments);

    QJSValue wrap(const Traced& traced);
    QJSValue wrapAll(const std::vector<Traced>& list);
    template <typename T>
    static T unwrap(const QJSValue& handle)
    {
        return Handle::unwrap<T>(handle);
    }
    static std::vector<Traced> unwrapAll(const QJSValue& handles);

    /// Says where the script is, from a stack trace; with none, what is made next is on no line.
    void locate(const QString& stack);
    /// A leaf on the script's backend.
    Traced leafOf(const Data& data, Origin::Kind kind);
    void say(ConsoleLine::Kind kind, const QString& text);
    Backend& backend() { return host.backend(request.backend); }
    Sandbox sandbox() const { return {request.folder, request.allowed}; }

    QJSEngine& engine;
    ScriptHost& host;
    Request request;
    Tracer tracer;
    Report report;
    std::vector<Assignment> assignments;
    std::map<int, std::pair<TraceSource, TensorType>> latestOnLine;
    std::vector<TraceSource> shown;
    TraceSource loss;

private:
    void collect();

    std::vector<int> m_lines;
    QJSValue m_thrown;
    int m_wrapped = 0;
    std::size_t m_survivingBytes = 0;
};

/// A true array. From Qt 6.5 on, a converted list only looks like one.
QJSValue arrayOf(QJSEngine& engine, const QJSValueList& items);
QJSValue arrayOf(QJSEngine& engine, const QStringList& texts);
/// The elements of a JavaScript array.
QJSValueList itemsOf(const QJSValue& array);
/// Whole numbers. Fails for anything else.
Shape integersOf(const QJSValue& array);

} // namespace tensorscope::script
