#include "core/formats/Labels.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <fmt/ranges.h>

using namespace tensorscope;
using namespace tensorscope::test;
using namespace std::string_literals;

class LabelsTest : public QObject {
    Q_OBJECT

    /// The names in a file, joined by "|".
    static std::string namesIn(const std::string& contents)
    {
        return fmt::format("{}", fmt::join(readLabels(Scratch().write("names.txt", contents)), "|"));
    }

private Q_SLOTS:
    void readsTheSameNamesHoweverTheyAreSaved_data()
    {
        QTest::addColumn<QByteArray>("contents");
        const auto row = [](const char* name, const std::string& contents) {
            QTest::newRow(name) << QByteArray::fromStdString(contents);
        };
        row("lines", "cat\nshark, white\ncafé\n");
        row("Windows", "\xEF\xBB\xBF cat\r\nshark, white \r\n\r\ncafé");
        row("Latin-1", "cat\rshark, white\rcaf\xE9");
        const std::u16string wide = u"\uFEFFcat\nshark, white\ncafé";
        row("UTF-16", {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()});
        row("WordNet", "n02123045 cat\nn01484850 shark, white\nn07920052 café\n");
        row("spaces", "0 cat\n1  shark, white\n2 café\n");
        row("colons", "0: cat\n1: shark, white\n2: café\n");
        row("tabs", "2\tcafé\n0\tcat\n1\tshark, white\n");
        row("CSV without quotes", "0,cat\n1,shark, white\n2,café\n");
        row("CSV", "id,name\n0,cat\n1,\"shark, white\"\n2,café\n");
        row("CSV with a title", "Classes;\n;\nNr;Bezeichnung\n0;cat;\n1;shark, white;\n2;café;\n");
        row("CSV with the index last", "name,id\ncat,0\n\"shark, white\",1\ncafé,2\n");
        row("CSV of floats", "label,class\n0.0,cat\n1.0,\"shark, white\"\n2.0,café\n");
        row("CSV with more columns",
            "index,mid,display_name,note\n0,/m/1,cat,a\n1,/m/2,\"shark, white\",b\n2,/m/3,café,c");
        row("CSV without an index", "wnid,Name\nn1,cat\nn2,\"shark, white\"\nn3,café\n");
        row("JSON list", R"(["cat", "shark, white", "caf\u00e9"])");
        row("JSON with a comment", "// Classes\n{\"2\": \"café\", \"0\": \"cat\", \"1\": \"shark, white\"}");
        row("JSON from name to index", R"({"cat": 0, "shark, white": 1, "café": 2})");
        row("Keras", R"({"0": ["n1", "cat"], "1": ["n2", "shark, white"], "2": ["n3", "café"]})");
        row("Hugging Face", R"({"layers": 12, "id2label": {"0": "cat", "1": "shark, white", "2": "café"}})");
        row("Python", "{0: 'cat',\n 1: \"shark, white\",\n 2: 'café'}");
        row("Markdown", "```python\n['cat', 'shark, white', 'café']\n```\n");
    }

    void readsTheSameNamesHoweverTheyAreSaved()
    {
        QFETCH(QByteArray, contents);
        QCOMPARE(namesIn(contents.toStdString()).c_str(), "cat|shark, white|café");
    }

    static void readsACsvOfOneColumnOrOneRow()
    {
        const Scratch folder;
        for (const auto* contents : {"Label\r\ncat\r\ndog\r\n", "cat,dog\n", "cat;dog", "cat\ndog\n"})
            QCOMPARE(readLabels(folder.write("names.CSV", contents)), (Labels{"cat", "dog"}));
        QCOMPARE(readLabels(folder.write("names.csv", "0,label\n1,dog\n")), (Labels{"label", "dog"}));
        QCOMPARE(namesIn("label\ndog\n"), "label|dog");
    }

    static void readsWhatExcelSavesOnWindows()
    { // The Encoding Standard reads the five bytes that Windows-1252 leaves out as the controls of those numbers.
        QCOMPARE(namesIn("Men\x92s\r\n5 \x80\r\n\x81"), "Men’s|5 €|\u0081");
    }

    void keepsNamesThatOnlyLookLikeSomethingElse()
    {
        QCOMPARE(namesIn("1\n2\n3\n").c_str(), "1|2|3");
        QCOMPARE(namesIn("20 km/h\n30 km/h\n50 km/h\n").c_str(), "20 km/h|30 km/h|50 km/h");
        QCOMPARE(namesIn("1 cent\n1 euro\n2 euros\n").c_str(), "1 cent|1 euro|2 euros");
        QCOMPARE(namesIn("[PAD]\nthe\n[SEP]\n").c_str(), "[PAD]|the|[SEP]");
        QCOMPARE(
            namesIn("tench, Tinca\njack-o'-lantern, 5\" tall\n").c_str(), "tench, Tinca|jack-o'-lantern, 5\" tall");
    }

    void aClassWithoutANameKeepsItsPlace() { QCOMPARE(namesIn("1,cat\n2,\n4,dog\n").c_str(), "|cat|||dog"); }

    void refusesToGuess()
    {
        VERIFY_REFUSED(namesIn("0,cat\n1,dog\nbird\n3,fish\n"), "names.txt", "“bird”", "no class number");
        VERIFY_REFUSED(namesIn("0,cat\n1,dog\n1,bird\n"), "names.txt", "“1,bird”", "second time");
        VERIFY_REFUSED(namesIn("a,b,c\n0,cat,Katze\n1,dog,Hund\n"), "names.txt", "which column");
        VERIFY_REFUSED(namesIn("{\"0\": \"cat\",\n\"1\": \"d"), "names.txt", "cut short");
        VERIFY_REFUSED(namesIn("\x89PNG\0\0"s), "names.txt", "not text");
        VERIFY_REFUSED(namesIn(" \n"), "names.txt", "no class names");
    }

    void findsNamesInMetadata()
    {
        QCOMPARE(labelsOf({.metadata = {{"names", "{0: 'cat', 1: 'dog'}"}}}), (Labels{"cat", "dog"}));
        QCOMPARE(labelsOf({.metadata = {{"classes", "cat,dog"}}}), (Labels{"cat", "dog"}));
        QCOMPARE(labelsOf({.metadata = {{"labels", "[\"cut"}}}), Labels());
        QCOMPARE(labelsOf({.metadata = {{"author", "cat"}}}), Labels());
    }

    void aVocabularyHasNumbersAndPunctuationForNames()
    {
        QCOMPARE(namesIn(R"({"!": 0, "200000": 1, "0": 2, "names": 3})"), "!|200000|0|names");
        QCOMPARE(namesIn(R"({"0": 0, "1": 1, "10": 2, "2": 3})"), "0|1|10|2");
        QCOMPARE(namesIn(R"({"0": 20, "1": 30})"), "20|30");
        QCOMPARE(namesIn("{'cat': 0, '7': 1}"), "cat|7");
        QCOMPARE(namesIn("[PAD]\n!\n\"\n,\n;\n7\nthe\n"), "[PAD]|!|\"|,|;|7|the");
    }

    void newNamesStandWhereTheOldOnesDid()
    {
        Model model{.metadata = {{"names", "{0: 'cat', 1: 'dog'}"}}};
        setLabels(model, {"hen", ""});
        QCOMPARE(labelsOf(model), (Labels{"hen", ""}));
        QCOMPARE(model.metadata.size(), 1U);
        QVERIFY(model.metadata["names"].starts_with('{'));
    }
};

QTEST_APPLESS_MAIN(LabelsTest)
#include "LabelsTest.moc"
