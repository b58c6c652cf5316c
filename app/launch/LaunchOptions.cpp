#include "app/launch/LaunchOptions.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"
#include <CLI/CLI.hpp>

namespace tensorscope {
namespace {

QSize parseSize(const QString& text)
{
    constexpr int longestSide = 16384;
    const auto sides = text.toLower().split('x');
    const QSize size(sides.value(0).toInt(), sides.value(1).toInt());
    if (sides.size() != 2 || size.isEmpty() || std::max(size.width(), size.height()) > longestSide)
        fail("--size takes WIDTHxHEIGHT, such as 1280x720");
    return size;
}

} // namespace

void complain(const QString& message)
{
    fmt::print(stderr, "tensorscope: {}\n", message.toStdString());
}

LaunchOptions parseLaunchOptions(const QStringList& arguments)
{
    LaunchOptions options;
    auto& opening = options.opening;
    CLI::App app("A debugger for neural networks.", "tensorscope");
    const auto add = [&](const char* name, QString& text, const char* type, const char* help) {
        return app
            .add_option_function<std::string>(
                name, [&text](const std::string& given) { text = toQt(given); }, help)
            ->type_name(type)
            ->take_last();
    };
    app.set_version_flag("--version", "tensorscope " TENSORSCOPE_VERSION);
    add("FILE", opening.file, "", "A model, a workspace, a recorded run, a script, formulas, a lesson or a course")
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    app.add_option(
           "--input", opening.inputs, "A picture, a sound, or a .npy, .npz or .pb file for an input; repeatable")
        ->type_name("[NAME=]FILE")
        ->allow_extra_args(false);
    app.add_option("--shape", opening.shapes, "Fixes an input's dynamic dimensions; repeatable")
        ->type_name("[NAME=]1x3x224x224")
        ->allow_extra_args(false);
    app.add_option_function<std::string>(
           "--text", [&](const std::string& text) { opening.text = Text{text}; }, "A text for a language model")
        ->take_last();
    app.add_option_function<std::string>(
           "--text-file", [&](const std::string& file) { opening.text = Text{readPrompt(file)}; },
           "The same for a whole file")
        ->type_name("FILE")
        ->excludes("--text");
    bool isChat = false;
    app.add_flag("--chat", isChat, "Wraps the text as a user's turn, ready for the answer");
    add("--against", opening.against, "REFERENCE", "Compares the model with it, as tensorscope-cli diff does");
    add("--tokenizer", opening.tokenizer, "PATH", "For a model that has none in it or beside it");
    add("--labels", options.labels, "FILE", "Class names");
    add("--backend", options.backend, "auto|cpu|vulkan[:N]", "Where to compute");
    add("--precision", options.precision, "", "f16 rounds products and convolutions to float16")
        ->check(CLI::IsMember({"f32", "f16"}));
    add("--memory-budget", options.memoryBudget, "2G", "Past this, kept tensors are dropped and computed again")
        ->each(parseBytes);
    app.add_flag("--trust", opening.trusted, "Lets a PyTorch model's code run without asking");
    app.add_flag("--run", opening.run, "Runs the model at once");
    app.add_flag("--backward", opening.backward, "Runs the backward pass too");
    add("--of", options.of, "NAME[0,3]", "What the backward pass differentiates");
    add("--select", options.select, "LAYER", "Selects a layer or a group");
    app.add_option_function<std::string>(
           "--size", [&](const std::string& text) { options.size = parseSize(toQt(text)); }, "The window's size")
        ->type_name("WxH")
        ->take_last();
    add("--theme", options.theme, "", "The colours")->check(CLI::IsMember({"light", "dark"}));
    add("--screenshot", options.screenshot, "FILE.png", "Saves the window once the work is drawn, and exits");
    app.add_flag("--overwrite", options.overwrite, "Lets the screenshot replace a file that is read");
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started
    try {
        // It takes them last first, and without the program's name.
        std::vector<std::string> words;
        for (const auto& argument : arguments.mid(1))
            words.insert(words.begin(), argument.toStdString());
        app.parse(words);
        if (isChat && !opening.text)
            fail("--chat needs a text");
    } catch (const CLI::Success& request) {
        std::exit(app.exit(request));
    } catch (const std::runtime_error& error) {
        complain(toQt(error.what()) + "; see tensorscope --help");
        std::exit(usageError);
    }
    // NOLINTEND(concurrency-mt-unsafe)
    if (opening.text)
        opening.text->isChat = isChat;
    opening.keepsPrecision = !options.precision.isEmpty();
    return options;
}

} // namespace tensorscope
