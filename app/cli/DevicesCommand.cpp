#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "gpu/Devices.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {

void listDevices(const Options& options)
{
    Devices devices;
    auto list = Json::array();
    std::vector<Row> rows{{"id", "kind", "name"}};
    for (const auto& [id, name, kind, memory] : devices.list()) {
        list.push_back({{"id", id}, {"name", name}, {"kind", nameOf(kind)},
            {"memory_bytes", memory > 0 ? Json(memory) : Json()}, {"problem", Json()}});
        try {
            devices.open(id);
        } catch (const Error& error) {
            list.back()["problem"] = error.what();
            printError(error.what());
        }
        rows.push_back({id, std::string(nameOf(kind)), name});
    }
    if (options.json)
        printJson({{"devices", list}});
    else
        printTable("lll", rows);
}

} // namespace tensorscope::cli
