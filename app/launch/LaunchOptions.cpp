#include "app/launch/LaunchOptions.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QCommandLineParser>
#include <QRegularExpression>

namespace tensorscope {
namespace {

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

void complain(const QString& message)
{
    fmt::print(stderr, "tensorscope: {}\n", message.toStdString());
}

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
        {"screenshot", "Saves the window once the work is drawn, and exits.", "FILE.png"},
        {"overwrite", "Lets the screenshot replace a file that is read."}});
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
                .trusted = parser.isSet("trust"),
                .keepsPrecision = parser.isSet("precision")},
        .backend = parser.value("backend"),
        .labels = parser.value("labels"),
        .of = parser.value("of"),
        .select = parser.value("select"),
        .theme = parser.value("theme"),
        .screenshot = parser.value("screenshot"),
        .size = parser.isSet("size") ? parseSize(parser.value("size")) : QSize(),
        .precision = parser.value("precision"),
        .memoryBudget = parser.value("memory-budget"),
        .overwrite = parser.isSet("overwrite")};
}

} // namespace tensorscope
