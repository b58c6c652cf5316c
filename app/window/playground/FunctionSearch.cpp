#include "app/window/playground/FunctionSearch.h"

#include "app/script/Vocabulary.h"

namespace tensorscope {

QList<Choice> FunctionSearch::found() const
{
    QList<Choice> choices;
    for (const auto& word : wordsMatching(m_text, m_ofScripts ? Language::JavaScript : Language::Formula))
        choices.push_back({(word.isMember ? "." : "") + word.signature, word.help, word.name});
    return choices;
}

} // namespace tensorscope
