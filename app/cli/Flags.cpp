#include "app/cli/Flags.h"

#include "core/inspect/Figures.h"

#include <CLI/CLI.hpp>

namespace tensorscope::cli {
namespace {

/// CLI11's own writes the largest double out in full.
CLI::Validator notNegative()
{
    return {[](std::string& text) {
                return CLI::NonNegativeNumber(text).empty()
                    ? ""
                    : text + " is not a number of at least 0, such as 0.1 or 1e-5";
            },
        "NONNEGATIVE"};
}

void addModelOptions(CLI::App& command, Options& options)
{
    command.add_option("MODEL", options.model, "A model or a set of weights, or - for standard input")->required();
    command
        .add_option("--shape", options.shapes,
            "Fixes an input's dynamic dimensions, or gives a PyTorch model its input's shape; repeatable")
        ->type_name("[NAME=]1x3x224x224")
        ->allow_extra_args(false);
    command.add_option("--weights", options.weights, "Loads a set of weights into the model, by name")
        ->type_name("FILE");
}

void addBackendOptions(CLI::App& command, Options& options)
{
    command.add_option("--backend", options.backend, "Where to compute")->type_name("auto|cpu|vulkan[:N]");
    command.add_option("--precision", options.precision, "f16 rounds matrix products and convolutions to float16")
        ->check(CLI::IsMember({"f32", "f16"}));
    command.add_option("--threads", options.threads, "CPU threads; one for each core by default")
        ->check(CLI::Range(1, 1024));
    command
        .add_option("--memory-budget", options.memoryBudget,
            "Past this, tensors kept for inspection are dropped and computed again")
        ->type_name("2G")
        ->each([](const std::string& text) { parseBytes(text); });
}

void addPictureOptions(CLI::App& command, Options& options)
{
    for (const auto& step : pictureSteps()) {
        std::vector<std::string> ids;
        for (const auto& option : step.options)
            ids.push_back(option.id);
        command.add_option("--" + step.name, options.picture.*step.member)
            ->check(CLI::IsMember(ids))
            ->group("Pictures (by default as the model's files say, or else guessed)");
    }
}

void addSoundOptions(CLI::App& command, Options& options)
{
    const std::string group = "Sound";
    command.add_option("--sample-rate", options.sound.rate, "The model's; by default as its files say, or else 16000")
        ->type_name("HZ")
        ->check(CLI::Range(Sound::leastRate, Sound::greatestRate))
        ->group(group);
    command
        .add_option_function<double>(
            "--start", [&options](double seconds) { options.sound.start = seconds; }, "Where in the file to begin")
        ->type_name("SECONDS")
        ->check(notNegative())
        ->group(group);
}

void addTextOptions(CLI::App& command, Options& options)
{
    auto& flags = options.language;
    auto* text = command.add_option_function<std::string>(
        "--text", [&flags](const std::string& given) { flags.text = given; },
        "Is tokenised; masks, positions and empty caches follow");
    command.add_option("--text-file", flags.textFile, "The same for a whole file")->type_name("FILE")->excludes(text);
    command.add_flag("--chat", flags.isChat, "Wraps the text as a user's turn, ready for the answer");
    command.add_option("--tokenizer", options.tokenizer, "For a model that has none in it or beside it")
        ->type_name("PATH");
}

void addTokenOptions(CLI::App& command, Options& options)
{
    command.add_option("--token", options.language.token, "L is this next token's logit; by default the best one's");
    command.add_option("--minus", options.language.minus, "Less this one's");
}

void addInputOptions(CLI::App& command, Options& options)
{
    addModelOptions(command, options);
    addTextOptions(command, options);
    command
        .add_option("--input", options.inputs,
            "A .npy, .npz, ONNX .pb, picture or sound, for an input, any inner tensor or the item NAME[0]; repeatable")
        ->type_name("[NAME=]FILE")
        ->allow_extra_args(false);
    command.add_option("--random-seed", options.randomSeed, "Seeds the inputs that are not given");
    addBackendOptions(command, options);
    addPictureOptions(command, options);
    addSoundOptions(command, options);
}

void addTargetOptions(CLI::App& command, Options& options)
{
    const std::string group = "What to differentiate (by default the best class or token, or the first output's mean)";
    auto* of = command.add_option("--of", options.of, "A cell of any tensor, or the mean of several")
                   ->type_name("NAME[0,3]")
                   ->group(group);
    auto* label = command.add_option("--label", options.label, "The cross-entropy for a class, by number or name")
                      ->type_name("CLASS")
                      ->group(group);
    auto* target = command.add_option("--target", options.target, "The mean squared error against an array")
                       ->type_name("[NAME=]FILE")
                       ->group(group)
                       ->excludes(of, label);
    command.add_option("--seed", options.seeds, "The upstream gradient of a tensor; repeatable")
        ->type_name("[NAME=]FILE")
        ->allow_extra_args(false)
        ->group(group)
        ->excludes(of, label, target);
    command.add_option("--labels", options.labels, "Class names, for --label")->type_name("FILE")->group(group);
    addTokenOptions(command, options);
    for (const auto* name : {"--token", "--minus"})
        command.get_option(name)->group(group)->excludes(of, label, target)->excludes("--seed");
}

void addOverwriteFlag(CLI::App& command, Options& options)
{
    command.add_flag("--overwrite", options.overwrite, "Allows replacing a file that is read, or another model's");
}

void addSavingOptions(CLI::App& command, Options& options)
{
    command.add_option("--out", options.out, "The model in its own format or as .onnx, or its weights as .safetensors")
        ->type_name("FILE");
    addOverwriteFlag(command, options);
}

void addTrainingOptions(CLI::App& command, Options& options)
{
    auto& flags = options.training;
    constexpr std::int64_t most = 1'000'000'000;
    addModelOptions(command, options);
    command
        .add_option("--data", flags.data, "Arrays named after the inputs, and target; or a subfolder for each class")
        ->type_name("FILE.npz|FOLDER")
        ->required();
    command.add_option("--test", flags.test, "Examples to score afterwards")->type_name("FILE.npz|FOLDER");
    command.add_option("--loss", flags.loss)->check(CLI::IsMember({"cross-entropy", "mse"}))->capture_default_str();
    command.add_option("--optimizer", flags.optimiser)->check(CLI::IsMember({"sgd", "adam"}))->capture_default_str();
    command.add_option("--lr", flags.rate, "The learning rate")->capture_default_str();
    command.add_option("--momentum", flags.momentum, "SGD's momentum")->capture_default_str();
    auto* steps = command.add_option("--steps", flags.steps, "Batches to learn from; 0 only lists and tests")
                      ->check(CLI::Range(std::int64_t{0}, most));
    command.add_option("--epochs", flags.epochs, "Passes over the data")
        ->check(CLI::Range(std::int64_t{1}, most))
        ->excludes(steps);
    command.add_option("--batch", flags.batch, "Examples in a step")
        ->check(CLI::Range(std::int64_t{1}, most))
        ->capture_default_str();
    command.add_flag("--no-shuffle", flags.noShuffle, "Takes the examples in their order");
    command.add_option("--random-seed", options.randomSeed, "Seeds the order and Dropout");
    command.add_option("--freeze", flags.freeze, "Keeps the weights that match, or with ! unfreezes them; repeatable")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    command.add_option("--mode", flags.mode, "With eval, BatchNorm keeps its statistics and Dropout is off")
        ->check(CLI::IsMember({"train", "eval"}));
    command.add_option("--of", options.of, "The tensor to compare with the target; by default the first output")
        ->type_name("NAME");
    command.add_option("--labels", options.labels, "Class names, which number a folder's classes")->type_name("FILE");
    addSavingOptions(command, options);
    addBackendOptions(command, options);
    addPictureOptions(command, options);
}

void addRunOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    command.add_option("--keep", options.keep, "The tensors that --out saves")
        ->check(CLI::IsMember({"outputs", "all"}));
    command.add_option("--out", options.out, "Saves tensors under their names, or the output that is sound")
        ->type_name("FILE.npz|FILE.wav");
    command.add_option("--trace", options.trace, "Saves the timeline in Chrome's trace format")->type_name("FILE.json");
    command.add_option("--runs", options.repeats, "Gives each layer's median and spread over so many more runs")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--by", options.sums, "Prints the times summed so")
        ->check(CLI::IsMember({"module", "operator"}));
    command
        .add_option("--profile", options.profile, "Puts the times of ONNX Runtime's or PyTorch's profiler beside these")
        ->type_name("FILE.json");
    command.add_option("--table", options.table, "Saves each layer's figures")->type_name("FILE.csv");
    auto* record = command
                       .add_option("--record", options.record,
                           "Saves the run with its model and inputs, for the window to open anywhere")
                       ->type_name("FILE.tsrun");
    command
        .add_option(
            "--record-keep", options.recordKeep, "The tensors that --record saves; the window computes the rest")
        ->check(CLI::IsMember({"outputs", "all"}))
        ->capture_default_str()
        ->needs(record);
    command.add_option("--labels", options.labels, "Class names, as text, CSV or JSON")->type_name("FILE");
    addOverwriteFlag(command, options);
}

void addGradOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    addTargetOptions(command, options);
    command.add_option("--keep", options.keep, "With all, the activations' gradients too")
        ->check(CLI::IsMember({"outputs", "all"}));
    command.add_option("--out", options.out, "Saves gradients under their tensors' names")->type_name("FILE.npz");
    addOverwriteFlag(command, options);
    command.add_flag("--steps", options.steps, "Lists the backward pass, layer by layer");
    command.add_flag("--check", options.check, "Compares two cells of each gradient with finite differences");
}

void addExplainOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    addTargetOptions(command, options);
    command.add_option("--method", options.method)
        ->required()
        ->check(CLI::IsMember({"saliency", "smoothgrad", "integrated", "gradcam"}));
    command.add_option("--layer", options.layer, "The layer or tensor to attribute to");
    command.add_option("--samples", options.samples, "Noisy inputs, or points on the path")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--noise", options.noise, "SmoothGrad's deviation, as a share of the input's range")
        ->check(CLI::Range(0.0, 10.0));
    command.add_option("--out", options.out, "Saves the picture or the values")->type_name("FILE.png|FILE.npy");
    addOverwriteFlag(command, options);
}

void addTokenizeOptions(CLI::App& command, Options& options)
{
    command.add_option("MODEL", options.model, "A model, or a tokenizer's file")->required();
    addTextOptions(command, options);
    command.add_flag("--no-special", options.language.addsNoSpecial, "Adds no tokens around the text");
}

void addGenerateOptions(CLI::App& command, Options& options)
{
    auto& flags = options.language;
    addInputOptions(command, options);
    command.add_flag(
        "--summarise", flags.summarises, "Names each token's largest tensor, or its first that is not finite");
    command.add_option("--tokens", flags.tokens, "At most so many new ones; 32 by default, or a whole transcript")
        ->check(CLI::Range(1, 1 << 24));
    command.add_option("--temperature", flags.temperature, "Samples, by --random-seed; 0 takes the best token")
        ->check(notNegative());
    command.add_option("--top-k", flags.topK, "Samples among so many")->check(notNegative());
    command.add_option("--top-p", flags.topP, "Samples among the likeliest that have this share")
        ->check(CLI::Range(0.0, 1.0));
    command.add_option("--silence", flags.silenced, "Zeroes a head; repeatable")
        ->type_name("BLOCK.HEAD")
        ->allow_extra_args(false);
    command.add_option("--add", flags.added, "Adds a direction to a tensor at every position; repeatable")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    command.add_option("--strength", flags.strength, "The factor of those directions");
}

void addLensOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    addTokenOptions(command, options);
}

void addPatchOptions(CLI::App& command, Options& options)
{
    addLensOptions(command, options);
    command.add_option("--from", options.language.from, "The text to take activations from, of as many tokens")
        ->required();
    command.add_option("--by", options.language.by, "A block's result at each position, or each head's values")
        ->check(CLI::IsMember({"block", "head"}));
    command.add_option("--method", options.method, "A run for each, or one backward pass for all")
        ->check(CLI::IsMember({"exact", "gradient"}));
}

void addConvertOptions(CLI::App& command, Options& options)
{
    addModelOptions(command, options);
    addSavingOptions(command, options);
    command.get_option("--out")->required();
    command.add_option("--chunksize", options.chunkSize, "The bytes in each chunk of a model-candle folder")
        ->capture_default_str();
}

void addDiffOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    command.add_option("--against", options.against, "Another backend, precision, runtime, model or input, or a dump")
        ->type_name("cpu|vulkan|f16|f32|onnxruntime|litert|MODEL|DUMP.npz")
        ->required();
    command.add_flag("--gradients", options.gradients, "Compares the backward passes too");
    command.add_option("--rtol", options.relative, "The tolerance, as a share of a tensor's largest value")
        ->check(notNegative());
    command.add_option("--atol", options.absolute, "The absolute tolerance")->check(notNegative());
}

void addBenchOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    command
        .add_option("--mode", options.mode,
            "Outputs only; every tensor kept and timed; every gradient too; tokens one by one; or a prompt at once")
        ->check(CLI::IsMember({"forward", "inspect", "backward", "generate", "prompt"}));
    command.add_option("--tokens", options.language.tokens, "64 to generate, or a prompt of 512")
        ->check(CLI::Range(1, 1 << 24));
    command.add_flag("--summarise", options.language.summarises, "With generate, the statistics of every layer too");
    addTargetOptions(command, options);
    command.add_option("--runs", options.runs, "Timed runs, after those that warm up")->check(CLI::Range(1, 1'000'000));
}

void addGraphOptions(CLI::App& command, Options& options)
{
    addModelOptions(command, options);
    command.add_option("--expand", options.expand, "The groups to open")->check(CLI::IsMember({"auto", "all", "none"}));
    command.add_flag(
        "--everything", options.showsAll, "Draws each of the blocks alike, and the edges of shapes and masks");
    command.add_option("--out", options.out, "Saves the drawing")->type_name("FILE.svg|FILE.png");
    addOverwriteFlag(command, options);
    command.add_option("--theme", options.theme, "The drawing's colours")->check(CLI::IsMember({"light", "dark"}));
}

void addExportOptions(CLI::App& command, Options& options)
{
    addInputOptions(command, options);
    command.get_option("MODEL")->description("A model, a recorded run, a script, formulas or a lesson");
    addTargetOptions(command, options);
    command.add_option("--out", options.out, "The page, or the animation")->type_name("FILE.html|FILE.gif")->required();
    addOverwriteFlag(command, options);
    command.add_option("--expand", options.expand, "The groups to open; a closed one is one step")
        ->check(CLI::IsMember({"auto", "all", "none"}));
    command.add_flag("--forward-only", options.forwardOnly, "Leaves out the backward pass");
    command.add_option("--theme", options.theme, "Its colours")->check(CLI::IsMember({"light", "dark"}));
}

void addCheckOptions(CLI::App& command, Options& options)
{
    command.add_option("PATH", options.paths, "Cases, or folders with cases anywhere below them")->required();
    addBackendOptions(command, options);
    command.add_option("--rtol", options.tolerance.relative, "The relative tolerance")->check(notNegative());
    command.add_option("--atol", options.tolerance.absolute, "The absolute tolerance")->check(notNegative());
}

void addScriptOptions(CLI::App& command, Options& options)
{
    command.add_option("FILE", options.model, "A .js, .formula or .md file, or a folder of lessons")->required();
    command.add_option("ARGS", options.arguments, "After --, what the script finds in `args`");
    command.add_option("--allow", options.paths, "A further file or folder that it may use; repeatable")
        ->type_name("PATH")
        ->allow_extra_args(false);
    addOverwriteFlag(command, options);
    addBackendOptions(command, options);
}

} // namespace

void addCommands(CLI::App& app, Options& options)
{
    const auto add = [&](const char* name, const char* description, void (*action)(const Options&)) -> CLI::App& {
        auto* command = app.add_subcommand(name, description);
        command->add_flag("--json", options.json, "Prints one JSON object");
        return *command->callback([action, &options] { action(options); });
    };
    add("devices", "Lists the backends", listDevices);
    addModelOptions(add("info", "Describes a model without running it", describeModel), options);
    addRunOptions(add("run", "Runs a model, with each layer's time and statistics", runModel), options);
    addGradOptions(add("grad", "Computes the gradient of every input and weight", differentiateModel), options);
    addExplainOptions(add("explain", "Says which parts of the input a result rests on", explainModel), options);
    addTokenizeOptions(add("tokenize", "Cuts a text into a model's tokens", tokenizeText), options);
    addGenerateOptions(
        add("generate", "Lets a language model go on, or transcribes a sound, token by token", generateText), options);
    addLensOptions(
        add("lens", "Gives the next token after every block, and each part's share of it", showLens), options);
    addPatchOptions(add("patch", "Runs a text with activations taken from another", patchActivations), options);
    addTrainingOptions(add("train", "Fine-tunes a model, and saves it", trainModel), options);
    addConvertOptions(
        add("convert", "Converts a model to ONNX, or weights to safetensors or NAME-candle", convertModel), options);
    addDiffOptions(
        add("diff", "Compares two runs layer by layer, and names the layer that is to blame", compareRuns), options);
    addBenchOptions(add("bench", "Times whole runs", benchmarkModel), options);
    addGraphOptions(add("graph", "Lays the graph out and draws it", drawGraph), options);
    addExportOptions(
        add("export", "Saves both passes as a page to step through, or as an animation", exportWalk), options);
    addCheckOptions(add("check", "Runs folders in ONNX's test layout, and compares the results", checkCases), options);
    addScriptOptions(add("script", "Runs a playground script, formulas, Python or a lesson", runScript), options);
    add("operators", "Lists the operators that can run", listOperators)
        .add_flag("--markdown", options.markdown, "Prints the tables of the manual's page")
        ->excludes("--json");
}

} // namespace tensorscope::cli
