#include "app/cli/Job.h"
#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "core/diagnose/RecordedCase.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {

void checkCases(const Options& options)
{
    std::set<std::filesystem::path> folders;
    for (const auto& path : options.paths)
        folders.merge(findRecordedCases(path));
    const auto backend = backendFor(options);
    const auto registry = standardOperators();

    constexpr std::array names{"passed", "failed", "unsupported"};
    std::array<int, names.size()> counts{};
    auto cases = Json::array();
    std::vector<Row> rows;
    {
        ProgressLine progress("Checking", folders.size());
        for (const auto& folder : folders) {
            progress.show(cases.size());
            const auto [result, cause] = checkRecordedCase(folder, registry, backend, options.tolerance);
            const auto kind = static_cast<std::size_t>(result);
            ++counts[kind];
            cases.push_back(
                {{"path", folder.string()}, {"result", names[kind]}, {"cause", cause.empty() ? Json() : Json(cause)}});
            if (result != CaseVerdict::Result::Passed)
                rows.push_back({names[kind], folder.string() + ": " + cause});
        }
    }
    const auto [passed, failed, unsupported] = counts;
    if (options.json) {
        printJson(
            {{"backend", familyOf(backend->info())}, {"device", backend->info().name}, {"precision", options.precision},
                {"passed", passed}, {"failed", failed}, {"unsupported", unsupported}, {"cases", cases}});
    } else {
        printTable("ll", rows);
        printLine(fmt::format(
            "{} passed, {} failed, {} unsupported, on {}", passed, failed, unsupported, idAndPrecisionOf(*backend)));
    }
    if (failed > 0)
        throw Difference(fmt::format("{} of {} cases failed", failed, folders.size()));
    if (unsupported > 0)
        fail("{} of {} cases need something that is not supported", unsupported, folders.size());
}

} // namespace tensorscope::cli
