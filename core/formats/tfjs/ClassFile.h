#pragma once

#include "core/formats/Labels.h"

#include <filesystem>
#include <optional>

namespace tensorscope::tfjs {

/// A file of class names beside a model: AutoML's dict.txt, or the metadata.json of Teachable Machine and of the speech
/// commands.
class ClassFile {
public:
    static constexpr auto listName = "dict.txt";
    static constexpr auto metadataName = "metadata.json";

    /// Nothing if there is none, if it cannot be read, or if it is a link that leads away from the model.
    static std::optional<ClassFile> beside(const std::filesystem::path& model);

    const std::filesystem::path& path() const { return m_path; }
    /// The names, as a text for a model's metadata.
    const std::string& names() const { return m_names; }
    Labels labels() const;
    /// The file's contents with these names, and all else as it is.
    std::string contentsWith(const Labels& wanted) const;

private:
    std::filesystem::path m_path;
    std::string m_contents;
    std::string m_key; ///< of the names in a JSON file
    std::string m_names;
};

} // namespace tensorscope::tfjs
