#include "app/cli/Options.h"
#include "app/cli/Output.h"

#include <CLI/CLI.hpp>

namespace tensorscope::cli {
namespace {

constexpr int badInput = 2;

void addModelOptions(CLI::App& command, Options& options)
{
    command.add_option("MODEL", options.model, "An .onnx file, or - for standard input")->required();
    command.add_option("--shape", options.shapes, "Fixes an input's dynamic dimensions; repeatable")
        ->type_name("[NAME=]1x3x224x224")
        ->allow_extra_args(false);
}

void addRunOptions(CLI::App& command, Options& options)
{
    addModelOptions(command, options);
    command
        .add_option("--input", options.inputs,
            "A .npy, .npz, ONNX .pb or picture, for an input or any inner tensor; repeatable")
        ->type_name("[NAME=]FILE")
        ->allow_extra_args(false);
    command.add_option("--random-seed", options.randomSeed, "Seeds the inputs that are not given");
    command.add_option("--backend", options.backend, "Where to compute")->type_name("auto|cpu|vulkan[:N]");
    command.add_option("--precision", options.precision, "The precision of the arithmetic")
        ->check(CLI::IsMember({"f32"}));
    command.add_option("--threads", options.threads, "CPU threads; one for each core by default")
        ->check(CLI::Range(1, 1024));
    for (const auto& step : pictureSteps()) {
        std::vector<std::string> ids;
        for (const auto& option : step.options)
            ids.push_back(option.id);
        command.add_option("--" + step.name, options.picture.*step.member)
            ->check(CLI::IsMember(ids))
            ->group("Pictures (guessed if not given)");
    }
}

void addCommands(CLI::App& app, Options& options)
{
    const auto add = [&](const char* name, const char* description, void (*action)(const Options&)) -> CLI::App& {
        auto* command = app.add_subcommand(name, description);
        command->add_flag("--json", options.json, "Prints one JSON object");
        return *command->callback([action, &options] { action(options); });
    };
    add("devices", "Lists the backends", listDevices);
    addModelOptions(add("info", "Describes a model without running it", describeModel), options);

    auto& run = add("run", "Runs a model, with each layer's time and statistics", runModel);
    addRunOptions(run, options);
    run.add_option("--keep", options.keep, "The tensors that --out saves")->check(CLI::IsMember({"outputs", "all"}));
    run.add_option("--out", options.out, "Saves tensors under their names")->type_name("FILE.npz");
    run.add_option("--trace", options.trace, "Saves the timeline in Chrome's trace format")->type_name("FILE.json");
    run.add_option("--labels", options.labels, "Class names, as text, CSV or JSON")->type_name("FILE");

    auto& bench = add("bench", "Times whole runs", benchmarkModel);
    addRunOptions(bench, options);
    bench.add_option("--mode", options.mode, "Outputs only, or every tensor kept, summarised and timed")
        ->check(CLI::IsMember({"forward", "inspect"}));
    bench.add_option("--runs", options.runs, "Timed runs after the first")->check(CLI::Range(1, 1'000'000));

    auto& graph = add("graph", "Lays the graph out and draws it", drawGraph);
    addModelOptions(graph, options);
    graph.add_option("--expand", options.expand, "The groups to open")->check(CLI::IsMember({"auto", "all", "none"}));
    graph.add_option("--out", options.out, "Saves the drawing")->type_name("FILE.svg|FILE.png");
    graph.add_option("--theme", options.theme, "The drawing's colours")->check(CLI::IsMember({"light", "dark"}));
}

int runCommandLine(int argc, char** argv)
{
    Options options;
    CLI::App app("Tensorscope looks inside neural networks.", "tensorscope-cli");
    app.set_version_flag("--version", "tensorscope-cli " TENSORSCOPE_VERSION);
    app.require_subcommand(1);
    addCommands(app, options);
    try {
        app.parse(argc, argv);
        return 0;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const bool unknown = app.get_subcommands().empty() && argc > 1;
        printError((unknown ? "there is no command " + std::string(argv[1]) : error.what()) + "; see --help");
    } catch (const std::bad_alloc&) {
        printError(options.model + ": there is not enough memory");
    } catch (const std::exception& error) {
        printError(error.what());
    }
    return badInput;
}

} // namespace
} // namespace tensorscope::cli

int main(int argc, char** argv)
{
    return tensorscope::cli::runCommandLine(argc, argv);
}
