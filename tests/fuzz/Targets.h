#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tensorscope::fuzz {

/// Gives bytes to a parser, and what that accepts to shape inference and a bounded run. It may throw an Error; anything
/// else that goes wrong is a finding.
using Target = std::function<void(std::string_view)>;

const std::map<std::string, Target>& targets();

/// A folder's files as one input: each begins with this, its name and a line's end.
constexpr std::string_view fileMark = "\n@file ";

} // namespace tensorscope::fuzz
