#include "core/text/Tokenizer.h"

#include "core/formats/Files.h"
#include "core/text/Json.h"
#include "core/text/jinja/Template.h"
#include "tests/support/Checks.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// The answers are those of the tokenizers library and of Jinja; see tests/makers/record_language_cases.py.
class TokenizerTest : public QObject {
    Q_OBJECT

    static nlohmann::json recorded()
    {
        return nlohmann::json::parse(asText(readFile(sourceFile("tests/data/language/texts.json"))));
    }

private Q_SLOTS:
    static void aSettingThatNoIntegerHoldsIsRefused()
    {
        const auto settings = parseJson(R"({"wraps": 4294967696, "huge": 1e24, "whole": 16000.0, "list": [1, -1e19]})");
        VERIFY_REFUSED(memberOr(settings, "wraps", 0), "wraps", "4294967696");
        VERIFY_REFUSED(memberOr(settings, "huge", std::int64_t{0}), "huge");
        VERIFY_REFUSED(memberOr(settings, "list", TokenIds()), "list");
        QCOMPARE(memberOr(settings, "wraps", std::int64_t{0}), 4294967696);
        QCOMPARE(memberOr(settings, "whole", 0), 16000);
    }

    static void everyKindOfTokenizerEncodesAndDecodesAsTheLibrary()
    {
        const auto cases = recorded();
        QCOMPARE(cases.at("tokenizers").size(), 6U);
        for (const auto& each : cases.at("tokenizers").items()) {
            const Tokenizer tokenizer(each.value().at("description"));
            for (std::size_t i = 0; i < cases.at("texts").size(); ++i) {
                const auto text = cases.at("texts").at(i).get<std::string>();
                const auto wanted = each.value().at("ids").at(i).get<TokenIds>();
                const auto where = fmt::format("{}: “{}”", each.key(), text);
                QVERIFY2(tokenizer.encode(text) == wanted, where.c_str());
                QVERIFY2(
                    tokenizer.decode(wanted) == each.value().at("decoded").at(i).get<std::string>(), where.c_str());
            }
        }
    }

    static void anUnknownStepIsRefusedByName()
    {
        auto description = recorded().at("tokenizers").at("bytes").at("description");
        description["normalizer"] = {{"type", "Reverse"}};
        VERIFY_REFUSED(Tokenizer(description), "Reverse");
    }

    static void chatTemplatesRenderAsInJinja()
    {
        const auto variables = jinja::Value::parse(R"({"messages": [{"role": "user", "content": " a lamp lit "}],
            "bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": true, "tools": null})");
        const auto chats = recorded().at("chats");
        QCOMPARE(chats.size(), 3U);
        for (const auto& chat : chats) {
            QCOMPARE(QString::fromStdString(jinja::render(chat.at(0).get<std::string>(), variables)),
                QString::fromStdString(chat.at(1).get<std::string>()));
        }
    }

    static void aTemplateThatCannotBeFollowedIsRefused()
    {
        const auto none = jinja::Value::object();
        VERIFY_REFUSED(jinja::render("{% include 'other' %}", none), "include");
        VERIFY_REFUSED(jinja::render("{{ raise_exception('Out of turn') }}", none), "Out of turn");
        VERIFY_REFUSED(
            jinja::render("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", none),
            "come to an end");
        VERIFY_REFUSED(jinja::render("{{" + std::string(100'000, '(') + "}}", none), "more than");
    }
};

QTEST_GUILESS_MAIN(TokenizerTest)
#include "TokenizerTest.moc"
