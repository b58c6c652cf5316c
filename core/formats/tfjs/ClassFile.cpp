#include "core/formats/tfjs/ClassFile.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/tfjs/Document.h"
#include "core/tensor/Error.h"

namespace tensorscope::tfjs {

std::optional<ClassFile> ClassFile::beside(const std::filesystem::path& model)
{
    std::error_code problem;
    const auto list = model.parent_path() / listName;
    ClassFile file;
    file.m_path = std::filesystem::is_regular_file(list, problem) ? list : model.parent_path() / metadataName;
    try {
        const auto bytes = readFile(onnx::ExternalFiles(model.string(), model).resolve(file.m_path.filename()));
        file.m_contents = asText(bytes);
        if (file.m_path == list) {
            file.m_names = decodeText(bytes);
            return file;
        }
        const auto metadata = parseJson(documentText(bytes));
        for (const auto* key : {"labels", "wordLabels", "words"}) {
            if (memberOf(metadata, key).is_array()) {
                file.m_key = key;
                file.m_names = memberOf(metadata, key).dump();
                return file;
            }
        }
    } catch (const Error&) {
        // The model does not need them.
        return {};
    }
    return {};
}

Labels ClassFile::labels() const
{
    return labelsOf({.metadata = {{"labels", m_names}}});
}

std::string ClassFile::contentsWith(const Labels& wanted) const
{
    if (wanted == labels())
        return m_contents;
    if (m_key.empty()) {
        std::string lines;
        for (std::size_t index = 0; index < wanted.size(); ++index)
            lines += (wanted[index].empty() ? fmt::format("class {}", index) : wanted[index]) + '\n';
        return lines;
    }
    auto document = nlohmann::ordered_json::parse(documentText(std::as_bytes(std::span(m_contents))));
    document[m_key] = nlohmann::ordered_json::parse(labelsAsJson(wanted));
    return document.dump();
}

} // namespace tensorscope::tfjs
