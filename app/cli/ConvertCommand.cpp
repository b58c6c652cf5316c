#include "app/cli/Interruption.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/desktop/Strings.h"
#include "app/session/Saving.h"
#include "core/formats/Files.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

bool isForCandle(const Options& options)
{
    return options.out.ends_with("-candle") || options.out.ends_with("-candle/");
}

void writeCandleFolder(const Options& options)
{
    const auto source = sourceOfModel(fromPath(options.model));
    const auto kind = kindOfSource(*source);
    if (kind != FileKind::Checkpoint && kind != FileKind::TorchScript && kind != FileKind::ExportedProgram)
        fail(
            "{}: a model-candle folder is made from a PyTorch file, and this is none, or is cut short", source->name());
    if (!options.weights.empty())
        fail("--weights cannot go into a model-candle folder; convert that file itself");
    outputAt(options.out + "/model.json", options).expectReplaceable();
    Interruption interruption;
    TorchFile(source, kind, interruption.watch()).writeCandle(fromPath(options.out), options.chunkSize);
}

void writeInOneFile(const Options& options)
{
    const auto original =
        openFor(options, extensionOf(options.out) == ".onnx" ? Wanted::Model : Wanted::ModelOrWeights);
    const auto model = withChosenWeights(original.model, options);
    Interruption interruption;
    saveModel(original, *model, outputAt(options.out, options, earlierSavesOf(original)), {interruption.watch(), true});
}

} // namespace

void convertModel(const Options& options)
{
    if (isForCandle(options))
        writeCandleFolder(options);
    else
        writeInOneFile(options);
    if (options.json)
        printJson({{"out", options.out}});
    else
        printLine("Wrote " + options.out);
}

} // namespace tensorscope::cli
