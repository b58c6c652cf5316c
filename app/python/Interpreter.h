#pragma once

#include "app/python/Helper.h"
#include "core/formats/Source.h"

#include <nlohmann/json_fwd.hpp>

namespace tensorscope {

/// The user's Python with PyTorch imported, which runs each text in a fresh copy of itself; see
/// resources/python/tensorscope/playground.py. Nothing is sandboxed. It belongs to one thread. Every failure,
/// cancelling included, is an Error that says what happened, and after which it can be used again.
class PythonInterpreter {
public:
    /// Either may be left out.
    struct Listener {
        std::function<void(const QString& line, bool isWarning)> print;
        std::function<bool()> isCancelled; ///< asked many times a second
    };

    PythonInterpreter();
    ~PythonInterpreter();
    PythonInterpreter(const PythonInterpreter&) = delete;
    PythonInterpreter& operator=(const PythonInterpreter&) = delete;

    /// Starts Python if need be, and waits until it could run a text. That runs none of the user's code.
    void warmUp(const Listener& listener);
    /// Ends the last run, with all that it started, and waits for the answer of a new one.
    nlohmann::json run(const nlohmann::json& request, const Listener& listener);
    /// The .pt2 that the last run wrote.
    std::shared_ptr<const Source> capture() const;
    /// Tells the last run from all others.
    int runNumber() const { return m_runs; }
    /// Evaluates an expression among the variables of a run, which must be the last.
    nlohmann::json ask(int run, const QString& expression, const Listener& listener);

private:
    enum class Worker : std::uint8_t { Awaited, Fresh, Used };

    void endWorker();
    nlohmann::json send(const nlohmann::json& request, const Listener& listener);
    /// Passes on what is printed until the helper says something else.
    nlohmann::json nextMessage(const Listener& listener);
    void takeText(const QByteArray& text, bool isWarning, const Listener& listener);

    std::unique_ptr<HelperProcess> m_helper;
    Worker m_worker = Worker::Awaited;
    int m_serial = 0; ///< of the worker
    int m_runs = 0;
    std::array<QByteArray, 2> m_unfinished; ///< the last line of output, and of warnings
    QByteArray m_received;
};

} // namespace tensorscope
