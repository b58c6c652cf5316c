#include "core/formats/language/Tokenizers.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/language/Gguf.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/onnx/Foreign.h"
#include "core/text/Unicode.h"

namespace tensorscope {
namespace language {
namespace {

using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr std::int64_t mostLines = 1 << 24;

/// Of a file that describes a model. A fault in its contents does not name it.
std::string textIn(const fs::path& file, bool mayBeEmpty = false)
{
    constexpr std::uintmax_t largest = 256 << 20;
    if (std::error_code problem; file_size(file, problem) > largest && !problem)
        fail("it is larger than {} MiB, which is the limit", largest >> 20U);
    const auto bytes = readFile(file);
    if ((bytes.empty() && !mayBeEmpty) || onnx::isLfsPointer(asText(bytes)))
        fail("{}", onnx::foreignContent(asText(bytes)));
    auto text = decodeText(bytes);
    // UTF-16 without a byte order mark begins so.
    if (text.substr(0, 2).find('\0') != std::string::npos)
        fail("it is not text, as it has zero bytes; save it as UTF-8, or download it again");
    return text;
}

Json settingsIn(const fs::path& file)
{
    auto json = parseJson(textIn(file));
    if (!json.is_object())
        fail("it is not a JSON object");
    return json;
}

/// Without their ends, and without the spaces before those, which no word has.
Json linesIn(const fs::path& file)
{
    const auto text = withPlainLineEnds(textIn(file));
    if (std::ranges::count(text, '\n') > mostLines)
        fail("it has more than {} lines, which is the limit", mostLines);
    auto lines = Json::array();
    for (std::string_view rest = text; !rest.empty();) {
        const auto line = rest.substr(0, rest.find('\n'));
        lines.push_back(line.substr(0, line.find_last_not_of(" \t") + 1));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    return lines;
}

/// What transformers keeps beside a vocabulary.
struct TokenizerSettings {
    explicit TokenizerSettings(const fs::path& file)
        : config(readSettingsFile(file.parent_path() / "tokenizer_config.json"))
    {
        const auto folder = file.parent_path();
        for (const auto roles = readSettingsFile(folder / "special_tokens_map.json"); const auto& entry : roles.items())
            config[entry.key()] = memberOr(config, entry.key(), entry.value());
        for (const auto& entry : config.items()) {
            const auto& token = entry.value().is_object() ? memberOf(entry.value(), "content") : entry.value();
            if (entry.key().ends_with("_token") && token.is_string())
                special[entry.key()] = token;
        }
        const auto type = memberOr(readSettingsFile(folder / "config.json"), "model_type", "");
        kind = lowerCased(memberOr(config, "tokenizer_class", type));
        chatTemplate = memberOf(config, "chat_template");
        for (const auto& each : chatTemplate.is_array() ? std::exchange(chatTemplate, {}) : Json())
            chatTemplate = memberOf(each, "name") == "default" ? memberOf(each, "template") : chatTemplate;
        // It goes into recordings, so it must not be a link to just any file.
        if (const onnx::ExternalFiles beside(file.string(), file); isPresent(folder / "chat_template.jinja"))
            chatTemplate =
                naming("chat_template.jinja", [&] { return textIn(beside.resolve("chat_template.jinja"), true); });
    }

    Json config;
    std::map<std::string, std::string> special;
    std::string kind; ///< its class or else its model's type, in lower case
    Json chatTemplate;
};

TokenId idIn(const Json& vocabulary, const std::string& token)
{
    if (vocabulary.is_object())
        return memberOr(vocabulary, token, TokenId{-1});
    const auto found = std::find(vocabulary.begin(), vocabulary.end(), token);
    return found == vocabulary.end() ? -1 : found - vocabulary.begin();
}

/// A tokenizer.json's `added_tokens`, and the frame of those that have a classifier's.
void addSpecialTokens(Json& description, const TokenizerSettings& settings, const fs::path& folder)
{
    auto& added = description["added_tokens"] = Json::array();
    const auto& vocabulary = description["model"]["vocab"];
    for (const auto& [role, token] : settings.special) {
        if (const auto id = idIn(vocabulary, token); id >= 0)
            added.push_back(
                {{"id", id}, {"content", token}, {"lstrip", role == "mask_token" && vocabulary.is_object()}});
    }
    for (const auto listed = readSettingsFile(folder / "added_tokens.json"); const auto& entry : listed.items())
        added.push_back({{"id", entry.value()}, {"content", entry.key()}});
    for (const auto& entry : memberOf(settings.config, "added_tokens_decoder").items())
        added.emplace_back(entry.value())["id"] = spelledNumber<TokenId>(entry.key()).value_or(-1);
    if (!settings.special.contains("cls_token") || !settings.special.contains("sep_token"))
        return;
    const auto named = [&](const char* role) {
        const auto id = idIn(vocabulary, settings.special.at(role));
        if (id < 0)
            fail("it lacks the token {}", settings.special.at(role));
        return Json::array({role, id});
    };
    description["post_processor"] = {
        {"type", "BertProcessing"}, {"cls", named("cls_token")}, {"sep", named("sep_token")}};
}

Json fromWordPieces(const fs::path& file, TokenizerSettings& settings)
{
    const auto& config = settings.config;
    if (mentions(settings.kind, {"japanese", "bertweet", "phobert", "esm", "roformer"})
        || !memberOr(config, "do_basic_tokenize", true))
        throw Unsupported(
            fmt::format("a vocab.txt of {} is not supported; save it with a tokenizer.json", settings.kind));
    settings.special.insert({{"unk_token", "[UNK]"}, {"cls_token", "[CLS]"}, {"sep_token", "[SEP]"},
        {"pad_token", "[PAD]"}, {"mask_token", "[MASK]"}});
    return {{"normalizer",
                {{"type", "BertNormalizer"}, {"lowercase", memberOr(config, "do_lower_case", true)},
                    {"strip_accents", memberOf(config, "strip_accents")},
                    {"handle_chinese_chars", memberOf(config, "tokenize_chinese_chars")}}},
        {"pre_tokenizer", {{"type", "BertPreTokenizer"}}}, {"decoder", {{"type", "WordPiece"}}},
        {"model", {{"type", "WordPiece"}, {"unk_token", settings.special["unk_token"]}, {"vocab", linesIn(file)}}}};
}

Json fromMerges(const fs::path& file, TokenizerSettings& settings)
{
    const bool isRoberta = mentions(settings.kind, {"roberta", "bart", "longformer"});
    const bool isQwen = mentions(settings.kind, {"qwen"});
    if (!isRoberta && !isQwen && !settings.kind.empty() && !mentions(settings.kind, {"gpt2", "gpt_neo", "gptj"}))
        throw Unsupported(
            fmt::format("a vocab.json of {} is not supported; save it with a tokenizer.json", settings.kind));
    if (isRoberta) {
        settings.special.insert({{"bos_token", "<s>"}, {"cls_token", "<s>"}, {"eos_token", "</s>"},
            {"sep_token", "</s>"}, {"unk_token", "<unk>"}, {"pad_token", "<pad>"}, {"mask_token", "<mask>"}});
    }
    settings.special.insert({{"eos_token", "<|endoftext|>"}, {"bos_token", "<|endoftext|>"}});
    auto merges = naming("merges.txt", [&] { return linesIn(file.parent_path() / "merges.txt"); });
    std::erase_if(merges.get_ref<Json::array_t&>(),
        [](const Json& line) { return line == "" || line.get<std::string>().starts_with("#version"); });
    auto description = byteLevelSteps(isQwen ? "qwen2" : "gpt-2");
    description["pre_tokenizer"]["pretokenizers"].back()["add_prefix_space"] =
        memberOr(settings.config, "add_prefix_space", false);
    description["model"].update({{"type", "BPE"}, {"vocab", settingsIn(file)}, {"merges", std::move(merges)}});
    if (const auto id = idIn(description["model"]["vocab"], settings.special["bos_token"]);
        id >= 0 && memberOr(settings.config, "add_bos_token", false)) {
        description["post_processor"] = {{"type", "TemplateProcessing"},
            {"special_tokens", {{"bos", {{"ids", Json::array({id})}}}}},
            {"single", Json::array({{{"SpecialToken", {{"id", "bos"}}}}, {{"Sequence", 0}}})}};
    }
    return description;
}

Json descriptionIn(const fs::path& file)
{
    const auto folder = file.parent_path();
    TokenizerSettings settings(file);
    if (extensionOf(file) == ".model")
        throw Unsupported("SentencePiece's own file is not supported; save the tokenizer with a tokenizer.json");
    const bool isOld = extensionOf(file) == ".txt" || file.filename() == "vocab.json";
    auto description = !isOld         ? settingsIn(file)
        : extensionOf(file) == ".txt" ? fromWordPieces(file, settings)
                                      : fromMerges(file, settings);
    if (!description.contains("model"))
        fail("this is no tokenizer, as it has no “model”");
    if (isOld)
        addSpecialTokens(description, settings, folder);
    description.emplace("chat_template", settings.chatTemplate);
    description.emplace("special_tokens", settings.special);
    return description;
}

std::shared_ptr<const TokenizerSource> tokenizerOfFile(const fs::path& file)
{
    return std::make_shared<const TokenizerSource>(
        file.string(), [file = absolute(file)] { return descriptionIn(file); });
}

std::shared_ptr<const TokenizerSource> tokenizerInFolder(const fs::path& folder)
{
    for (const auto* name : std::span(tokenizerFiles).first(4)) {
        if (isPresent(folder / name))
            return tokenizerOfFile(folder / name);
    }
    return nullptr;
}

} // namespace

nlohmann::json readSettingsFile(const fs::path& file, bool isNeeded)
{
    if (!isNeeded && !isPresent(file))
        return Json::object();
    return naming(file.filename(), [&] { return settingsIn(file); });
}

std::shared_ptr<const TokenizerSource> tokenizerBeside(const fs::path& model)
{
    const auto folder = model.parent_path();
    auto found = model.empty() ? nullptr : tokenizerInFolder(folder);
    return found || folder.filename() != "onnx" ? found : tokenizerInFolder(folder.parent_path());
}

} // namespace language

bool isTokenizerFile(const std::filesystem::path& path)
{
    const auto extension = extensionOf(path);
    const bool isJson = extension == ".json" && path.filename() != "config.json" && path.filename() != "model.json";
    return !isBuiltIn(path) && (isFolder(path) || isJson || extension == ".txt" || extension == ".gguf");
}

std::shared_ptr<const TokenizerSource> openTokenizer(const std::filesystem::path& path)
{
    using namespace language;
    std::shared_ptr<const TokenizerSource> found;
    if (isFolder(path))
        found = tokenizerInFolder(snapshotIn(path));
    else if (const auto source = std::make_shared<const Source>(path); isGguf(*source))
        found = tokenizerOfGguf(path.string(), naming(path, [&] { return readGguf(source).metadata; }));
    else
        found = tokenizerOfFile(path.filename() == "merges.txt" ? path.parent_path() / "vocab.json" : path);
    if (!found)
        fail("{}: it holds no tokenizer", path.string());
    return found;
}

} // namespace tensorscope
