#include "core/inspect/TensorView.h"
#include "core/tensor/Operations.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/CountingBackend.h"

#include <numeric>
#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

Data noise(Shape shape)
{
    Data data(DType::Float32, std::move(shape));
    std::mt19937 random(1);
    std::ranges::generate(data.writableValues<float>(), [&] { return static_cast<float>(random() % 2001) - 1000.25F; });
    return data;
}

/// What a block should show, by plain loops; nothing if it lies past the end of a wrapped line.
std::optional<float> wantedOf(const Planes& all, const TileRange& range, const Shape& block)
{
    const auto values = all.data().values<float>();
    const auto from = [&](int axis) { return range.first[axis] + block[axis] * range.block[axis]; };
    const auto to = [&](int axis) {
        return std::min(from(axis) + range.block[axis], range.first[axis] + range.size[axis]);
    };
    std::optional<float> wanted;
    for (auto row = from(1); row < to(1); ++row) {
        for (auto column = from(2); column < to(2); ++column) {
            const auto at = all.position(from(0), row, column);
            // The noise stays within ±1001, and the outliers are far beyond.
            const bool counts =
                at >= 0 && ((row < from(1) + 2 && column < from(2) + 2) || !(std::abs(values[at]) < 1e5));
            if (counts && (!wanted || std::isnan(values[at]) || std::abs(values[at]) > std::abs(*wanted)))
                wanted = values[at];
        }
    }
    return wanted;
}

/// Empty if every block of a tile is right.
std::string faultIn(const TensorTile& tile, const Planes& all)
{
    const auto shown = tile.planes.data().values<float>();
    for (Shape block(3); block[0] < tile.planes.count(); ++block[0]) {
        for (block[1] = 0; block[1] < tile.planes.rows(); ++block[1]) {
            for (block[2] = 0; block[2] < tile.planes.columns(); ++block[2]) {
                const auto wanted = wantedOf(all, tile.range, block);
                const auto at = tile.planes.position(block[0], block[1], block[2]);
                if (wanted ? at < 0 || (std::isnan(*wanted) ? !std::isnan(shown[at]) : shown[at] != *wanted) : at >= 0)
                    return "the block at " + shapeText(block) + " is wrong";
            }
        }
    }
    return tile.values.shape() == tile.range.shape() ? "" : "its shape is wrong";
}

} // namespace

class TensorViewTest : public OnEveryBackend {
    Q_OBJECT

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void aLargeTensorStaysWhereItIs()
    {
        auto data = noise({4001, 1501});
        const auto values = data.writableValues<float>();
        values[7] = NAN;
        values[3'000'001] = -INFINITY;
        values[3 * 1501 + 1003] = -2e5;
        values.back() = 1e6;
        const auto device = std::make_shared<CountingBackend>(m_backend, m_cpu);
        const Planes all(data, guessAxes(data.shape()));

        const TensorView view(movedIfCheap(Tensor::from(data, *device), *m_cpu), all.axes());
        QVERIFY(device->downloaded() > 0 && device->downloaded() <= TensorView::largestOverview * sizeof(float));
        VERIFY_NO(faultIn(view.overview(), all));
        QCOMPARE((Shape{view.statistics().nans, view.statistics().infinities}), (Shape{1, 1}));
        QCOMPARE(view.statistics().maximum, 1e6);
        QCOMPARE(view.histogram().front(), 1);

        VERIFY_NO(faultIn(view.tile({{0, 0, 0}, {1, 4001, 1501}, {1, 32, 8}}), all));

        const auto before = device->downloaded();
        VERIFY_NO(faultIn(view.tile({{0, 3990, 1490}, {1, 11, 11}}), all));
        QCOMPARE(view.cellText(data.size() - 1), "[4000, 1500] = 1000000");
        QCOMPARE(device->downloaded() - before, (11 * 11 + 1) * sizeof(float));
    }

    void tilesFollowTheAxes()
    {
        const auto data = noise({3, 7, 5, 37});
        const auto tensor = Tensor::from(data, *m_backend);
        constexpr auto none = PlaneAxes::none;
        for (const PlaneAxes& axes :
            {PlaneAxes{1, 2, 3, {2, 0, 0, 0}}, {0, 3, 1, {0, 0, 4, 0}}, {2, none, 3, {1, 6, 0, 0}}}) {
            const Planes all(data, axes);
            const TensorView view(tensor, axes);
            QVERIFY(view.overview().range.isExact());
            VERIFY_NO(faultIn(view.overview(), all));
            for (const Shape& block : {Shape{1, 1, 1}, {1, 1, 2}, {1, 2, 4}, {1, 64, 64}})
                VERIFY_NO(faultIn(view.tile({{1, 2, 2}, {2, all.rows() - 2, all.columns() - 2}, block}), all));
        }
    }

    void planesAreSummarisedAndOrderedByTheirFiniteValues()
    {
        const auto data = floats({1, -9, 2, NAN, NAN, NAN, 5, INFINITY, 5, 0, 7, 0}, {4, 1, 3});
        const TensorView view(Tensor::from(data, *m_backend), {0, 1, 2, {0, 0, 0}});
        QCOMPARE(view.statisticsOf(0).minimum, -9);
        QCOMPARE(view.statisticsOf(2).maximum, 5);
        QCOMPARE(view.ordered(PlaneOrder::Strongest), (Shape{1, 2, 0, 3}));
        QCOMPARE(view.ordered(PlaneOrder::Weakest), (Shape{1, 3, 0, 2}));
        QCOMPARE(view.ordered(PlaneOrder::Peak), (Shape{1, 3, 2, 0}));
        QCOMPARE(view.arranged({PlaneAxes::none, 1, 2, {3, 0, 0}}).statisticsOf(0).maximum, 7);
    }

    void cellsKeepTheirType()
    {
        const auto large = Data::of<std::int64_t>({9007199254740993, -1});
        const TensorView view(Tensor::from(large, *m_backend), guessAxes({2}));
        QCOMPARE(view.cellText(0), "[0] = 9007199254740993");
        QVERIFY(view.overview().values == large.reshaped({1, 1, 2}));
        QCOMPARE(TensorView(full({}, 1, DType::Bool, *m_backend), {}).cellText(0), "[] = true");
        VERIFY_NO(
            unlessRefused([&] { TensorView(full({0}, 0, DType::Bool, *m_backend), guessAxes({0})); }, {"no elements"}));
    }

    void aSmallTensorMovesWithoutAKernel()
    {
        const auto turned = transpose(Tensor::from(floats({1, 2, 3, 4, 5, 6}, {2, 3}), *m_backend));
        const auto scratch = makeCpuBackend(1);
        const auto before = m_backend->work().kernels;
        const TensorView view(movedIfCheap(turned, *scratch), guessAxes(turned.shape()));
        VERIFY_NO(difference(view.overview().values, floats({1, 4, 2, 5, 3, 6}, {1, 3, 2})));
        QCOMPARE(m_backend->work().kernels, before);
    }
};

QTEST_GUILESS_MAIN(TensorViewTest)
#include "TensorViewTest.moc"
