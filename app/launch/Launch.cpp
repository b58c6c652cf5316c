#include "app/launch/Launch.h"

#include "app/launch/Renderer.h"
#include "app/media/Export.h"
#include "app/session/Figures.h"
#include "app/session/Strings.h"

#include <QCommandLineParser>
#include <QGuiApplication>
#include <QIcon>
#include <QQmlExtensionPlugin>

#include <cstdio>

Q_IMPORT_QML_PLUGIN(Tensorscope_AppPlugin)
Q_IMPORT_QML_PLUGIN(Tensorscope_ViewsPlugin)

namespace tensorscope {
namespace {

constexpr int usageError = 2;

void complain(const QString& message)
{
    fmt::print(stderr, "tensorscope: {}\n", message.toStdString());
}

[[noreturn]] void refuse(const QString& message)
{
    complain(message + "; see tensorscope --help");
    std::exit(usageError); // NOLINT(concurrency-mt-unsafe): no other thread has started
}

std::vector<std::string> toStd(const QStringList& list)
{
    std::vector<std::string> result;
    for (const auto& item : list)
        result.push_back(item.toStdString());
    return result;
}

QSize parseSize(const QString& text)
{
    constexpr int longestSide = 16384;
    const auto sides = text.toLower().split('x');
    const QSize size(sides.value(0).toInt(), sides.value(1).toInt());
    if (sides.size() != 2 || size.isEmpty() || std::max(size.width(), size.height()) > longestSide)
        refuse("--size takes WIDTHxHEIGHT, such as 1280x720");
    return size;
}

} // namespace

LaunchOptions parseLaunchOptions(const QStringList& arguments)
{
    QCommandLineParser parser;
    parser.setApplicationDescription("A debugger for neural networks.");
    parser.addPositionalArgument("model",
        "A model, a workspace, a recorded run, a script, formulas or a lesson to open.", "[MODEL|SCRIPT|WORKSPACE]");
    parser.addOptions({{{"h", "help"}, "Shows this help."}, {"version", "Shows the version."},
        {"input", "A picture, .npy, .npz or .pb file for an input. Repeatable.", "[NAME=]FILE"},
        {"shape", "Fixes an input's dynamic dimensions. Repeatable.", "[NAME=]1x3x224x224"},
        {"labels", "Class names.", "FILE"}, {"backend", "auto, cpu, vulkan or vulkan:N.", "BACKEND"},
        {"precision", "f32, or f16 for products and convolutions.", "PRECISION"},
        {"memory-budget", "Past this, kept tensors are dropped and computed again.", "2G"},
        {"trust", "Lets a PyTorch model's code run without asking."}, {"run", "Runs the model at once."},
        {"backward", "Runs the backward pass too."}, {"of", "What the backward pass differentiates.", "NAME[0,3]"},
        {"select", "Selects a layer or a group.", "LAYER"}, {"size", "The window's size.", "WxH"},
        {"theme", "light or dark.", "THEME"},
        {"screenshot", "Saves the window once the work is drawn, and exits.", "FILE.png"}});
    if (!parser.parse(arguments))
        refuse(parser.errorText().remove(QRegularExpression("\\.$")));
    if (parser.isSet("help"))
        parser.showHelp();
    if (parser.isSet("version"))
        parser.showVersion();
    if (parser.positionalArguments().size() > 1)
        refuse("one model can be open at a time");
    if (parser.isSet("theme") && !QStringList{"light", "dark"}.contains(parser.value("theme")))
        refuse("--theme takes light or dark");
    if (parser.isSet("precision") && !QStringList{"f32", "f16"}.contains(parser.value("precision")))
        refuse("--precision takes f32 or f16");
    try {
        if (parser.isSet("memory-budget"))
            parseBytes(parser.value("memory-budget").toStdString());
    } catch (const Error& error) {
        refuse(toQt(error.what()));
    }
    return {.opening = {.file = parser.positionalArguments().value(0),
                .inputs = toStd(parser.values("input")),
                .shapes = toStd(parser.values("shape")),
                .run = parser.isSet("run"),
                .backward = parser.isSet("backward"),
                .trusted = parser.isSet("trust")},
        .backend = parser.value("backend"),
        .labels = parser.value("labels"),
        .of = parser.value("of"),
        .select = parser.value("select"),
        .theme = parser.value("theme"),
        .screenshot = parser.value("screenshot"),
        .size = parser.isSet("size") ? parseSize(parser.value("size")) : QSize(),
        .precision = parser.value("precision"),
        .memoryBudget = parser.value("memory-budget")};
}

Launch::Launch(LaunchOptions options) : m_options(std::move(options))
{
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

    if (Sheet::opens(m_options.opening.file))
        m_workbench->open(m_options.opening.file);
    else if (!m_options.opening.file.isEmpty())
        m_workbench->document()->open(m_options.opening);
    if (const auto device = m_options.backend.isEmpty() ? m_workbench->preferences()->device() : m_options.backend;
        !device.isEmpty())
        m_workbench->devices()->choose(device);
    if (!m_options.precision.isEmpty())
        m_workbench->devices()->choosePrecision(m_options.precision);
    if (Sheet::opens(m_options.opening.file) && m_options.opening.run)
        m_steps.push_back([this] { m_workbench->playground()->script()->run(); });
    if (Sheet::opens(m_options.opening.file) && m_options.opening.backward)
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
    if (!m_options.screenshot.isEmpty())
        m_steps.push_back([this] { takeScreenshot(); });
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
        writePng(toPath(m_options.screenshot), m_window->grabWindow());
    } catch (const Error& error) {
        failures.push_back(toQt(error.what()));
    }
    failures.removeAll(QString());
    std::ranges::for_each(failures, complain);
    QCoreApplication::exit(failures.isEmpty() ? 0 : usageError);
}

} // namespace tensorscope
