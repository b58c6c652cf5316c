#include "core/text/Tokenizer.h"

#include "core/formats/Files.h"
#include "core/formats/language/Tokenizers.h"
#include "core/text/Json.h"
#include "core/text/jinja/Template.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// The answers are those of the tokenizers library and of Jinja; see tests/makers/record_language_cases.py.
class TokenizerTest : public QObject {
    Q_OBJECT

    static nlohmann::json recorded()
    {
        return nlohmann::json::parse(asText(readFile(sourceFile("tests/data/language/texts.json"))));
    }

    static Tokenizer changed(const nlohmann::json& parts)
    {
        auto description = recorded().at("tokenizers").at("bytes").at("description");
        description.update(parts);
        return Tokenizer(description);
    }

    static Tokenizer splittingAt(const char* pattern)
    {
        return changed({{"pre_tokenizer", {{"type", "Split"}, {"pattern", {{"Regex", pattern}}}}}});
    }

    /// A text as other systems and editors save it.
    static std::vector<std::string> formsOf(const QString& text)
    {
        const auto wide = (QChar(QChar::ByteOrderMark) + text).toStdU16String();
        return {text.toStdString(), "\uFEFF" + text.toStdString(), std::string(asText(std::as_bytes(std::span(wide)))),
            QString(text).replace('\n', "\r\n").toStdString(), QString(text).replace('\n', '\r').toStdString()};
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

    static void allOfATemplatesWorkIsCounted()
    {
        const auto render = [](const std::string& text) { return jinja::render(text, jinja::Value::object()); };
        const auto often = [&](const std::string& body) {
            return render("{% for a in range(999) %}" + body + "{% endfor %}");
        };
        const auto quoted = '"' + std::string(100'000, 'a') + '"';
        QCOMPARE(often("{{ 'ab'[1] }}"), std::string(999, 'b'));
        VERIFY_REFUSED(often("{% if " + quoted + " %}{% endif %}"), "limit");
        VERIFY_REFUSED(often(QString("{##}").repeated(10'000).toStdString()), "limit");
        VERIFY_REFUSED(render("{{ range(9999) | selectattr('a', 'in', range(9999)) }}"), "too many");
        VERIFY_REFUSED(render(QString("{% if 1 %}").repeated(101).toStdString()), "100 deep");
        VERIFY_REFUSED(render(std::string((1 << 20) + 1, 'a')), "1 MiB");
        // The limit grows with the text.
        const std::string text(8 << 20, 'a');
        QVERIFY(jinja::render("{{ ('<' + text + '>') | trim }}", {{"text", text}}) == '<' + text + '>');
    }

    static void aPatternCannotBacktrackWithoutEnd()
    {
        VERIFY_REFUSED(splittingAt("(a+)+[bc]").encode(std::string(60, 'a')), "backtracks");
        VERIFY_REFUSED(splittingAt("(a+)+[bc]|.").encode(QString("aaaaaaaaaaaaaaaaaaa.").repeated(99).toStdString()),
            "backtracks");
        VERIFY_REFUSED(splittingAt("a*[bc]|a").encode(std::string(100'000, 'a')), "backtracks");
        // Those of published tokenizers pass, on long runs too.
        QCOMPARE(
            splittingAt(R"(~*[\r\n]+|~+(?!\S)|~+)").encode(std::string(200'000, '~') + 'a', false).size(), 200'001U);
        QCOMPARE(splittingAt("~+$").encode(std::string(3000, '~') + 'a', false).size(), 3001U);
    }

    static void stepsCannotLengthenATextWithoutEnd()
    {
        const auto sixty = [](const char* key, const nlohmann::json& step) {
            return nlohmann::json{{"type", "Sequence"}, {key, std::vector(60, step)}};
        };
        const nlohmann::json doubling{{"type", "Replace"}, {"pattern", {{"String", "a"}}}, {"content", "aa"}};
        const nlohmann::json bytes{{"type", "ByteLevel"}, {"use_regex", false}};
        VERIFY_REFUSED(changed({{"normalizer", sixty("normalizers", doubling)}}).encode("a"), "64 times");
        VERIFY_REFUSED(changed({{"pre_tokenizer", sixty("pretokenizers", bytes)}}).encode("é"), "64 times");
        const auto tokenizer = changed({{"decoder", sixty("decoders", doubling)}});
        VERIFY_REFUSED(tokenizer.decode(tokenizer.encode("a")), "64 times");
    }

    static void tokensAndTextsHaveLimits()
    {
        const auto adding = [](std::int64_t first, std::int64_t count, std::size_t length) {
            nlohmann::json added;
            for (auto id = first; id < first + count; ++id)
                added.push_back({{"id", id}, {"content", std::to_string(id) + std::string(length, 'a')}});
            return changed({{"added_tokens", added}});
        };
        VERIFY_REFUSED(adding(1 << 24, 1, 1), "16777215");
        VERIFY_REFUSED(adding(300, 1, 16384), "16384");
        VERIFY_REFUSED(adding(300, 300, 16000), "4 MiB");
        VERIFY_REFUSED(adding(300, 1, 1).encode(std::string(Tokenizer::longestText + 1, 'a')), "16 MiB");
    }

    static void aWordMayBeAsLongAsItsTokenizerSays()
    {
        const Tokenizer tokenizer(parseJson(R"({"model": {"type": "WordPiece", "max_input_chars_per_word": 3000,
            "vocab": {"[UNK]": 0, "aa": 1, "##a": 2, "##aa": 3}}})"));
        TokenIds wanted(1500, 3);
        wanted.front() = 1;
        wanted.back() = 2;
        QCOMPARE(tokenizer.encode(std::string(2999, 'a')), wanted);
        QCOMPARE(tokenizer.encode(std::string(3001, 'a')), TokenIds{0});
    }

    static void jsonMayHavePythonsNumbers()
    {
        const auto settings =
            parseJson(R"({"limit": [0.0, Infinity, -Infinity], "loss": NaN, "NaN": "a NaN", "n": -3})");
        QCOMPARE(settings.dump(), R"({"NaN":"a NaN","limit":[0.0,"Infinity","-Infinity"],"loss":"NaN","n":-3})");
        VERIFY_REFUSED(memberOr(settings, "loss", 0.0), "loss", "NaN");
    }

    static void aSlipInJsonIsNamed()
    {
        VERIFY_REFUSED(parseJson("{\n\"a\": 1,\n}"), "line 3", "comma");
        VERIFY_REFUSED(parseJson("{\n// one\n\"a\": 1}"), "line 2", "comment");
        VERIFY_REFUSED(parseJson("{'a': 1}"), "line 1", "quotes");
        VERIFY_REFUSED(parseJson("```json\n{}\n```"), "Markdown");
        VERIFY_REFUSED(parseJson("{\"a\": "), "cut off");
    }

    static void aTokenizersFilesMayBeSavedInAnyWay()
    {
        const Scratch folder;
        for (const auto& form : formsOf("[UNK]\n[CLS] \n[SEP]\nthe\t\nß\n##s\n"))
            QCOMPARE(openTokenizer(folder.write("vocab.txt", form))->get().encode("the ßs"), (TokenIds{1, 3, 4, 5, 2}));
        const auto file = folder.write("bytes/vocab.json", R"({"t": 0, "h": 1, "Ġ": 2, "th": 3, "Ġth": 4, "Ċ": 5})");
        for (const auto& form : formsOf("#version: 0.2\nt h \n \nĠ th\n")) {
            folder.write("bytes/merges.txt", form);
            QCOMPARE(openTokenizer(file)->get().encode("th th"), (TokenIds{3, 4}));
        }
        for (const auto& form : formsOf("{% for m in\u00A0messages %}\n{{ m.content }}\n{% endfor %}\n")) {
            folder.write("bytes/chat_template.jinja", form);
            QCOMPARE(openTokenizer(file)->get().encodeChat("th"), (TokenIds{3, 5}));
        }
        for (const auto& [contents, cause] : {std::pair<std::string, const char*>("", "empty"),
                 {"version https://git-lfs.github.com/spec/v1\n", "LFS"}, {std::string("t\0 \0h\0", 6), "UTF-8"}}) {
            folder.write("bytes/merges.txt", contents);
            VERIFY_REFUSED(openTokenizer(file)->get(), "merges.txt", cause);
        }
    }
};

QTEST_GUILESS_MAIN(TokenizerTest)
#include "TokenizerTest.moc"
