#include "core/tensor/Error.h"
#include "core/train/Parameters.h"

#include <fnmatch.h>

namespace tensorscope {
namespace {

bool fitsPath(const std::string& path, const std::string& pattern)
{
    const auto fits = [&](const std::string& text) {
        return text == pattern || fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
    };
    for (auto end = path.find_first_of("./"); end != std::string::npos; end = path.find_first_of("./", end + 1)) {
        if (end > 0 && fits(path.substr(0, end)))
            return true;
    }
    return fits(path);
}

} // namespace

bool matches(const Parameter& parameter, const std::string& pattern)
{
    if (fitsPath(parameter.name, pattern))
        return true;
    // A weight that an exporter made up, such as "onnx::Conv_12", is known only by where it is used.
    return !parameter.module.empty() && parameter.name.find('.') == std::string::npos
        && fitsPath(parameter.module + '.' + parameter.name, pattern);
}

void freeze(std::vector<Parameter>& parameters, const std::vector<std::string>& patterns)
{
    auto result = parameters;
    for (auto& parameter : result)
        parameter.frozen = parameter.frozenByModel;
    for (const auto& pattern : patterns) {
        const bool unfreezes = pattern.starts_with('!');
        bool found = false;
        for (auto& parameter : result) {
            if (parameter.role == Parameter::Role::Weight && matches(parameter, pattern.substr(unfreezes ? 1 : 0))) {
                parameter.frozen = !unfreezes;
                found = true;
            }
        }
        if (!found && result.empty())
            fail("“{}” matches no weight, as the model has none", pattern);
        if (!found)
            fail("“{}” matches no weight; their names run from {} to {}", pattern, result[0].name, result.back().name);
    }
    parameters = std::move(result);
}

} // namespace tensorscope
