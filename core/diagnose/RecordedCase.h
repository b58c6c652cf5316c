#pragma once

#include "core/diagnose/Tolerance.h"
#include "core/operators/Registry.h"

#include <filesystem>
#include <set>

/// Folders in ONNX's test layout: model.onnx, and test_data_set_* with input_N.pb and output_N.pb.
namespace tensorscope {

/// The cases at or below a folder. Fails if there are none.
std::set<std::filesystem::path> findRecordedCases(const std::filesystem::path& root);

struct CaseVerdict {
    enum class Result : std::uint8_t { Passed, Failed, Unsupported };

    Result result = Result::Passed;
    std::string cause; ///< empty if it passed
};

/// Runs every data set, and compares the outputs' types, shapes and values. A case that cannot be read fails.
CaseVerdict checkRecordedCase(const std::filesystem::path& folder, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& backend, const Tolerance& tolerance);

} // namespace tensorscope
