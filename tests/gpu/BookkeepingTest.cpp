#include "gpu/device/CacheFile.h"
#include "gpu/device/Effort.h"
#include "gpu/device/Hazards.h"
#include "gpu/device/RangeAllocator.h"
#include "gpu/device/Timeline.h"
#include "gpu/kernels/Kernels.h"

#include <QTemporaryDir>
#include <QTest>

#include <fstream>
#include <random>

using namespace tensorscope;
using namespace tensorscope::gpu;

/// The parts of the Vulkan backend that need no device.
class BookkeepingTest : public QObject {
    Q_OBJECT

private slots:
    void gridsKeepWithinABatchAndFoldExactly()
    {
        std::mt19937 random(1);
        const auto upTo = [&](int bits) -> std::int64_t { return 1 + random() % (1U << (random() % bits)); };
        for (int turn = 0; turn < 5000; ++turn) {
            const Capabilities device{.loopTurns = 1000, .batchWork = static_cast<double>(upTo(32))};
            const Effort effort{static_cast<double>(upTo(16))};
            const auto groups = upTo(28);
            const auto size = groupsPerGrid(effort, groups, device);
            QVERIFY(size >= 1 && size <= groups);
            QVERIFY(size == 1 || shareOfBatch(effort, size, device) <= 1);
            QVERIFY(size == groups || size <= widestGrid || size % widestGrid == 0);
            QVERIFY(size == groups || shareOfBatch(effort, size, device) > 0.25);
        }
        QCOMPARE(shareOfBatch({.work = 1, .turns = 500}, 1, {.loopTurns = 1000, .batchWork = 1e9}), 0.5);
    }

    void allocatorTakesTheSmallestGapThatFits()
    {
        RangeAllocator ranges(100);
        for (const std::uint64_t size : {30, 10, 20, 10, 30})
            QVERIFY(ranges.allocate(size));
        QVERIFY(!ranges.allocate(1));
        ranges.release(0, 30);
        ranges.release(40, 20);
        QVERIFY(!ranges.allocate(31));
        QCOMPARE(ranges.allocate(15), 40U);
        QCOMPARE(ranges.allocate(6), 0U);
    }

    void allocatorNeverOverlapsAndLosesNothing()
    {
        constexpr std::uint64_t capacity = 1000;
        RangeAllocator ranges(capacity);
        std::string map(capacity, '.');
        std::vector<std::pair<std::uint64_t, std::uint64_t>> held;
        std::mt19937 random(1);
        for (int turn = 0; turn < 5000; ++turn) {
            if (!held.empty() && random() % 5 < 2) {
                std::swap(held[random() % held.size()], held.back());
                const auto [start, size] = held.back();
                held.pop_back();
                ranges.release(start, size);
                map.replace(start, size, size, '.');
                continue;
            }
            const std::string gap(1 + random() % 60, '.');
            const auto start = ranges.allocate(gap.size());
            QCOMPARE(start.has_value(), map.find(gap) != std::string::npos);
            if (start) {
                QCOMPARE(map.substr(*start, gap.size()), gap);
                map.replace(*start, gap.size(), gap.size(), '#');
                held.emplace_back(*start, gap.size());
            }
        }
        QVERIFY(!ranges.isUnused());
        for (const auto& [start, size] : held)
            ranges.release(start, size);
        QVERIFY(ranges.isUnused());
        QCOMPARE(ranges.allocate(capacity), 0U);
    }

    // The validation layers cannot see what a shader reaches through an address, so these rules rest on this test.
    void barrierComesOnlyWhereAWriteOverlaps()
    {
        const auto afterFirst = [](Range read, Range write, bool sharesResult = false) {
            Hazards hazards;
            hazards.needsBarrier(std::array{Range{0, 10}}, {10, 20});
            return hazards.needsBarrier(std::array{Range{90, 99}, read}, write, sharesResult);
        };
        QVERIFY(!afterFirst({0, 10}, {20, 30}));
        QVERIFY(!afterFirst({20, 30}, {30, 40}));
        QVERIFY(afterFirst({19, 25}, {30, 40})); // read after write
        QVERIFY(afterFirst({50, 60}, {9, 10})); // write after read
        QVERIFY(afterFirst({50, 60}, {19, 30})); // write after write
        QVERIFY(!afterFirst({50, 60}, {10, 20}, true));
        QVERIFY(afterFirst({10, 11}, {10, 20}, true));
    }

    void barrierCoversWhatCameBeforeIt()
    {
        Hazards hazards;
        QVERIFY(!hazards.needsBarrier({}, {0, 10}));
        QVERIFY(!hazards.needsBarrier({}, {10, 20}));
        QVERIFY(hazards.needsBarrier(std::array{Range{0, 10}}, {20, 30}));
        QVERIFY(!hazards.needsBarrier(std::array{Range{10, 20}}, {30, 40}));
        QVERIFY(hazards.needsBarrier(std::array{Range{20, 30}}, {40, 50}));
    }

    void openIntervalStaysUntilItEnds()
    {
        Timeline timeline;
        timeline.begin(4, true);
        timeline.add(*timeline.timedInterval(), 1);
        timeline.begin(5, true);
        timeline.add(*timeline.timedInterval(), 2);
        QCOMPARE(timeline.take().size(), 1U);
        timeline.add(*timeline.timedInterval(), 3);
        timeline.end();
        QCOMPARE(timeline.tag(), -1);
        const auto rest = timeline.take();
        QCOMPARE(rest.size(), 1U);
        QCOMPARE(rest[0].tag, 5);
        QCOMPARE(rest[0].milliseconds, 5.0);
    }

    void intervalBelongsToItsThread()
    {
        Timeline timeline;
        timeline.begin(4, true);
        bool seen = true;
        std::thread([&] { seen = timeline.tag() != -1 || timeline.timedInterval(); }).join();
        QVERIFY(!seen);
        QCOMPARE(timeline.tag(), 4);
    }

    void onlyAxesThatContinueEachOtherCollapse()
    {
        QCOMPARE(collapse({2, 1, 3, 4}, {12, 7, 4, 1}), (Geometry{{24, 1, 0, 0}}));
        QCOMPARE(collapse({2, 3, 4}, {12, 4, 1}, {1, 0, 0}), (Geometry{{2, 12, 1, 0}, {12, 1, 0, 0}}));
        QCOMPARE(collapse({2, 3}, {3, -1}), (Geometry{{2, 3, 0, 0}, {3, -1, 0, 0}}));
        QCOMPARE(collapse({}, {}), (Geometry{{1, 0, 0, 0}}));
    }

    void damagedCacheFileIsIgnored()
    {
        const QTemporaryDir folder;
        const auto path = std::filesystem::path(folder.path().toStdString()) / "new" / "cache";
        const std::string contents("pipe\0lines", 10);
        QCOMPARE(readCacheFile(path), "");
        writeCacheFile(path, contents);
        QCOMPARE(readCacheFile(path), contents);
        for (std::uintmax_t at = 0, size = std::filesystem::file_size(path); at < size; ++at) {
            writeCacheFile(path, contents);
            std::fstream(path).seekp(static_cast<std::streamoff>(at)).put('~');
            QCOMPARE(readCacheFile(path), "");
            writeCacheFile(path, contents);
            std::filesystem::resize_file(path, at);
            QCOMPARE(readCacheFile(path), "");
        }
        QCOMPARE(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
    }
};

QTEST_APPLESS_MAIN(BookkeepingTest)
#include "BookkeepingTest.moc"
