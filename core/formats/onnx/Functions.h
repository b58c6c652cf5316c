#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tensorscope::onnx {

using Versions = std::map<std::string, int>;

/// The vocabulary's name for a domain.
std::string vocabularyOf(std::string_view domain);
/// The operator sets in one field of a model or a function.
Versions readOpsets(std::string_view message, std::uint32_t field);

/// A model's own functions. They are expanded where they are called, and so become groups of ordinary layers.
class Functions {
public:
    explicit Functions(std::string_view model);

    /// The FunctionProto that a node calls; empty if it calls none.
    std::string_view calledBy(std::string_view node) const;

private:
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::string_view> m_functions;
};

/// What the names in a graph, or in one call of a function, stand for.
struct Frame {
    /// An AttributeProto, with the frame whose names it uses.
    struct Argument {
        std::string_view attribute;
        const Frame* frame = nullptr;
    };

    /// A graph's, in which every name is itself.
    explicit Frame(Versions graphVersions) : versions(std::move(graphVersions)) {}
    /// A call's. Its own names get the prefix.
    Frame(const Frame& caller, std::string_view node, std::string_view function, std::string callPrefix);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() = default;

    std::string nameOf(std::string_view name) const;
    /// Follows a reference to the function's attribute; empty if that was not given.
    Argument resolve(std::string_view attribute) const;

    Versions versions;
    std::string prefix;
    std::map<std::string_view, std::string> names;
    std::map<std::string_view, Argument> arguments;
    /// Results that are one of the inputs, or another result, under a second name: from, to.
    std::vector<std::pair<std::string, std::string>> copies;
};

} // namespace tensorscope::onnx
