#include "app/launch/Launch.h"

#include "app/desktop/Strings.h"
#include "app/launch/Renderer.h"
#include "app/media/Export.h"
#include "core/formats/Overwriting.h"
#include "core/system/System.h"

#include <QGuiApplication>
#include <QIcon>
#include <QQmlExtensionPlugin>

Q_IMPORT_QML_PLUGIN(Tensorscope_AppPlugin)
Q_IMPORT_QML_PLUGIN(Tensorscope_ViewsPlugin)

namespace tensorscope {

Launch::Launch(LaunchOptions options) : m_options(std::move(options))
{
    host_system::returnLargeBlocks();
    chooseRenderer();
    QGuiApplication::setFont(textFont(13));
    QGuiApplication::setWindowIcon(QIcon(":/icons/tensorscope.svg"));
    m_engine.addImportPath(":/");
    m_engine.load(QUrl("qrc:/Tensorscope/Views/MainWindow.qml"));
    m_window = qobject_cast<QQuickWindow*>(m_engine.rootObjects().value(0));
    if (m_window == nullptr)
        return;
    m_workbench = m_engine.singletonInstance<Workbench*>(qmlTypeId("Tensorscope.App", 1, 0, "Workbench"));
    if (!m_options.theme.isEmpty())
        m_workbench->preferences()->showDark(m_options.theme == "dark");
    if (!m_options.memoryBudget.isEmpty())
        m_workbench->preferences()->useMemoryBudget(m_options.memoryBudget);
    if (m_options.size.isValid())
        m_window->resize(m_options.size);
    m_window->installEventFilter(this);
    m_window->show();

    if (ScriptDocument::opens(m_options.opening.file))
        m_workbench->open(m_options.opening.file);
    else if (!m_options.opening.file.isEmpty())
        m_workbench->document()->open(m_options.opening);
    if (const auto device = m_options.backend.isEmpty() ? m_workbench->preferences()->device() : m_options.backend;
        !device.isEmpty())
        m_workbench->devices()->choose(device);
    if (!m_options.precision.isEmpty())
        m_workbench->devices()->choosePrecision(m_options.precision);
    if (ScriptDocument::opens(m_options.opening.file) && m_options.opening.run)
        m_steps.push_back([this] { m_workbench->playground()->script()->run(); });
    if (ScriptDocument::opens(m_options.opening.file) && m_options.opening.backward)
        m_steps.push_back([this] { m_workbench->debugger()->backward(); });
    if (!m_options.labels.isEmpty())
        m_steps.push_back([this] { m_workbench->classes()->loadNames(m_options.labels); });
    if (!m_options.of.isEmpty())
        m_steps.push_back([this] { m_workbench->target()->chooseCells(m_options.of); });
    if (!m_options.select.isEmpty()) {
        m_steps.push_back([this] {
            if (m_workbench->document()->isOpen() && !m_workbench->selection()->selectNamed(m_options.select))
                Q_EMIT m_workbench->jobs()->problem("The model has no layer called " + m_options.select + '.');
        });
    }
    if (!m_options.screenshot.isEmpty()) {
        m_steps.push_back(
            [this] { m_window->grabWindow(); }); // A large tensor's tiles are fetched once they are missed.
        m_steps.push_back([this] { takeScreenshot(); });
    }
    connect(&m_poll, &QTimer::timeout, this, &Launch::proceed);
    m_poll.start(30);
}

bool Launch::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const bool holds = event->type() == QEvent::UpdateRequest && m_workbench->playground()->trace()->isSettling();
    if (holds)
        QTimer::singleShot(0, m_window, &QWindow::requestUpdate);
    return holds;
}

bool Launch::isSettled() const
{
    return m_window->isExposed() && !m_workbench->jobs()->isBusy() && !m_workbench->playground()->script()->isDue()
        && !m_window->property("moving").toBool();
}

void Launch::proceed()
{
    if (m_steps.isEmpty())
        m_poll.stop();
    else if (isSettled())
        m_steps.takeFirst()();
}

void Launch::takeScreenshot()
{
    QStringList failures{
        m_workbench->problem(), m_workbench->inputs()->error(), m_workbench->playground()->script()->error()};
    try {
        FilesRead read{.models = {toPath(m_options.opening.file), toPath(m_options.opening.against)},
            .files = {toPath(m_options.labels)}};
        for (const auto& [id, choice] : m_workbench->inputs()->choices())
            read.files.push_back(choice.file);
        writePng({toPath(m_options.screenshot), m_options.overwrite ? nullptr : guardOf(read, "with --overwrite")},
            m_window->grabWindow());
    } catch (const Error& error) {
        failures.push_back(toQt(error.what()));
    }
    failures.removeAll(QString());
    std::ranges::for_each(failures, complain);
    QCoreApplication::exit(failures.isEmpty() ? 0 : usageError);
}

} // namespace tensorscope
