// A GGUF's tokenizer is put as a tokenizer.json has it.

#include "core/formats/language/Tokenizers.h"
#include "core/text/Json.h"

namespace tensorscope::language {
namespace {

using Json = nlohmann::json;

/// A byte-level tokenizer's way to split, which a GGUF only names.
struct Pretokenizer {
    std::vector<std::string_view> names;
    std::string pattern; ///< empty for GPT-2's
    bool takesWholeWords = false;
    bool splitsDigits = false;
    bool composes = false;
};

Pretokenizer pretokenizerNamed(const std::string& name)
{
    const auto withDigits = [](const char* digits) {
        return fmt::format(
            R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
            digits);
    };
    const auto byCase = [](const char* ending, const char* digits) {
        return fmt::format(
            R"({0}{1}*{2}+{3}|{0}{1}+{2}*{3}|{4}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
            R"([^\r\n\p{L}\p{N}]?)", R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])", R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])", ending,
            digits);
    };
    const std::vector<Pretokenizer> known{{{"gpt-2", "phi-2"}},
        {.names = {"smollm", "starcoder", "refact"}, .splitsDigits = true},
        {{"llama3", "llama-v3", "llama-bpe"}, withDigits(R"(\p{N}{1,3})"), true},
        {{"dbrx", "smaug-bpe"}, withDigits(R"(\p{N}{1,3})")},
        {.names = {"qwen2", "deepseek-r1-qwen"}, .pattern = withDigits(R"(\p{N})"), .composes = true},
        {{"tekken"}, byCase("", R"(\p{N})"), true},
        {{"gpt-4o"}, byCase("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", R"(\p{N}{1,3})")}};
    const auto found =
        std::ranges::find_if(known, [&](const auto& each) { return std::ranges::count(each.names, name) > 0; });
    if (found == known.end())
        throw Unsupported(fmt::format(
            "its tokenizer.ggml.pre “{}” is not supported; give its tokenizer.json with --tokenizer", name));
    return *found;
}

Json sentencePieceOfGguf(const Json& metadata)
{
    const auto replacing = [](const char* from, const char* to) {
        return Json{{"type", "Replace"}, {"pattern", {{"String", from}}}, {"content", to}};
    };
    auto normalizers = Json::array({replacing(" ", "▁")});
    auto decoders = Json::array({replacing("▁", " "), {{"type", "ByteFallback"}}, {{"type", "Fuse"}}});
    if (memberOr(metadata, "tokenizer.ggml.add_space_prefix", true)) {
        normalizers.push_back({{"type", "Prepend"}, {"prepend", "▁"}});
        decoders.push_back({{"type", "Strip"}, {"start", 1}});
    }
    return {{"normalizer", {{"type", "Sequence"}, {"normalizers", normalizers}}},
        {"decoder", {{"type", "Sequence"}, {"decoders", decoders}}},
        {"model", {{"scores", metadata.at("tokenizer.ggml.scores")}, {"byte_fallback", true}, {"fuse_unk", true}}}};
}

Json addedTokensOfGguf(const Json& metadata, bool stripsSpaces)
{
    enum TokenType : std::uint8_t { Unknown = 2, Control = 3, UserDefined = 4 };
    const auto& tokens = metadata.at("tokenizer.ggml.tokens");
    auto added = Json::array();
    for (std::size_t id = 0; const auto& type : memberOf(metadata, "tokenizer.ggml.token_type")) {
        const auto text = tokens.at(id).get<std::string>();
        if (const int kind = type; kind == Unknown || kind == Control || kind == UserDefined) {
            const bool strips = stripsSpaces && text != "<unk>" && text != "<s>" && text != "<|endoftext|>";
            added.push_back({{"id", id}, {"content", text}, {"rstrip", strips}});
        }
        ++id;
    }
    return added;
}

Json descriptionOfGguf(const Json& metadata)
{
    const auto kind = memberOr(metadata, "tokenizer.ggml.model", "");
    if (kind != "llama" && kind != "gpt2")
        throw Unsupported(fmt::format(
            "its tokenizer.ggml.model “{}” is not supported; give its tokenizer.json with --tokenizer", kind));
    const auto pre = memberOr(metadata, "tokenizer.ggml.pre", "");
    auto description = kind == "llama" ? sentencePieceOfGguf(metadata) : byteLevelSteps(pre);
    const auto& tokens = metadata.at("tokenizer.ggml.tokens");
    description["model"].update(
        {{"type", "BPE"}, {"vocab", tokens}, {"merges", memberOf(metadata, "tokenizer.ggml.merges")}});
    // Phi-3's own tokenizer drops the space after its markers, which a GGUF does not record.
    description["added_tokens"] =
        addedTokensOfGguf(metadata, kind == "llama" && memberOf(metadata, "general.architecture") == "phi3");
    description["chat_template"] = memberOf(metadata, "tokenizer.chat_template");

    const bool usuallyOpens = kind == "llama" || pre.starts_with("llama") || pre == "tekken";
    Json frame{{"type", "TemplateProcessing"}, {"single", Json::array({{{"Sequence", 0}}})}};
    for (const auto& [role, key, usual] :
        {std::tuple("bos", "bos", 1), {"eos", "eos", 2}, {"unk", "unknown", 0}, {"pad", "padding", -1}}) {
        const auto id =
            memberOr(metadata, fmt::format("tokenizer.ggml.{}_token_id", key), kind == "llama" ? usual : -1);
        if (id < 0 || id >= std::ssize(tokens))
            continue;
        const bool isFirst = role == std::string_view("bos");
        description["special_tokens"][fmt::format("{}_token", role)] = tokens[id];
        frame["special_tokens"][role]["ids"] = Json::array({id});
        if (auto& items = frame["single"];
            memberOr(metadata, fmt::format("tokenizer.ggml.add_{}_token", role), isFirst && usuallyOpens))
            items.insert(isFirst ? items.begin() : items.end(), Json{{"SpecialToken", {{"id", role}}}});
    }
    description["post_processor"] = frame;
    description["model"]["unk_token"] = memberOf(memberOf(description, "special_tokens"), "unk_token");
    return description;
}

} // namespace

nlohmann::json byteLevelSteps(const std::string& name)
{
    const auto rule = pretokenizerNamed(name);
    auto steps = Json::array();
    if (rule.splitsDigits)
        steps.push_back({{"type", "Digits"}, {"individual_digits", true}});
    if (!rule.pattern.empty())
        steps.push_back({{"type", "Split"}, {"pattern", {{"Regex", rule.pattern}}}});
    steps.push_back({{"type", "ByteLevel"}, {"add_prefix_space", false}, {"use_regex", rule.pattern.empty()}});
    return {{"normalizer", rule.composes ? Json{{"type", "NFC"}} : Json()},
        {"pre_tokenizer", {{"type", "Sequence"}, {"pretokenizers", steps}}}, {"decoder", {{"type", "ByteLevel"}}},
        {"model", {{"ignore_merges", rule.takesWholeWords}}}};
}

std::shared_ptr<const TokenizerSource> tokenizerOfGguf(const std::string& name, nlohmann::json metadata)
{
    if (memberOf(metadata, "tokenizer.ggml.tokens").empty())
        return nullptr;
    return std::make_shared<const TokenizerSource>(
        name, [metadata = std::move(metadata)] { return descriptionOfGguf(metadata); });
}

} // namespace tensorscope::language
