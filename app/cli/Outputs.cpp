#include "app/cli/Outputs.h"

#include <set>

namespace tensorscope::cli {
namespace {

FilesRead filesReadBy(const Options& options)
{
    FilesRead read{.models = {options.model == "-" ? "/dev/stdin" : options.model, options.weights},
        .files = {options.labels, options.training.data, options.training.test, options.tokenizer,
            options.language.textFile}};
    // Either side of NAME=FILE may hold an equals sign, and only the model can say which one parts them.
    for (const auto& arguments : {options.inputs, options.seeds, {options.target}}) {
        for (const auto& argument : arguments) {
            read.files.emplace_back(argument);
            for (auto cut = argument.find('='); cut != std::string::npos; cut = argument.find('=', cut + 1))
                read.files.emplace_back(argument.substr(cut + 1));
        }
    }
    return read;
}

} // namespace

Destination outputAt(const std::string& file, const Options& options, const IsEarlierSave& isEarlierSave)
{
    return {file, options.overwrite ? nullptr : guardOf(filesReadBy(options), "with --overwrite", isEarlierSave)};
}

void checkOutputs(const Options& options)
{
    namespace fs = std::filesystem;
    std::set<fs::path> taken;
    for (const auto& file : {options.out, options.trace, options.table, options.record}) {
        if (file.empty())
            continue;
        outputAt(file, options).expectWritable();
        std::error_code problem;
        const bool isStream = fs::is_other(file, problem);
        if (!isStream && !taken.insert(fs::weakly_canonical(fs::absolute(file, problem), problem)).second)
            fail("{}: two results cannot both go into it; give each a name of its own", file);
    }
}

} // namespace tensorscope::cli
