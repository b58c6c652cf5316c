#include "app/report/Exports.h"

#include "app/desktop/Strings.h"
#include "core/session/JsonFields.h"

#include <fmt/ranges.h>

namespace tensorscope {

namespace {

std::string csvText(std::string_view text)
{
    const bool couldBeFormula = text.find_first_of("=+-@\t\r") == text.find_first_not_of(' ') && !text.empty();
    std::string field = couldBeFormula ? "\"'" : "\"";
    // By way of Qt, which mends what is not UTF-8.
    for (const auto character : toQt(text).toStdString())
        field.append(character == '"' ? 2 : 1, character);
    return field + '"';
}

std::string csvNumber(bool isKnown, double number)
{
    return isKnown ? fmt::format("{:.9g}", number) : "";
}

} // namespace

std::string layerCsv(const Analysis& analysis, const RunRecord* run, const BackwardSnapshot* backprop)
{
    const auto facts = gatherFacts(analysis, run, backprop);
    // The mark tells spreadsheets that it is UTF-8.
    std::string csv =
        "\xEF\xBB\xBFlayer,op,output,dtype,shape,ms,flops,bytes,parameters,min,max,mean,std,zeros,nan,inf,"
        "backward_ms,gradient_norm\r\n";
    for (LayerId id = 0; id < std::ssize(analysis.graph().layers); ++id) {
        const auto entry = analysis.outline->entryOf(id);
        if (entry == noEntry)
            continue;
        const auto& layer = analysis.graph().layer(id);
        const auto& own = facts[entry];
        const auto value = (*analysis.outline)[entry].value;
        const auto* type = value == noValue ? nullptr : typeOf(analysis, run, value);
        const auto statistics = run != nullptr && value != noValue ? run->values[value].statistics : std::nullopt;
        std::vector<std::string> fields{csvText(layer.name), csvText(operatorName(layer)),
            csvText(value == noValue ? "" : analysis.graph().value(value).name),
            type != nullptr ? std::string(nameOf(type->dtype)) : "",
            type != nullptr ? fmt::format("{}", fmt::join(type->shape, "x")) : "",
            csvNumber(own.layersDone > 0, own.milliseconds), fmt::format("{:.0f}", own.flops),
            fmt::format("{:.0f}", own.bytes), fmt::format("{:.0f}", own.parameters)};
        const auto s = statistics.value_or(Statistics());
        for (const auto number : {s.minimum, s.maximum, s.mean, s.deviation})
            fields.push_back(csvNumber(s.finiteCount() > 0, number));
        for (const auto count : {s.zeros, s.nans, s.infinities})
            fields.push_back(statistics ? std::to_string(count) : "");
        fields.push_back(csvNumber(own.stepsTaken > 0, own.backwardMilliseconds));
        fields.push_back(csvNumber(own.gradientNorm.has_value(), own.gradientNorm.value_or(0)));
        csv += fmt::format("{}\r\n", fmt::join(fields, ","));
    }
    return csv;
}

std::string chromeTrace(
    const Graph& graph, const RunRecord& run, const BackwardSnapshot* backprop, const DeviceInfo& device)
{
    auto events = nlohmann::json::array();
    double start = 0;
    const auto add = [&](LayerId id, double milliseconds, int thread, const nlohmann::json& arguments) {
        events.push_back({{"name", graph.layer(id).name}, {"cat", graph.layer(id).op}, {"ph", "X"}, {"ts", start},
            {"dur", 1000 * milliseconds}, {"pid", 1}, {"tid", thread}, {"args", arguments}});
        start += 1000 * milliseconds;
    };
    for (LayerId id = 0; id < std::ssize(run.layers); ++id) {
        if (const auto& layer = run.layers[id]; layer.state == LayerState::Done)
            add(id, layer.milliseconds, 1,
                {{"ran_on", layer.onHost ? "cpu" : familyOf(device)}, {"flops", layer.flops}});
    }
    for (const auto& step : backprop != nullptr ? backprop->record.steps : SharedVector<LayerStep>())
        add(step.layer, step.milliseconds, 2, {{"pass", "backward"}});
    return jsonText({{"traceEvents", events}, {"displayTimeUnit", "ms"}, {"otherData", {{"device", device.name}}}}, 4);
}

} // namespace tensorscope
