#include "core/tensor/Precision.h"

#include "core/tensor/Error.h"

namespace tensorscope {

std::string_view nameOf(Precision precision)
{
    return precision == Precision::Half ? "f16" : "f32";
}

Precision precisionNamed(std::string_view name)
{
    for (const auto precision : {Precision::Full, Precision::Half}) {
        if (name == nameOf(precision))
            return precision;
    }
    fail("there is no precision “{}”; choose f32 or f16", name);
}

} // namespace tensorscope
