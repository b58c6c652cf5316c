#include "core/formats/onnx/Scopes.h"

namespace tensorscope::onnx {
namespace {

using Parts = std::vector<std::string_view>;

Parts split(std::string_view text, char separator)
{
    Parts parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

/// PyTorch's dotted module paths, each of which may repeat the one before it. The last names the node itself.
std::vector<std::string> scopeFromModules(const Parts& modules)
{
    std::vector<std::string> scope;
    for (std::size_t i = 0; i + 1 < modules.size(); ++i) {
        auto path = modules[i];
        if (i > 0 && path.starts_with(modules[i - 1]) && path.substr(modules[i - 1].size()).starts_with('.'))
            path.remove_prefix(modules[i - 1].size());
        for (const auto part : split(path, '.')) {
            if (!part.empty())
                scope.emplace_back(part);
        }
    }
    return scope;
}

} // namespace

std::vector<std::string> scopeFromName(std::string_view name)
{
    if (name.starts_with('/'))
        return scopeFromModules(split(name, '/'));
    // TensorFlow Lite joins the names of fused nodes with semicolons.
    auto parts = split(name.substr(0, name.find(';')), '/');
    parts.pop_back();
    std::erase(parts, std::string_view());
    return {parts.begin(), parts.end()};
}

std::vector<std::string> scopeFromList(std::string_view list)
{
    const auto pieces = split(list, '\'');
    Parts quoted;
    for (std::size_t i = 1; i < pieces.size(); i += 2)
        quoted.push_back(pieces[i]);
    return scopeFromModules(quoted);
}

std::vector<std::string> scopeFromNamespace(std::string_view path)
{
    auto modules = split(path, '/');
    for (auto& each : modules)
        each = each.substr(0, each.find(':'));
    return scopeFromModules(modules);
}

} // namespace tensorscope::onnx
