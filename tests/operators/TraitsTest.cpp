#include "core/operators/Registry.h"
#include "tests/operators/RecordedCases.h"

#include <QDirIterator>
#include <QRegularExpression>

#include <algorithm>
#include <numeric>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

std::vector<double> sorted(const Data& data)
{
    auto values = data.toDoubles();
    std::ranges::sort(values);
    return values;
}

bool broadcastsTo(const Shape& from, const Shape& to)
{
    return from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(), [](auto own, auto full) {
        return own == 1 || own == full;
    });
}

bool staysInBounds(Activation activation, const Data& result)
{
    using enum Activation;
    const double least = activation == Tanh ? -1 : activation == LogSoftmax ? -HUGE_VAL : 0;
    const double most = activation == LogSoftmax ? 0 : 1;
    return activation == None || activation == Rectifier
        || std::ranges::none_of(result.toDoubles(), [&](double value) { return value < least || value > most; });
}

/// Whether what the operator's own library answered is what a layer of these traits could give.
bool bearsOut(const Traits& traits, const Data& x, const Data& y)
{
    if (traits.quantised.empty() && !staysInBounds(traits.activation, y))
        return false;
    switch (traits.kind) {
    case OpKind::Identity:
    case OpKind::Detach:
        return x.shape() == y.shape() && x.toDoubles() == y.toDoubles();
    case OpKind::Reshape:
        return x.toDoubles() == y.toDoubles();
    case OpKind::Transposition:
        return sorted(x) == sorted(y)
            && (traits.permutation.empty() || std::ranges::equal(traits.permutation, y.shape(), {}, [&](auto axis) {
                   return x.shape().at(axis);
               }));
    case OpKind::Cast:
    case OpKind::Softmax:
    case OpKind::Quantisation:
    case OpKind::Dequantisation:
        return x.shape() == y.shape();
    case OpKind::Elementwise:
        return broadcastsTo(x.shape(), y.shape());
    case OpKind::Pooling:
        return x.shape().at(traits.channelsLast ? x.shape().size() - 1 : 1)
            == y.shape().at(traits.channelsLast ? y.shape().size() - 1 : 1);
    default:
        return true;
    }
}

/// Whether a line of C++ tests an operator's name, or lists several.
bool goesByNames(const QString& line, const QSet<QString>& names)
{
    static const QRegularExpression searches(
        R"((\.|->)op\.(find|contains|starts_with|ends_with|compare)\(|mentions\([^,]*\bop,)");
    static const QRegularExpression compares(R"((\.|->|::)op\b(?! = )|\bop [=!]=)");
    static const QRegularExpression literal(R"re("(\w+)")re");
    int count = 0;
    for (const auto& match : literal.globalMatch(line))
        count += names.contains(match.captured(1)) ? 1 : 0;
    return line.contains(searches) || count >= (line.contains(compares) ? 1 : 2);
}

} // namespace

class TraitsTest : public QObject {
    Q_OBJECT

    static QSet<QString> operatorNames()
    {
        QSet<QString> names;
        for (const auto* entry : standardOperators()->all()) {
            // Many of PyTorch's are everyday words, such as "min" and "mean".
            if (entry->vocabulary != "aten" || entry->name.find_first_of("_123") != std::string::npos)
                names.insert(QString::fromStdString(entry->name));
        }
        return names;
    }

private Q_SLOTS:
    static void recordedAnswersBearThemOut()
    {
        std::string faults;
        int checked = 0;
        for (const auto& each : readCases()) {
            const auto traits = traitsOf(modelOf(each)->graph.layer(0));
            if (each.inputs.empty() || !each.inputs[0] || each.outputs.empty())
                continue;
            checked += traits.kind != OpKind::Other ? 1 : 0;
            if (!bearsOut(traits, *each.inputs[0], each.outputs[0]))
                faults += fmt::format("\n{} ({})", each.layer.name, each.layer.op);
            const auto* primitive = std::get_if<std::string_view>(&traits.formula);
            if (primitive != nullptr && primitiveFormula(*primitive) == nullptr)
                faults += fmt::format("\n{} has the rule of {}, which is no primitive", each.layer.op, *primitive);
        }
        VERIFY_NO(faults);
        QVERIFY(checked > 300);
    }

    static void namesInCodeAreNoticed()
    {
        const auto names = operatorNames();
        for (const auto* line : {R"(if (layer.op == "Tanh"))", R"(return layer->op.ends_with("queeze");)",
                 R"(mentions(layer.op, {"conv"}))", R"(constexpr std::array flat{"Floor", "Ceil"};)",
                 R"(std::ranges::count(graph.layers, "QuantizeLinear", &Layer::op))"})
            QVERIFY2(goesByNames(line, names), line);
        QVERIFY(!goesByNames(R"(fail("{} ({}) is lost", layer.name, layer.op);)", names));
    }

    static void callersAskForTraitsAndNotForNames()
    {
        // Beside the operators and the formats: the primitives' own names, and the code that makes ONNX layers.
        const QRegularExpression exempt(
            "^(core/(operators|formats|autodiff)/|core/trace/(Opsets|TraceWriter|Words)|core/session/Migration|core/"
            "edit/Change\\.|app/script/Attributes)");
        const QDir root(TENSORSCOPE_SOURCE_DIR);
        const auto names = operatorNames();
        std::string faults;
        int files = 0;
        for (const auto* folder : {"app", "core", "gpu"}) {
            for (QDirIterator each(root.filePath(folder), {"*.cpp", "*.h"}, QDir::Files, QDirIterator::Subdirectories);
                each.hasNext(); ++files) {
                QFile file(each.next());
                const auto path = root.relativeFilePath(file.fileName());
                QVERIFY(file.open(QIODevice::ReadOnly));
                while (!path.contains(exempt) && !file.atEnd()) {
                    if (const auto line = QString::fromUtf8(file.readLine()).trimmed();
                        !line.startsWith("//") && goesByNames(line, names))
                        faults += ('\n' + path + ": " + line).toStdString();
                }
            }
        }
        VERIFY_NO(faults);
        QVERIFY(files > 300);
    }
};

QTEST_APPLESS_MAIN(TraitsTest)
#include "TraitsTest.moc"
