#pragma once

#include "core/formats/Source.h"

#include <map>
#include <mutex>

namespace tensorscope::onnx {

/// The files beside a model that hold its weights. Safe on any thread.
class ExternalFiles {
public:
    explicit ExternalFiles(const std::shared_ptr<const Source>& model) : ExternalFiles(model->name(), model->path()) {}
    /// By the model's name, for messages, and its absolute path.
    ExternalFiles(std::string name, std::filesystem::path model) : m_name(std::move(name)), m_model(std::move(model)) {}

    /// Fails if the file is missing, or lies outside the model's folder.
    std::shared_ptr<const Source> open(const std::string& location);
    /// The file that open() would take. Fails likewise.
    std::filesystem::path resolve(const std::string& location) const;

private:
    std::string m_name;
    std::filesystem::path m_model;
    std::mutex m_mutex;
    std::map<std::string, std::shared_ptr<const Source>> m_open;
};

} // namespace tensorscope::onnx
