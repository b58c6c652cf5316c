#pragma once

#include "core/session/Facts.h"

namespace tensorscope {

/// A search or a breakpoint's condition, such as `op:Conv time>1ms shape:*x64x*` or `grad.norm < 1e-8`. An entry
/// matches if every term holds; one about a figure that is not known does not.
class Query {
public:
    /// What is known of one entry. Any pointer may be null.
    struct Subject {
        const Analysis& analysis;
        EntryId entry = noEntry;
        const RunRecord* run = nullptr;
        const BackwardRecord* backward = nullptr;
        std::optional<Facts> facts;
    };

    /// Fails, naming the term, for a field or a unit that there is not.
    explicit Query(const std::string& text);

    const std::string& text() const { return m_text; }
    /// Whether each word that is no field's is in a haystackOf().
    bool findsWordsIn(std::string_view haystack) const;
    bool hasFields() const { return !m_terms.empty(); }
    bool isOfGradients() const { return m_isOfGradients; }
    /// Whether every term with a field holds.
    bool holdsFor(const Subject& subject) const;
    /// The same with the words, for a layer of a pass that is under way.
    bool stopsAt(const Analysis& analysis, LayerId layer, const RunRecord& run, const BackwardRecord* backward) const;

    /// What words are looked for in: an entry's path, name and operator.
    static std::string haystackOf(const Analysis& analysis, EntryId entry);

private:
    void addPattern(const std::string& field, const std::string& pattern);
    void addComparison(const std::string& field, const std::string& sign, const std::string& figure);

    std::string m_text;
    std::vector<std::string> m_words;
    std::vector<std::function<bool(const Subject&)>> m_terms;
    bool m_isOfGradients = false;
};

} // namespace tensorscope
