#include "core/formats/Files.h"
#include "tests/fuzz/Seeds.h"
#include "tests/fuzz/Targets.h"
#include "tests/support/Checks.h"

#include <QTest>

#include <sys/resource.h>

using namespace tensorscope;

class FuzzFindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// With TENSORSCOPE_SEEDS, it also writes them to that folder, for tools/checks/fuzz.
    static void everySeedIsAccepted()
    {
        const std::filesystem::path folder = qgetenv("TENSORSCOPE_SEEDS").toStdString();
        const auto all = fuzz::seeds();
        for (const auto& [name, target] : fuzz::targets()) {
            for (int number = 0; const auto& seed : all.at(name)) {
                try {
                    target(seed);
                } catch (const Error& error) {
                    QFAIL(fmt::format("{} {}: {}", name, number, error.what()).c_str());
                }
                if (!folder.empty()) {
                    create_directories(folder / name);
                    writeFile(folder / name / fmt::format("seed-{}", number), seed);
                }
                ++number;
            }
        }
    }

    /// Each once crashed, hung, took gigabytes or tripped a sanitizer.
    static void everyFindingRunsOrIsRefused()
    {
        const auto peakMebibytes = [] {
            rusage usage{};
            getrusage(RUSAGE_SELF, &usage);
            return usage.ru_maxrss >> 10;
        };
        const auto before = peakMebibytes();
        int count = 0;
        for (const auto& file : std::filesystem::recursive_directory_iterator(test::sourceFile("tests/data/fuzz"))) {
            if (!file.is_regular_file())
                continue;
            ++count;
            try {
                fuzz::targets().at(file.path().parent_path().filename())(asText(readFile(file)));
            } catch (const Error& error) {
                QVERIFY2(!std::string_view(error.what()).empty(), file.path().c_str());
            }
            QVERIFY2(peakMebibytes() - before < 700, file.path().c_str());
        }
        QVERIFY(count > 0);
    }
};

QTEST_GUILESS_MAIN(FuzzFindingsTest)
#include "FindingsTest.moc"
