#include "app/window/items/CommandSearch.h"

#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

constexpr int noMatch = 1000;

QStringList wordsOfCommand(const QString& text)
{
    static const QRegularExpression gaps("[^\\w]+", QRegularExpression::UseUnicodePropertiesOption);
    return text.toCaseFolded().split(gaps, Qt::SkipEmptyParts);
}

int distanceTo(const QString& wanted, const QStringList& words)
{
    QString initials;
    int best = noMatch;
    for (const auto& word : words) {
        best = std::min(best, word == wanted ? 0 : word.startsWith(wanted) ? 1 : word.contains(wanted) ? 4 : noMatch);
        initials += word.front();
    }
    return std::min(best, initials.contains(wanted) ? 6 : noMatch);
}

} // namespace

QList<int> CommandSearch::find(const QString& query, const QStringList& titles)
{
    const auto wanted = wordsOfCommand(query);
    std::vector<std::tuple<int, qsizetype, int>> ranked;
    for (int position = 0; position < titles.size(); ++position) {
        const auto words = wordsOfCommand(titles[position]);
        int distance = 0;
        for (const auto& word : wanted)
            distance = std::min(noMatch, distance + distanceTo(word, words));
        if (distance < noMatch)
            ranked.emplace_back(distance, wanted.isEmpty() ? 0 : words.size(), position);
    }
    std::ranges::sort(ranked);
    QList<int> positions;
    for (const auto& each : ranked)
        positions.push_back(std::get<2>(each));
    return positions;
}

} // namespace tensorscope
