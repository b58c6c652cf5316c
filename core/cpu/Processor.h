#pragma once

#include <string>

namespace tensorscope::cpu {

/// What the processor calls itself, or "CPU".
std::string processorName();
/// The cores that this program may use. Two hardware threads of one core count once, as they share its vector units.
int coreCount();

} // namespace tensorscope::cpu
