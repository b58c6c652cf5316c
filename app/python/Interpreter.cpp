#include "app/python/Interpreter.h"

#include "app/desktop/Strings.h"

#include <nlohmann/json.hpp>

namespace tensorscope {

namespace {

constexpr auto modeName = "Python mode";
constexpr auto captureName = "trace.pt2";

} // namespace

PythonInterpreter::PythonInterpreter() = default;

PythonInterpreter::~PythonInterpreter()
{
    if (!m_helper)
        return;
    // The next worker finds no more requests, and that ends them all.
    m_helper->process().closeWriteChannel();
    m_helper->stop();
}

void PythonInterpreter::takeText(const QByteArray& text, bool isWarning, const Listener& listener)
{
    constexpr qsizetype longestLine = 1 << 20;
    auto& unfinished = m_unfinished[isWarning ? 1 : 0];
    auto lines = (unfinished + text).split('\n');
    unfinished = lines.back().size() > longestLine ? QByteArray() : lines.takeLast();
    for (const auto& line : listener.print ? lines : QByteArrayList())
        listener.print(QString::fromUtf8(line), isWarning);
}

nlohmann::json PythonInterpreter::nextMessage(const Listener& listener)
{
    constexpr int pollMilliseconds = 20;
    const QByteArray mark = "\x1e@tensorscope ";
    auto& process = m_helper->process();
    for (;;) {
        const auto start = m_received.indexOf(mark);
        // What is held back may be the beginning of a mark.
        const auto printed =
            start >= 0 ? start : std::max(m_received.lastIndexOf('\n') + 1, m_received.size() - mark.size());
        takeText(m_received.left(printed), false, listener);
        m_received.remove(0, printed);
        if (const auto end = m_received.indexOf('\n'); end >= 0) {
            auto message =
                nlohmann::json::parse(m_received.begin() + mark.size(), m_received.begin() + end, nullptr, false);
            m_received.remove(0, end + 1);
            if (!message.contains("warning"))
                return message;
            takeText(QByteArray::fromStdString(message.value("warning", "")), true, listener);
            continue;
        }
        if (listener.isCancelled && listener.isCancelled()) {
            endWorker();
            fail("Stopped.");
        }
        if (process.state() == QProcess::NotRunning) {
            m_worker = Worker::Awaited;
            std::exchange(m_helper, nullptr)->throwFailure();
        }
        process.waitForReadyRead(pollMilliseconds);
        // Until the first worker is there, it is the helper itself that speaks.
        if (m_serial == 0 && process.peek(process.bytesAvailable()).indexOf(mark) < 0) {
            m_helper->read({});
            continue;
        }
        m_received += process.readAllStandardOutput();
        takeText(process.readAllStandardError(), true, listener);
    }
}

void PythonInterpreter::endWorker()
{
    if (std::exchange(m_worker, Worker::Awaited) != Worker::Awaited)
        m_helper->process().terminate();
}

void PythonInterpreter::warmUp(const Listener& listener)
{
    if (m_helper)
        m_helper->process().waitForReadyRead(0);
    if (!m_helper || m_helper->process().state() == QProcess::NotRunning) {
        m_helper = std::make_unique<HelperProcess>(modeName);
        m_worker = Worker::Awaited;
        m_serial = 0;
        m_received.clear();
        m_helper->start({"serve", fromPath(m_helper->folder() / captureName), operatorsFlag()});
    }
    while (m_worker == Worker::Awaited) {
        if (const auto message = nextMessage({.isCancelled = listener.isCancelled}); message.contains("ready")) {
            m_serial = message.value("ready", 0);
            m_worker = Worker::Fresh;
            m_unfinished = {};
        }
    }
}

nlohmann::json PythonInterpreter::send(const nlohmann::json& request, const Listener& listener)
{
    m_helper->process().write(QByteArray::fromStdString(fmt::format("\n{} {}\n", m_serial, request.dump())));
    auto message = nextMessage(listener);
    for (const bool isWarning : {false, true}) {
        if (!m_unfinished[isWarning ? 1 : 0].isEmpty())
            takeText("\n", isWarning, listener);
    }
    if (message.contains("done"))
        return std::move(message["done"]);
    if (!message.contains("ended")) {
        endWorker();
        fail("Python gave an answer that cannot be read.");
    }
    m_worker = Worker::Awaited;
    const auto status = message.value("ended", 0);
    fail(
        "Python {} {} before it was done.", status < 0 ? "was ended by signal" : "ended with status", std::abs(status));
}

nlohmann::json PythonInterpreter::run(const nlohmann::json& request, const Listener& listener)
{
    ++m_runs;
    if (m_worker == Worker::Used)
        endWorker();
    warmUp(listener);
    m_worker = Worker::Used;
    return send(request, listener);
}

std::shared_ptr<const Source> PythonInterpreter::capture() const
{
    return std::make_shared<const Source>(m_helper->folder() / captureName);
}

nlohmann::json PythonInterpreter::ask(int run, const QString& expression, const Listener& listener)
{
    if (run != m_runs || m_worker != Worker::Used)
        fail("The last run's variables are gone. Run the text again.");
    return send({{"ask", expression.toStdString()}}, listener);
}

} // namespace tensorscope
