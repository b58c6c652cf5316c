#pragma once

#include <cstdint>
#include <string_view>

namespace tensorscope {

/// How a backend computes the float32 products: MatMul and the three convolutions. No other kernel or type is affected.
enum class Precision : std::uint8_t {
    Full, ///< in float32
    Half ///< the inputs are rounded to float16, summed in float32, and the result rounded to float16 but held as
         ///< float32
};

/// "f32" or "f16".
std::string_view nameOf(Precision precision);
/// The inverse of nameOf(). Fails for any other name.
Precision precisionNamed(std::string_view name);

} // namespace tensorscope
