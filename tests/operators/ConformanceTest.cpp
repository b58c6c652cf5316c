#include "core/cpu/CpuBackend.h"
#include "core/debug/Run.h"
#include "core/diagnose/RecordedCase.h"
#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <QProcess>

using namespace tensorscope;
using namespace tensorscope::test;

namespace fs = std::filesystem;

/// ONNX's own backend tests, from the folder that TENSORSCOPE_CORPUS names.
class ConformanceTest : public QObject {
    Q_OBJECT

    /// Nothing if the case needs what Tensorscope says that it lacks; else what is wrong, if anything.
    std::optional<std::string> faultIn(const fs::path& folder) const
    {
        const auto model = std::make_shared<const Model>(readOnnx(folder / "model.onnx"));
        const auto stored = [&](const char* kind, std::size_t index) {
            return readOnnxTensor(folder / fmt::format("test_data_set_0/{}_{}.pb", kind, index));
        };
        Feeds feeds;
        for (const auto id : model->graph.inputs) {
            const auto data = stored("input", feeds.size());
            feeds[id] = Tensor::from(data, *m_cpu);
        }
        Run run(std::make_shared<Program>(model, m_registry, m_cpu), feeds);
        run.advance();
        if (const auto& failures = run.record().failures; !failures.empty())
            return failures[0].kind == Failure::Kind::Unsupported ? std::nullopt : std::optional(failures[0].message);
        std::string faults;
        std::size_t index = 0;
        for (const auto& output : run.outputs()) {
            // ONNX's tolerance, or two roundings where the type is coarser than that.
            const auto dtype = output.dtype();
            const auto relative = dtype == DType::BFloat16 ? 0x1p-6 : dtype == DType::Float16 ? 0x1p-9 : 1e-3;
            faults += difference(output, stored("output", index++), relative, 1e-5);
        }
        return faults;
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);
    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void everyCaseIsRightOrContestedInTheManual()
    {
        const auto fallback = QString::fromStdString(sourceFile("../shared/corpus"));
        const auto corpus = qEnvironmentVariable("TENSORSCOPE_CORPUS", fallback) + "/onnx-conformance/";
        std::ifstream list((corpus + "numeric.txt").toStdString());
        if (!list)
            QSKIP("ONNX's test cases are not there; set TENSORSCOPE_CORPUS.");
        const Scratch cases;
        QCOMPARE(
            QProcess::execute("tar", {"-xf", corpus + "cases.tar.xz", "-C", QString::fromStdString(cases / "")}), 0);

        // The manual names each case whose recorded answer contradicts the specification, and says how.
        const auto page = std::string(asText(readFile(sourceFile("docs/operators.md"))));
        int right = 0;
        std::string faults;
        for (std::string name; list >> name;) {
            const bool isContested = page.find('`' + fs::path(name).filename().string() + '`') != std::string::npos;
            const auto fault = faultIn(cases / name).value_or("it is refused");
            right += fault.empty() ? 1 : 0;
            if (fault.empty() == isContested)
                faults += fmt::format("\n{}: {}", name, isContested ? "it passes, but the manual contests it" : fault);
        }
        VERIFY_NO(faults);
        QCOMPARE(right, 1542);

        // The others have low-bit types, sequences or optionals, or are refused, or draw random numbers.
        const auto numeric = std::string(asText(readFile((corpus + "numeric.txt").toStdString())));
        for (const auto& folder : findRecordedCases(cases / "")) {
            const auto name = folder.filename().string();
            if (numeric.find('/' + name + '\n') != std::string::npos)
                continue;
            const auto [result, cause] = checkRecordedCase(folder, m_registry, m_cpu, {});
            right += result == CaseVerdict::Result::Passed ? 1 : 0;
            const bool draws = name.starts_with("test_bernoulli") || name.starts_with("test_training_dropout");
            if (result == CaseVerdict::Result::Failed && !draws)
                faults += fmt::format("\n{}: {}", name, cause);
        }
        VERIFY_NO(faults);
        QCOMPARE(right, 1738);
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "ConformanceTest.moc"
