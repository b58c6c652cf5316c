#pragma once

#include "core/tensor/Data.h"
#include "core/tensor/Error.h"

#include <QTest>

#include <cmath>
#include <filesystem>
#include <functional>

namespace tensorscope::test {

/// A file of the project, by its path from the root.
inline std::filesystem::path sourceFile(const std::string& path)
{
    return std::filesystem::path(TENSORSCOPE_SOURCE_DIR) / path;
}

/// Empty if the job throws an Error whose message has all the words; else what happened instead.
inline std::string unlessRefused(const std::function<void()>& job, std::initializer_list<std::string_view> words)
{
    try {
        job();
    } catch (const Error& error) {
        for (const auto word : words) {
            if (std::string_view(error.what()).find(word) == std::string_view::npos)
                return fmt::format("“{}” does not say “{}”", error.what(), word);
        }
        return {};
    }
    return "it was not refused";
}

/// Empty if type and shape are the same, integers are equal, and floats are within absolute + relative × |wanted|.
inline std::string difference(const Data& got, const Data& wanted, double relative = 0, double absolute = 0)
{
    if (got.dtype() != wanted.dtype() || got.shape() != wanted.shape()) {
        return fmt::format("got {} {}, not {} {}", nameOf(got.dtype()), shapeText(got.shape()), nameOf(wanted.dtype()),
            shapeText(wanted.shape()));
    }
    for (std::int64_t i = 0; i < got.size(); ++i) {
        const auto a = got.at(i);
        const auto b = wanted.at(i);
        const auto allowed = isFloating(got.dtype()) && std::isfinite(b) ? absolute + relative * std::abs(b) : 0;
        if (a != b && !(std::isnan(a) && std::isnan(b)) && !(std::abs(a - b) <= allowed))
            return fmt::format("element {} is {}, not {}", i, a, b);
    }
    return isFloating(got.dtype()) || got == wanted ? "" : "integers differ beyond a double's precision";
}

inline Data floats(const std::vector<float>& values, const Shape& shape)
{
    return Data::of(values, shape);
}

} // namespace tensorscope::test

/// Fails the test with the text that the expression gives, unless that is empty.
#define VERIFY_NO(complaint)                                                                                           \
    do {                                                                                                               \
        const std::string& complaintText = complaint;                                                                  \
        QVERIFY2(complaintText.empty(), complaintText.c_str());                                                        \
    } while (false)

/// Fails the test unless the expression throws an Error whose message has all the words.
#define VERIFY_REFUSED(expression, ...)                                                                                \
    VERIFY_NO(tensorscope::test::unlessRefused([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
