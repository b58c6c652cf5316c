#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "core/operators/Registry.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

/// `next` is the entry after it in the registry, if there is one.
std::string servedVersions(const Operator& entry, const Operator* next)
{
    if (next != nullptr && next->vocabulary == entry.vocabulary && next->name == entry.name)
        return fmt::format("{} to {}", entry.sinceVersion, next->sinceVersion - 1);
    return entry.sinceVersion <= 1 ? "all" : fmt::format("from {}", entry.sinceVersion);
}

std::string gradientText(const Operator& entry)
{
    if (!entry.withoutGradient.empty())
        return fmt::format("no: {}", entry.withoutGradient);
    return entry.mapsFloats ? "yes" : "–";
}

} // namespace

void listOperators(const Options& options)
{
    const auto registry = standardOperators();
    const auto entries = registry->all();
    auto list = Json::array();
    std::map<std::string, std::vector<Row>> vocabularies;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto& entry = *entries[i];
        vocabularies[entry.vocabulary].push_back(
            {entry.name, servedVersions(entry, i + 1 < entries.size() ? entries[i + 1] : nullptr),
                entry.onHost ? "host" : "CPU, Vulkan", gradientText(entry)});
        list.push_back({{"vocabulary", entry.vocabulary}, {"name", entry.name}, {"since_version", entry.sinceVersion},
            {"on_host", entry.onHost}, {"gradient", entry.mapsFloats && entry.withoutGradient.empty()}});
    }
    if (options.json) {
        printJson({{"operators", list}});
        return;
    }
    for (auto& [vocabulary, rows] : vocabularies) {
        printLine();
        printLine(fmt::format("{}{} ({} operators)", options.markdown ? "### " : "", vocabulary, rows.size()));
        printLine();
        if (options.markdown)
            rows.insert(rows.begin(), Row(4, "---"));
        rows.insert(rows.begin(), {"operator", "versions", "backends", "gradient"});
        if (!options.markdown) {
            printTable("llll", rows);
            continue;
        }
        for (const auto& row : rows)
            printLine(fmt::format("| {} | {} | {} | {} |", row[0], row[1], row[2], row[3]));
    }
}

} // namespace tensorscope::cli
