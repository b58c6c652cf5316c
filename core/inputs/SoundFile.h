#pragma once

#include "core/formats/Destination.h"
#include "core/tensor/Data.h"

#include <filesystem>

namespace tensorscope {

/// One channel of sound.
struct Sound {
    static constexpr int leastRate = 100;
    static constexpr int greatestRate = 1'536'000;
    /// Over an hour and a half at 48 kHz.
    static constexpr std::int64_t mostSamples = std::int64_t{1} << 28;

    std::vector<float> samples; ///< full scale is 1
    int rate = 0;

    double seconds() const { return static_cast<double>(samples.size()) / rate; }
};

/// By its extension.
bool isSoundFile(const std::filesystem::path& file);
/// The mean of its channels. Fails, with the file named, if it is empty, cut short, damaged or too long.
Sound readSound(const std::filesystem::path& file);
/// At most so many seconds from a time on, at another rate.
Sound stretchOf(const Sound& sound, double start, double seconds, int rate);

/// Whether floats of this shape can be sound: one long axis, and at most two channels.
bool canBeSound(const Shape& shape);
/// Saves such values as 32-bit floats, in one step.
void writeWav(const Destination& destination, const Data& values, int rate);

} // namespace tensorscope
