#pragma once

#include <map>
#include <string>
#include <vector>

namespace tensorscope::fuzz {

/// Sound inputs for each target: the samples, the tests' models, and each operator's recorded cases as models.
std::map<std::string, std::vector<std::string>> seeds();

} // namespace tensorscope::fuzz
