#include "app/media/Detections.h"
#include "core/formats/Format.h"

#include "core/graph/GraphBuilder.h"
#include "tests/support/Checks.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr QSize pictureSize(200, 100);

/// Zeros, but for some values by their positions.
Data sparse(const Shape& shape, const std::map<std::int64_t, float>& values, float rest = 0)
{
    std::vector all(elementCount(shape), rest);
    for (const auto& [position, value] : values)
        all[position] = value;
    return floats(all, shape);
}

/// What the first of a model's outputs shows; nothing if it cannot be laid over a picture.
std::optional<Detections> found(
    const Format& format, const std::vector<Data>& outputs, DetectionOptions options = {}, QSize size = pictureSize)
{
    GraphBuilder builder;
    RunRecord record;
    std::map<ValueId, Data> arrays;
    for (const auto& data : outputs) {
        const auto id = builder.valueNamed(fmt::format("y{}", arrays.size()));
        builder.addOutput(id);
        record.values.push_back({TensorType{data.dtype(), data.shape()}});
        arrays[id] = data;
    }
    const Model model{.format = &format, .graph = std::move(builder).finish()};
    const auto decodings = decodingsOf(model.graph, {}, record, size);
    if (decodings.empty() || decodings[0].value != 0)
        return std::nullopt;
    return detectionsOf(model, decodings[0], arrays, size, options);
}

} // namespace

class DetectionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDetectorsListsGiveScoredBoxes()
    {
        const std::vector outputs{floats({0, 0.25, 0.5, 1, 0.5, 0, 1, 0.25, 0, 0, 1, 1}, {1, 3, 4}),
            floats({900, 4, 77}, {1, 3}), floats({1.988F, 7.012F, 1}, {1, 3}), floats({0.625, 0.75, 0.25}, {1, 3})};
        const auto boxes = found(tfjsFormat(), outputs)->boxes;
        QCOMPARE(boxes.size(), 2);
        QCOMPARE(boxes[0].place, QRectF(0, 0.5, 0.25, 0.5));
        QCOMPARE(boxes[0].score, 0.75);
        QCOMPARE(boxes[0].classIndex, 7);
        QCOMPARE(found(tfjsFormat(), outputs, {.threshold = 0.1})->summary(), "3 boxes");
        QCOMPARE(found(tfjsFormat(), outputs, {.swapsAxes = true})->boxes[0].place, QRectF(0.5, 0, 0.5, 0.25));
    }

    /// Over 64×32 pixels, grids of strides 8, 16 and 32 have 42 cells.
    void aYolosCentresAndSizesAreBoxes()
    {
        const auto columns =
            sparse({1, 6, 42}, {{7, 48}, {42 + 7, 8}, {84 + 7, 16}, {126 + 7, 8}, {168 + 7, 0.25}, {210 + 7, 0.75}});
        const auto rows = sparse({1, 126, 7}, {{7, 48}, {8, 8}, {9, 16}, {10, 8}, {11, 0.75}, {12, 0.5}, {13, 1}});
        for (const auto& output : {columns, rows}) {
            const auto boxes = found(onnxFormat(), {output}, {}, {64, 32})->boxes;
            QCOMPARE(boxes.size(), 1);
            QCOMPARE(boxes[0].place, QRectF(0.625, 0.125, 0.25, 0.25));
            QCOMPARE(boxes[0].score, 0.75);
            QCOMPARE(boxes[0].classIndex, 1);
        }
        QVERIFY(found(onnxFormat(), {sparse({1, 6, 42}, {}, 7)}, {}, {64, 32})->boxes.empty());
    }

    void ofOverlappingBoxesOfOneClassTheBestIsKept()
    {
        const auto boxes = found(tfjsFormat(),
            {floats({0, 0, 0.5, 0.5, 0, 0, 0.5, 0.6F, 0, 0, 0.6F, 0.5}, {1, 3, 1, 4}),
                floats({0.75, 0, 0.875, 0, 0, 0.625}, {1, 3, 2})})
                               ->boxes;
        QCOMPARE(boxes.size(), 2);
        QCOMPARE(std::pair(boxes[0].score, boxes[1].score), std::pair(0.875, 0.625));
        QCOMPARE(boxes[1].classIndex, 1);
    }

    void rowsInPixelsCarryTheirOwnScoresAndClasses()
    {
        const auto boxes =
            found(onnxFormat(), {floats({50, 25, 100, 100, 0.75, 3, 0, 0, 0, 0, 0, 0}, {1, 2, 6})})->boxes;
        QCOMPARE(boxes.size(), 1);
        QCOMPARE(boxes[0].place, QRectF(0.25, 0.25, 0.25, 0.75));
        QCOMPARE(boxes[0].classIndex, 3);
    }

    void anchoredBoxesCountFromTheirCell()
    {
        // After the 512 anchors of the fine grid come six for each cell of 8×8: this is row 1, column 2.
        constexpr auto row = 512 + 6 * 10;
        const auto faces = *found(tfjsFormat(),
            {sparse({1, 896, 16}, {{16 * row, 8}, {16 * row + 2, 32}, {16 * row + 3, 16}, {16 * row + 5, -8}}),
                sparse({1, 896, 1}, {{row, 4}}, -9)},
            {}, {128, 128});
        QCOMPARE(faces.boxes.size(), 1);
        QCOMPARE(faces.boxes[0].place, QRectF(32.0 / 128, 16.0 / 128, 32.0 / 128, 16.0 / 128));
        QCOMPARE(faces.points.size(), 6);
        QCOMPARE(faces.points.at(0), QPointF(40.0 / 128, 16.0 / 128));
    }

    void keyPointsComeAsTablesRowsOrPeaks()
    {
        const auto pose = *found(tfjsFormat(), {sparse({1, 1, 17, 3}, {{15, 0.25}, {16, 0.75}, {17, 1}})});
        QCOMPARE(pose.points, (std::map<int, QPointF>{{5, {0.75, 0.25}}}));
        QVERIFY(std::ranges::count(pose.bones, std::pair(5, 6)) == 1);

        const auto hand = *found(tfjsFormat(), {sparse({1, 63}, {{3, 50}, {4, 75}}, 10), floats({1}, {1, 1})});
        QCOMPARE(hand.summary(), "21 key points");
        QCOMPARE(hand.points.at(1), QPointF(0.25, 0.75));

        // PoseNet's: the cell in row 2 and column 3 of a grid 16 pixels apart, for point 4.
        constexpr auto cell = 2 * 9 + 3;
        const auto peaks = *found(tfjsFormat(),
            {sparse({1, 9, 9, 17}, {{17 * cell + 4, 3}}, -5),
                sparse({1, 9, 9, 34}, {{34 * cell + 4, 1}, {34 * cell + 21, -2}})},
            {}, {129, 129});
        QCOMPARE(peaks.points, (std::map<int, QPointF>{{4, {46.0 / 129, 33.0 / 129}}}));
    }

    void masksComeAsChancesOrAsTheBestClass()
    {
        const auto person =
            *found(tfjsFormat(), {sparse({1, 10, 20, 1}, {{21, 3}, {22, 0.25}}, -4)}, {.threshold = 0.7});
        QCOMPARE(person.mask, sparse({10, 20}, {{21, 1}}).converted(DType::Int32));
        const auto parts = *found(onnxFormat(), {sparse({1, 3, 10, 20}, {{200 + 5, 1}, {400 + 6, 1}})});
        QCOMPARE(parts.mask, sparse({10, 20}, {{5, 1}, {6, 2}}).converted(DType::Int32));
        QCOMPARE(parts.summary(), "1% of the picture");
    }

    void otherOutputsShowNothing()
    {
        for (const auto& shape :
            std::vector<Shape>{{1, 1000}, {1, 63}, {1, 4}, {1, 512, 7, 7}, {}, {0, 4}, {1, 20, 20, 1}})
            QVERIFY2(!found(tfjsFormat(), {sparse(shape, {})}), shapeText(shape).c_str());
        const auto broken = found(tfjsFormat(), {sparse({1, 2, 4}, {}, NAN), sparse({1, 2}, {}, NAN)});
        QCOMPARE(broken->summary(), "Nothing is sure enough");
    }
};

QTEST_APPLESS_MAIN(DetectionsTest)
#include "DetectionsTest.moc"
