#include "core/operators/tensorflow/Windows.h"

#include "core/operators/tensorflow/Families.h"

#include <fmt/ranges.h>

namespace tensorscope::tensorflow {

bool hasChannelsLast(const Call& call)
{
    return choice(call, "data_format", {"NHWC", "NDHWC", "NCHW", "NCDHW"}).ends_with('C');
}

Shape spatialEntries(const Call& call, std::string_view attribute, std::size_t rank)
{
    const auto entries = call.attribute(attribute, Integers(rank, 1));
    if (rank < 3 || entries.size() != rank)
        fail("[{}] cannot be the {} for an input with {} axes", fmt::join(entries, ", "), attribute, rank);
    if (entries[0] != 1 || entries[hasChannelsLast(call) ? rank - 1 : 1] != 1)
        throw Unsupported(fmt::format("{} over the batch or the channels are not supported", attribute));
    return extentOf(entries, hasChannelsLast(call));
}

Sliding statedSliding(const Call& call, std::size_t rank)
{
    const auto padding = choice(call, "padding", {"VALID", "SAME", "EXPLICIT"});
    Sliding sliding{hasChannelsLast(call), padding == "SAME" ? "same" : "valid", spatialEntries(call, "strides", rank),
        spatialEntries(call, "dilations", rank)};
    if (padding != "EXPLICIT")
        return sliding;
    const auto amounts = call.required<Integers>("explicit_paddings");
    if (amounts.size() != 2 * rank)
        fail("explicit_paddings has {} entries, not {}", amounts.size(), 2 * rank);
    sliding.padding = "explicit";
    for (auto axis = sliding.channelsLast ? 1 : 2; sliding.before.size() < rank - 2; ++axis) {
        sliding.before.push_back(amounts[2 * axis]);
        sliding.after.push_back(amounts[2 * axis + 1]);
    }
    return sliding;
}

} // namespace tensorscope::tensorflow
