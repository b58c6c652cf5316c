#pragma once

#include <cstdint>
#include <memory>

namespace tensorscope {

/// A picture for a person to see. Copies share their pixels.
struct Image {
    int width = 0;
    int height = 0;
    std::shared_ptr<const std::uint32_t> pixels; ///< 0xAARRGGBB, row by row

    bool isNull() const { return !pixels; }
};

} // namespace tensorscope
