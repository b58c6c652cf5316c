#include "core/formats/pytorch/Origins.h"

#include "core/formats/Text.h"

#include <algorithm>

namespace tensorscope::pytorch {
namespace {

struct Frame {
    std::string path;
    int line = 0;
    std::string_view function;
    std::string_view code;
};

/// Leaves what is in brackets whole, as in the path "layers.slice(None, 2, None)._modules.0".
std::vector<std::string_view> partsOf(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    for (std::size_t at = 0, depth = 0; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : text[at] == ')' && depth > 0 ? -1 : 0;
        if (text[at] == separator && depth == 0) {
            parts.push_back(text.substr(start, at - start));
            start = at + 1;
        }
    }
    parts.push_back(text.substr(start));
    return parts;
}

/// Each module is "key,path,class", and the last is the innermost.
std::vector<std::string> scopeIn(const std::vector<std::string_view>& modules)
{
    const auto fields = partsOf(modules.back(), ',');
    std::vector<std::string> scope;
    for (const auto part : partsOf(fields.size() > 1 ? fields[1] : "", '.')) {
        if (!part.empty() && part != "_modules" && !part.starts_with("slice(")
            && part != "_empty_nn_module_stack_from_metadata_hook")
            scope.emplace_back(part);
    }
    return scope;
}

/// From Python's traceback, the outermost first.
std::vector<Frame> framesIn(std::string_view trace)
{
    constexpr std::string_view start = "File \"";
    constexpr std::string_view middle = "\", line ";
    std::vector<Frame> frames;
    for (const auto row : std::views::split(trace, '\n')) {
        const auto text = trimmed({row.begin(), row.end()});
        const auto [number, function] = std::pair(text.rfind(middle), text.rfind(", in "));
        if (text.starts_with(start) && number >= start.size() && number < function && function < text.size()) {
            const auto line =
                spelledNumber<int>(text.substr(0, function).substr(std::min(number + middle.size(), function)));
            frames.push_back({std::string(text.substr(start.size(), number - start.size())), line.value_or(0),
                text.substr(function + 5)});
        } else if (!frames.empty() && frames.back().code.empty()) {
            frames.back().code = text;
        }
    }
    return frames;
}

/// PyTorch's own code, or a decorator that hands its arguments on.
bool isMachinery(const Frame& frame)
{
    return frame.path.starts_with("<eval_with_key") || frame.code.ends_with("(*args, **kwargs)")
        || mentions(replaced(frame.path, "\\", "/"),
            {"/torch/nn/", "/torch/_", "/torch/autograd/", "/torch/export/", "/torch/fx/", "/torch/utils/",
                "/torch/functional.py"});
}

/// torch.export traces straight through such a function. Its forward() shows as one that no module accounts for, and
/// that nothing called by that name.
bool passesCustomFunction(const std::vector<Frame>& frames, std::size_t modules)
{
    std::size_t entered = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        const auto caller = i > 0 ? frames[i - 1].code : std::string_view();
        if (frames[i].function != "forward" || caller.find("forward") != std::string_view::npos)
            continue;
        if (++entered > modules && i > 0 && !isMachinery(frames[i]))
            return true;
    }
    return false;
}

} // namespace

Origins::Origins(const Json& sources)
{
    for (const auto& [path, lines] : sources.items()) {
        for (const auto& [number, text] : lines.items())
            fileAt(path).lines[spelledNumber<int>(number).value_or(0)] = text.get<std::string>();
    }
}

SourceFile& Origins::fileAt(const std::string& path)
{
    auto& file = m_files[path];
    file = file ? file : std::make_shared<SourceFile>(SourceFile{path});
    return *file;
}

bool Origins::describe(Layer& layer, const Json& metadata)
{
    const auto stack = metadata.value("nn_module_stack", "");
    const auto modules = partsOf(stack, ';');
    layer.scope = scopeIn(modules);
    const auto trace = metadata.value("stack_trace", "");
    const auto frames = framesIn(trace);
    if (frames.empty())
        return false;
    const auto own = std::find_if_not(frames.rbegin(), frames.rend(), isMachinery);
    const auto& frame = own != frames.rend() ? *own : frames.back();
    if (frame.line > 0 && !frame.path.starts_with("<eval_with_key")) {
        fileAt(frame.path).lines.try_emplace(frame.line, frame.code);
        layer.source = {m_files.at(frame.path), frame.line};
    }
    return passesCustomFunction(frames, modules.size());
}

} // namespace tensorscope::pytorch
