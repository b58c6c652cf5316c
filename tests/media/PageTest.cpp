#include "app/page/Page.h"

#include "core/cpu/CpuBackend.h"
#include "tests/support/Sketch.h"

#include <QTest>

using namespace tensorscope;
using namespace tensorscope::test;

class PageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    static void aFailureOfNoLayerIsToldAtTheEnd()
    {
        const Analyser analyser{standardOperators(), makeCpuBackend(1)};
        const auto model = Sketch().input("x", {{2}}).layer("a", "Neg", {"x"}).layer("y", "Abs", {"a"}).model({"y"});
        Session session({.analyser = analyser});
        session.setUp({std::make_shared<const Analysis>(analyser(model)),
            std::make_shared<const PreparedInputs>(prepareInputs(*model, {}, Platform::bare())), analyser.host});
        session.passOptions().hooks.push_back({.onResult = [&](ValueId id, Tensor&) {
            if (id == model->graph.outputs.front())
                throw DeferredError("the device was lost", -1);
        }});
        const auto page = pageOf(&session, {"failing", {.analyser = analyser, .goesBackward = false}});
        QCOMPARE(QByteArray::fromStdString(page).count(R"("note":"the device was lost")"), 1);
    }
};

QTEST_MAIN(PageTest)
#include "PageTest.moc"
