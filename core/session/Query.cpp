#include "core/session/Query.h"

#include "app/desktop/Strings.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

using Reading = std::function<std::optional<double>(const Query::Subject&)>;

std::optional<double> figureIn(const Statistics& statistics, const QString& name)
{
    const auto count = static_cast<double>(std::max<std::int64_t>(statistics.count, 1));
    const std::array figures{statistics.minimum, statistics.maximum, statistics.mean, statistics.deviation,
        statistics.norm(), static_cast<double>(statistics.zeros) / count, static_cast<double>(statistics.nans),
        static_cast<double>(statistics.infinities)};
    const auto index = QStringList{"min", "max", "mean", "std", "norm", "zeros", "nan", "inf"}.indexOf(name);
    return index < 0 ? std::nullopt : std::optional(figures[index]);
}

/// Empty for a field that there is not.
Reading readingOf(const QString& field)
{
    const std::map<QString, double Facts::*> costs{{"time", &Facts::milliseconds}, {"flops", &Facts::flops},
        {"params", &Facts::parameters}, {"bytes", &Facts::activationBytes}};
    if (const auto cost = costs.find(field); cost != costs.end()) {
        return [member = cost->second](const Query::Subject& subject) -> std::optional<double> {
            const bool isKnown = subject.facts && (member != &Facts::milliseconds || subject.facts->layersDone > 0);
            return isKnown ? std::optional((*subject.facts).*member) : std::nullopt;
        };
    }
    const bool ofGradient = field.startsWith("grad.");
    const auto name = field.mid(ofGradient ? 5 : 0);
    if (!figureIn({}, name))
        return {};
    return [ofGradient, name](const Query::Subject& subject) -> std::optional<double> {
        const auto value = (*subject.analysis.outline)[subject.entry].value;
        if (value == noValue || (ofGradient ? subject.backward == nullptr : subject.run == nullptr))
            return std::nullopt;
        const auto& statistics =
            ofGradient ? subject.backward->gradients[value] : subject.run->values[value].statistics;
        return statistics ? figureIn(*statistics, name) : std::nullopt;
    };
}

double figureTyped(const QString& text)
{
    const std::map<QString, double> units{{"", 1}, {"%", 0.01}, {"ms", 1}, {"us", 1e-3}, {"µs", 1e-3}, {"μs", 1e-3},
        {"s", 1e3}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
    const auto parts = QRegularExpression(R"(^([-+]?[\d.]+(?:e[-+]?\d+)?)(.*)$)").match(text);
    bool isNumber = false;
    const auto number = parts.captured(1).toDouble(&isNumber);
    if (!isNumber || !units.contains(parts.captured(2)))
        fail("“{}” is no figure; write one as 1e-8, 50%, 2ms, 10k or 4MiB", text.toStdString());
    return number * units.at(parts.captured(2));
}

} // namespace

Query::Query(const QString& text) : m_text(text)
{
    const auto joined = text.simplified().toCaseFolded().replace(QRegularExpression(" ?([<>]=?|=) ?"), "\\1");
    for (const auto& term : joined.split(' ', Qt::SkipEmptyParts)) {
        const auto parts = QRegularExpression("^([a-z.]+)([<>]=?|=|:)(.*)$").match(term);
        // Names have colons too, as in "onnx::MatMul" and "dense:0".
        if (parts.captured(2) == ":" && QStringList{"op", "name", "shape", "dtype"}.contains(parts.captured(1)))
            addPattern(parts.captured(1), parts.captured(3));
        else if (parts.hasMatch() && parts.captured(2) != ":")
            addComparison(parts.captured(1), parts.captured(2), parts.captured(3));
        else if (QStringList{"nan", "inf", "grad.nan", "grad.inf"}.contains(term))
            addComparison(term, ">", "0");
        else
            m_words.push_back(term);
    }
}

void Query::addPattern(const QString& field, const QString& pattern)
{
    auto expression = QRegularExpression::escape(QString(pattern).replace("×", "x"));
    expression.replace(QRegularExpression(R"((\\\*)+)"), ".*");
    m_terms.emplace_back([field, whole = QRegularExpression(QRegularExpression::anchoredPattern(expression))](
                             const Subject& subject) {
        const auto& entry = (*subject.analysis.outline)[subject.entry];
        const auto* layer = entry.kind == Outline::Kind::Layer ? &subject.analysis.graph().layer(entry.layer) : nullptr;
        const auto* type = entry.value != noValue ? typeOf(subject.analysis, subject.run, entry.value) : nullptr;
        std::string text;
        if (layer != nullptr && (field == "op" || field == "name"))
            text = field == "op" ? layer->op : layer->name;
        else if (type != nullptr && (field == "shape" || field == "dtype"))
            text = field == "shape" ? shapeText(type->shape) : nameOf(type->dtype);
        return !text.empty() && toQt(text).replace("×", "x").toCaseFolded().contains(whole);
    });
}

void Query::addComparison(const QString& field, const QString& sign, const QString& figure)
{
    const auto reading = readingOf(field);
    if (!reading)
        fail("there is no figure “{}”; there are time, flops, params, bytes, and min, max, mean, std, norm, zeros, nan "
             "and inf, also after “grad.”",
            field.toStdString());
    m_isOfGradients = m_isOfGradients || field.startsWith("grad.");
    m_terms.emplace_back([reading, sign, bound = figureTyped(figure)](const Subject& subject) {
        const auto found = reading(subject);
        return found
            && ((sign.startsWith('<') && *found < bound) || (sign.startsWith('>') && *found > bound)
                || (sign.endsWith('=') && *found == bound));
    });
}

bool Query::holdsFor(const Subject& subject) const
{
    const auto kind = (*subject.analysis.outline)[subject.entry].kind;
    return m_terms.empty()
        || ((kind == Outline::Kind::Layer || kind == Outline::Kind::Input)
            && std::ranges::all_of(m_terms, [&](const auto& term) { return term(subject); }));
}

bool Query::stopsAt(const Analysis& analysis, LayerId layer, const RunRecord& run, const BackwardRecord* backward) const
{
    const auto entry = analysis.outline->entryOf(layer);
    const auto output = (*analysis.outline)[entry].value;
    const auto* type = output != noValue ? typeOf(analysis, &run, output) : nullptr;
    const Facts facts{.milliseconds = run.layers[layer].milliseconds,
        .flops = run.layers[layer].flops,
        .parameters = static_cast<double>(analysis.inferred.layerParameters[layer]),
        .activationBytes = type != nullptr ? static_cast<double>(type->byteCount()) : 0,
        .layersDone = 1};
    return holdsFor({analysis, entry, &run, backward, facts}) && std::ranges::all_of(m_words, [&](const QString& word) {
        return haystackOf(analysis, entry).contains(word);
    });
}

QString Query::haystackOf(const Analysis& analysis, EntryId entry)
{
    const auto& outline = *analysis.outline;
    auto text = outline.path(entry);
    if (outline[entry].kind == Outline::Kind::Layer) {
        const auto& layer = analysis.graph().layer(outline[entry].layer);
        text += ' ' + layer.name + ' ' + layer.op;
    }
    return toQt(text).replace(" / ", "/").toCaseFolded();
}

} // namespace tensorscope
