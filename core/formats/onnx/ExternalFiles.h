#pragma once

#include "core/formats/onnx/Source.h"

#include <map>
#include <mutex>

namespace tensorscope::onnx {

/// The files beside a model that hold its weights. Safe on any thread.
class ExternalFiles {
public:
    explicit ExternalFiles(std::shared_ptr<const Source> model) : m_model(std::move(model)) {}

    /// Fails if the file is missing, or lies outside the model's folder.
    std::shared_ptr<const Source> open(const std::string& location);

private:
    std::filesystem::path resolve(const std::string& location) const;

    std::shared_ptr<const Source> m_model;
    std::mutex m_mutex;
    std::map<std::string, std::shared_ptr<const Source>> m_open;
};

} // namespace tensorscope::onnx
