#include "app/cli/Interruption.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/Opening.h"
#include "core/formats/Saving.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

bool isForCandle(const Options& options)
{
    return options.out.ends_with("-candle") || options.out.ends_with("-candle/");
}

void writeCandleFolder(const Options& options)
{
    const auto source = sourceOfModel(options.model);
    const auto& format = formatOf(*source);
    if (format.stateDict == nullptr)
        fail("{}: a model-candle folder is made from a PyTorch file, and this is none", source->name());
    if (!options.weights.empty())
        fail("--weights cannot go into a model-candle folder; convert that file itself");
    outputAt(options.out + "/model.json", options).expectReplaceable();
    writeCandle(options.out, format.stateDict(source), options.chunkSize);
}

void writeInOneFile(const Options& options)
{
    Job job(options,
        extensionOf(options.out) == onnxFormat().extensions.front() ? Job::Wanted::Model : Job::Wanted::ModelOrWeights);
    Interruption interruption;
    job.saveModel(outputAt(options.out, options, earlierSavesOf(job.file())),
        {.progress = interruption.progress(), .closesOriginal = true});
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
