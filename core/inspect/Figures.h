#pragma once

#include "core/tensor/Data.h"
#include "core/tensor/Primitive.h"

#include <string>

namespace tensorscope {

// Numbers as people read them, the same in every locale.

/// "0.041 ms", "12.3 ms", "1.20 s".
std::string timeText(double milliseconds);
/// "160", "4.6 k", "25.5 M".
std::string countText(double count);
/// "2.0 MFLOP".
std::string flopsText(double flops);
/// "48.2 GFLOP/s", of an amount a second.
std::string rateText(double amount, std::string_view unit);
/// "12.3 KiB".
std::string bytesText(double bytes);
/// Reads "512M", "1.5G" or "2GiB", in powers of 1024, and "unlimited" as SIZE_MAX. Fails for anything else.
std::size_t parseBytes(std::string_view text);
/// "48.0%", "0.5%"; never "0%" or "100%" for a share that is not exactly that.
std::string shareText(double share);
/// A value to a few significant digits.
std::string numberText(double value, int digits = 3);
/// An element in the fewest digits that tell it from every other value of its type.
std::string exactText(const Data& data, std::int64_t position);
/// A few numbers on one line: "2.769", "[1, -2]" or "[1, 2; 3, 4]".
std::string cellsText(const Data& data);
/// "float32 1×16×14×14".
std::string typeText(const TensorType& type);
/// "1 layer", "3 layers".
std::string plural(std::int64_t count, std::string_view noun);

} // namespace tensorscope
