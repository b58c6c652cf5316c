#include "core/session/Query.h"
#include "core/formats/Text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

namespace tensorscope {

namespace {

using Reading = std::function<std::optional<double>(const Query::Subject&)>;

std::optional<double> figureIn(const Statistics& statistics, const std::string& name)
{
    const auto count = static_cast<double>(std::max<std::int64_t>(statistics.count, 1));
    const std::array figures{statistics.minimum, statistics.maximum, statistics.mean, statistics.deviation,
        statistics.norm(), static_cast<double>(statistics.zeros) / count, static_cast<double>(statistics.nans),
        static_cast<double>(statistics.infinities)};
    constexpr std::array names{"min", "max", "mean", "std", "norm", "zeros", "nan", "inf"};
    const auto* found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(figures[found - names.begin()]);
}

/// Empty for a field that there is not.
Reading readingOf(const std::string& field)
{
    const std::map<std::string, double Facts::*> costs{{"time", &Facts::milliseconds}, {"flops", &Facts::flops},
        {"params", &Facts::parameters}, {"bytes", &Facts::activationBytes}};
    if (const auto cost = costs.find(field); cost != costs.end()) {
        return [member = cost->second](const Query::Subject& subject) -> std::optional<double> {
            const bool isKnown = subject.facts && (member != &Facts::milliseconds || subject.facts->layersDone > 0);
            return isKnown ? std::optional((*subject.facts).*member) : std::nullopt;
        };
    }
    const bool ofGradient = field.starts_with("grad.");
    const auto name = field.substr(ofGradient ? 5 : 0);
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

double figureTyped(const std::string& text)
{
    const std::map<std::string, double> units{{"", 1}, {"%", 0.01}, {"ms", 1}, {"us", 1e-3}, {"µs", 1e-3}, {"μs", 1e-3},
        {"s", 1e3}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
    double number = 0;
    const auto [end, problem] =
        std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), number);
    const auto unit = units.find(end);
    if (problem != std::errc() || !std::isfinite(number) || unit == units.end())
        fail("“{}” is no figure; write one as 1e-8, 50%, 2ms, 10k or 4MiB", text);
    return number * unit->second;
}

/// Whether the whole text fits a pattern in which * stands for anything.
bool fitsPattern(std::string_view text, std::string_view pattern)
{
    auto star = pattern.find('*');
    if (star == std::string_view::npos || !text.starts_with(pattern.substr(0, star)))
        return text == pattern;
    for (text.remove_prefix(star);
        star = (pattern = pattern.substr(star + 1)).find('*'), star != std::string_view::npos;) {
        const auto found = text.find(pattern.substr(0, star));
        if (found == std::string_view::npos)
            return false;
        text.remove_prefix(found + star);
    }
    return text.ends_with(pattern);
}

/// Split at white space, except around the signs of comparisons.
std::vector<std::string> termsOf(const std::string& text)
{
    std::vector<std::string> terms;
    const auto isSign = [](char letter) { return letter == '<' || letter == '>' || letter == '='; };
    std::istringstream words(caseFolded(text));
    for (std::string word; words >> word;) {
        if (terms.empty() || (!isSign(terms.back().back()) && !isSign(word.front())))
            terms.emplace_back();
        terms.back() += word;
    }
    return terms;
}

} // namespace

Query::Query(const std::string& text) : m_text(text)
{
    using Names = std::set<std::string_view>;
    for (const auto& term : termsOf(text)) {
        const auto field = term.substr(0, term.find_first_not_of("abcdefghijklmnopqrstuvwxyz."));
        const auto rest = field.empty() ? "" : term.substr(field.size());
        const auto signLength = rest.starts_with("<=") || rest.starts_with(">=") ? 2 : 1;
        // Names have colons too, as in "onnx::MatMul" and "dense:0".
        if (rest.starts_with(':') && Names{"op", "name", "shape", "dtype"}.contains(field))
            addPattern(field, rest.substr(1));
        else if (rest.find_first_of("<>=") == 0)
            addComparison(field, rest.substr(0, signLength), rest.substr(signLength));
        else if (Names{"nan", "inf", "grad.nan", "grad.inf"}.contains(term))
            addComparison(term, ">", "0");
        else
            m_words.push_back(term);
    }
}

bool Query::findsWordsIn(std::string_view haystack) const
{
    return std::ranges::all_of(
        m_words, [&](const auto& word) { return haystack.find(word) != std::string_view::npos; });
}

void Query::addPattern(const std::string& field, const std::string& pattern)
{
    m_terms.emplace_back([field, plain = replaced(pattern, "×", "x")](const Subject& subject) {
        const auto& entry = (*subject.analysis.outline)[subject.entry];
        const auto* layer = entry.kind == Outline::Kind::Layer ? &subject.analysis.graph().layer(entry.layer) : nullptr;
        const auto* type = entry.value != noValue ? typeOf(subject.analysis, subject.run, entry.value) : nullptr;
        std::string text;
        if (layer != nullptr && (field == "op" || field == "name"))
            text = field == "op" ? layer->op : layer->name;
        else if (type != nullptr && (field == "shape" || field == "dtype"))
            text = field == "shape" ? shapeText(type->shape) : nameOf(type->dtype);
        return !text.empty() && fitsPattern(caseFolded(replaced(text, "×", "x")), plain);
    });
}

void Query::addComparison(const std::string& field, const std::string& sign, const std::string& figure)
{
    const auto reading = readingOf(field);
    if (!reading)
        fail("there is no figure “{}”; there are time, flops, params, bytes, and min, max, mean, std, norm, zeros, nan "
             "and inf, also after “grad.”",
            field);
    m_isOfGradients = m_isOfGradients || field.starts_with("grad.");
    m_terms.emplace_back([reading, sign, bound = figureTyped(figure)](const Subject& subject) {
        const auto found = reading(subject);
        return found
            && ((sign.starts_with('<') && *found < bound) || (sign.starts_with('>') && *found > bound)
                || (sign.ends_with('=') && *found == bound));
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
    return holdsFor({analysis, entry, &run, backward, facts})
        && (m_words.empty() || findsWordsIn(haystackOf(analysis, entry)));
}

std::string Query::haystackOf(const Analysis& analysis, EntryId entry)
{
    const auto& outline = *analysis.outline;
    auto text = outline.path(entry);
    if (outline[entry].kind == Outline::Kind::Layer) {
        const auto& layer = analysis.graph().layer(outline[entry].layer);
        text += ' ' + layer.name + ' ' + layer.op;
    }
    return caseFolded(replaced(text, " / ", "/"));
}

} // namespace tensorscope
