#include "core/formats/onnx/ExternalFiles.h"

#include "core/formats/onnx/Foreign.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

namespace fs = std::filesystem;

/// Some models have a file for each weight, and a program may hold only so many open.
constexpr std::size_t mostOpenFiles = 16;

bool liesIn(const fs::path& file, const fs::path& folder)
{
    return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

} // namespace

fs::path ExternalFiles::resolve(const std::string& location) const
{
    if (m_model.empty())
        fail("{}: its weights are in {}; open the model as a file, so that they can be found", m_name, location);
    auto portable = location;
    std::ranges::replace(portable, '\\', '/');
    const auto relative = fs::path(portable).lexically_normal();
    const auto refuse = [&] {
        fail("{}: its weights are in {}, which is outside the model's folder; put them beside the model", m_name,
            location);
    };
    if (relative.empty() || relative.has_root_path() || *relative.begin() == "..")
        refuse();

    // A model hub's cache links the model and its weights to files in one other folder.
    std::error_code problem;
    const std::array folders{
        fs::canonical(m_model.parent_path(), problem), fs::canonical(m_model, problem).parent_path()};
    for (const auto& folder : folders) {
        auto file = fs::canonical(folder / relative, problem);
        if (folder.empty() || !fs::is_regular_file(file, problem))
            continue;
        if (!liesIn(file, folders[0]) && !liesIn(file, folders[1]))
            refuse();
        return file;
    }
    fail("{}: its weights are in {}, which is missing; put that file beside the model", m_name, location);
}

std::shared_ptr<const Source> ExternalFiles::open(const std::string& location)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_open.find(location); found != m_open.end())
        return found->second;
    auto file = std::make_shared<const Source>(resolve(location));
    file->view([&](std::string_view bytes) {
        if (isLfsPointer(bytes))
            fail("{}: {}", file->name(), foreignContent(bytes));
    });
    if (m_open.size() >= mostOpenFiles)
        m_open.clear();
    return m_open[location] = std::move(file);
}

} // namespace tensorscope::onnx
