#include "app/desktop/TiffTags.h"

#include <algorithm>
#include <cstdint>

namespace tensorscope {

qsizetype numberAt(QByteArrayView bytes, qsizetype start, int length, bool isBigEndian)
{
    std::uint64_t number = 0;
    for (int i = 0; i < length && start <= bytes.size() - length; ++i)
        number = number * 256 + static_cast<unsigned char>(bytes[start + (isBigEndian ? i : length - 1 - i)]);
    // No file is as long, and offsets can be added to this.
    return static_cast<qsizetype>(std::min(number, std::uint64_t{1} << 48U));
}

std::optional<TiffTag> tiffTagIn(QByteArrayView file, int tag)
{
    constexpr qsizetype bigTiffVersion = 43;
    const auto number = [&](qsizetype start, int length) {
        return numberAt(file, start, length, file.startsWith("MM"));
    };
    const bool isBig = number(2, 2) == bigTiffVersion;
    const auto word = isBig ? 8 : 4;
    const auto countSize = isBig ? 8 : 2;
    const auto directory = number(word, word);
    // An entry is a tag, a type, a count, and the values or their offset.
    auto entry = directory + countSize;
    for (auto left = number(directory, countSize); left > 0 && entry + 4 + word + word <= file.size(); --left) {
        if (const auto values = entry + 4 + word; number(entry, 2) == tag)
            return TiffTag{number(values, 2), values};
        entry += 4 + word + word;
    }
    return {};
}

} // namespace tensorscope
