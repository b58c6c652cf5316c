#pragma once

#include <memory>
#include <string>
#include <vector>

namespace tensorscope {

/// A pattern of PCRE2 over UTF-8, with Unicode's classes. Any thread may use it.
class Regex {
public:
    struct Span {
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    /// Fails with the pattern and its fault.
    explicit Regex(const std::string& pattern);
    /// One that matches just this text.
    static Regex literal(std::string_view text);

    /// The matches in valid UTF-8 that are not empty. Fails for a pattern that backtracks too far.
    std::vector<Span> matchesIn(std::string_view text) const;
    std::string replacedIn(std::string_view text, std::string_view replacement) const;

private:
    std::shared_ptr<void> m_code;
};

} // namespace tensorscope
