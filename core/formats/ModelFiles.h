#pragma once

#include <filesystem>
#include <vector>

namespace tensorscope {

/// The file that opening this file or folder begins with, and then those that go with it and are there: external
/// weights, shards, chunks and class names. It reads no weight, runs nothing and never fails, so of a damaged model it
/// may give only the first.
std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path& model);

} // namespace tensorscope
