#include "app/script/Vocabulary.h"

#include "app/script/FormulaFunctions.h"
#include "core/tensor/Error.h"

#include <QFile>
#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

std::vector<Word> sorted(std::vector<Word> words)
{
    std::ranges::stable_sort(
        words, [](const Word& a, const Word& b) { return a.name.compare(b.name, Qt::CaseInsensitive) < 0; });
    return words;
}

std::vector<Word> wordsOfPrelude()
{
    const QRegularExpression documented(
        R"(^( *)/// (.*)\n *(?:function |class |const |static |get |\[\W)?(\w+)(?:\W\])?(?:(\(.*\)) \{|.*\n *constructor(\(.*\)) \{)?)",
        QRegularExpression::MultilineOption);
    std::vector<Word> words;
    for (const auto& match : documented.globalMatch(preludeText())) {
        const bool isProperty = match.captured(0).contains(QRegularExpression("\n *get "));
        const auto parameters = isProperty ? QString() : match.captured(4) + match.captured(5);
        words.push_back(
            {match.captured(3), match.captured(3) + parameters, match.captured(2), match.capturedLength(1) > 0});
    }
    return sorted(words);
}

std::vector<Word> wordsOfFormulas()
{
    std::vector<Word> words;
    for (const auto& [names, parameters, help] : formulaFunctions()) {
        for (const auto name : names.split(' '))
            words.push_back({name.toString(), QString("%1(%2)").arg(name, parameters), help.toString()});
    }
    return sorted(words);
}

std::optional<Word> enclosingCall(const std::vector<Token>& before, Language language)
{
    int depth = 0;
    for (auto i = std::ssize(before) - 1; i > 0 && !before[i].is(u";"); --i) {
        depth += before[i].is(u")") ? 1 : before[i].is(u"(") ? -1 : 0;
        if (depth >= 0)
            continue;
        const bool isMember = language == Language::JavaScript && i > 1 && before[i - 2].is(u".");
        for (const auto& word : vocabularyOf(language)) {
            if (before[i - 1].is(word.name) && word.isMember == isMember)
                return word;
        }
        break;
    }
    return std::nullopt;
}

} // namespace

const QString& preludeText()
{
    static const auto text = [] {
        QString joined;
        for (const QString name : {"runtime", "console", "timers", "builtins", "modules", "cells", "operators",
                 "tensor", "arithmetic", "reductions", "shaping", "windows", "functions", "gradients", "layers",
                 "files", "display", "formula", "formula-operands", "formula-operators", "formula-indexing",
                 "formula-functions", "signatures", "calls", "habits"}) {
            QFile file(":/script/" + name + ".js");
            if (!file.open(QIODevice::ReadOnly))
                fail("the prelude lacks {}.js", name.toStdString());
            joined += QString::fromUtf8(file.readAll());
        }
        return joined;
    }();
    return text;
}

const std::vector<Word>& vocabularyOf(Language language)
{
    static const auto ofScripts = wordsOfPrelude();
    static const auto ofFormulas = wordsOfFormulas();
    static const std::vector<Word> none;
    return language == Language::Formula ? ofFormulas : language == Language::Python ? none : ofScripts;
}

std::vector<Word> wordsMatching(const QString& search, Language language)
{
    const auto sought = search.trimmed().remove(QRegularExpression(R"(^\w*\.(?=\w)|\(.*)"));
    const auto rankOf = [&](const Word& word) {
        const std::array tests{word.name.startsWith(sought, Qt::CaseInsensitive),
            word.name.contains(sought, Qt::CaseInsensitive), word.help.contains(sought, Qt::CaseInsensitive)};
        return std::ranges::find(tests, true) - tests.begin();
    };
    auto words = vocabularyOf(language);
    std::erase_if(words, [&](const Word& word) { return rankOf(word) == 3; });
    std::ranges::stable_sort(words, {}, rankOf);
    return words;
}

Completion completionAt(const QString& text, qsizetype cursor, Language language, bool eager)
{
    const auto all = tokensOf(text, language);
    std::vector<Token> before;
    std::ranges::copy_if(all, std::back_inserter(before), [&](const Token& token) { return token.start < cursor; });
    Completion completion{cursor, {}, enclosingCall(before, language)};
    QString letters;
    if (!before.empty() && before.back().end() >= cursor && before.back().kind != Token::Kind::Sign) {
        if (before.back().end() > cursor || before.back().kind > Token::Kind::Keyword)
            return completion;
        letters = before.back().text.toString();
        completion.start = before.back().start;
        before.pop_back();
    }
    const bool isMember = language != Language::Formula && !before.empty() && before.back().is(u".");
    const bool isDeclared = !before.empty()
        && QStringList{"const", "let", "var", "function", "class", "def", "import"}.contains(before.back().text);
    if (isDeclared || (letters.isEmpty() && !isMember && !eager))
        return completion;

    const auto offer = [&](const Word& word) {
        if (word.isMember == isMember && word.name.startsWith(letters, Qt::CaseInsensitive)
            && std::ranges::count(completion.words, word.name, &Word::name) == 0)
            completion.words.push_back(word);
    };
    std::ranges::for_each(vocabularyOf(language), offer);
    for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        if (all[i].kind == Token::Kind::Word && all[i].start != completion.start && all[i + 1].is(u"=")
            && (language == Language::JavaScript || i == 0 || !(all[i - 1].is(u"(") || all[i - 1].is(u","))))
            offer({all[i].text.toString(), all[i].text.toString(), QString("From line %1.").arg(all[i].line),
                i > 0 && all[i - 1].is(u".")});
    }
    std::ranges::stable_partition(completion.words, [&](const Word& word) { return word.name == letters; });
    return completion;
}

} // namespace tensorscope
