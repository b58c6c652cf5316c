#pragma once

#include "core/text/Tokenizer.h"

#include <filesystem>

namespace tensorscope {

/// The tokenizer of a folder, a GGUF, a tokenizer.json, a vocab.txt or a vocab.json. Fails if there is none.
std::shared_ptr<const TokenizerSource> openTokenizer(const std::filesystem::path& path);
/// Whether openTokenizer() takes it, by its name, so that no model need be opened.
bool isTokenizerFile(const std::filesystem::path& path);

namespace language {

/// That of a model's folder, or of the one above if it is called "onnx"; null if there is none.
std::shared_ptr<const TokenizerSource> tokenizerBeside(const std::filesystem::path& model);
/// Null if the metadata has no tokens.
std::shared_ptr<const TokenizerSource> tokenizerOfGguf(const std::string& name, nlohmann::json metadata);

/// The files beside a model that its tokenizer is read from, if they are there.
constexpr const char* tokenizerFiles[]{"tokenizer.json", "vocab.txt", "vocab.json", "tokenizer.model", "merges.txt",
    "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"};

/// The steps of a byte-level tokenizer, by the name that a GGUF has for its way to split.
nlohmann::json byteLevelSteps(const std::string& name);

/// The main branch's snapshot if the folder is a model's in the hub's cache, and else the folder itself.
std::filesystem::path snapshotIn(const std::filesystem::path& folder);

/// An object. An empty one if the file is missing and need not be there. Failures name the file.
nlohmann::json readSettingsFile(const std::filesystem::path& file, bool isNeeded = false);

} // namespace language
} // namespace tensorscope
