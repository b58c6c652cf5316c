#include "core/formats/Patches.h"

#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope {

void patchWeights(
    std::span<std::byte> file, const std::map<std::string, StoredPlace>& places, const std::vector<NamedArray>& weights)
{
    constexpr auto remedy = "save as .onnx or .safetensors, or save a workspace";
    std::map<std::string, Data> stored;
    std::multimap<std::uint64_t, std::string> owners;
    for (const auto& [name, place] : places)
        owners.emplace(place.offset, name);
    for (const auto& [name, data] : weights) {
        const auto place = places.find(name);
        if (place == places.end() || place->second.size < data.size() * sizeOf(place->second.dtype)
            || place->second.offset > file.size() || place->second.size > file.size() - place->second.offset)
            fail("the file has no place for other values of {}, as it is new, sparse or packed; {}", name, remedy);
        stored[name] = data.converted(place->second.dtype);
    }
    for (const auto& [name, data] : stored) {
        const auto offset = places.at(name).offset;
        for (auto [other, end] = owners.equal_range(offset); other != end; ++other) {
            if (!stored.contains(other->second) || !std::ranges::equal(stored.at(other->second).bytes(), data.bytes()))
                fail("the file has one array for {} and {}, which now differ; {}", name, other->second, remedy);
        }
        std::ranges::copy(data.bytes(), file.subspan(offset).begin());
    }
}

} // namespace tensorscope
