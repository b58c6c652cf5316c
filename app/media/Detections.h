#pragma once

#include "core/inspect/GraphAxes.h"
#include "core/inspect/Planes.h"

#include <QRectF>

/// A model's outputs as boxes, key points or a mask on its input picture. A file does not say what an output means, so
/// that is told from its shape and its values.
namespace tensorscope {

/// One way to read an output.
struct OutputDecoding {
    enum class Kind : std::uint8_t {
        Boxes, ///< rows of corners, perhaps with a score and a class
        AnchoredBoxes, ///< MediaPipe's: a centre, a size and key points, each from an anchor on a grid
        KeyPoints,
        HeatMaps, ///< a key point at the peak of each channel
        Mask,
        GridBoxes ///< a YOLO's: a centre, a size and a score for each class, for every cell of its grids
    };

    Kind kind = Kind::Boxes;
    ValueId value = noValue;
    /// The other outputs whose shapes would suit its scores, classes or offsets.
    std::vector<ValueId> companions;
    AxisList axes; ///< as far as they are known
};

struct DetectionOptions {
    /// The least score of a box, a key point or a pixel that is shown.
    double threshold = 0.5;
    /// Takes coordinates in the other order than is usual for the model's format.
    bool swapsAxes = false;
};

/// Places are fractions of the picture.
struct Detections {
    struct Box {
        QRectF place;
        double score = -1; ///< -1 if there is none, as for the class
        std::int64_t classIndex = -1;
    };

    std::vector<Box> boxes; ///< best first
    /// By their number. One whose score is too low is left out.
    std::map<int, QPointF> points;
    std::vector<std::pair<int, int>> bones; ///< between points of a body or a hand
    Data mask; ///< int32 rows and columns; 0 where there is nothing, else the class
    /// Of what there was to show, the share that is sure enough and lies on the picture.
    double credibility = 0;

    /// "3 boxes", "17 key points", "41% of the picture".
    std::string summary() const;
};

/// The decodings that the outputs' shapes allow, for a picture of this size in pixels.
std::vector<OutputDecoding> decodingsOf(
    const Graph& graph, const GraphAxes& axes, const RunRecord& record, QSize picture);
/// `arrays` has the values of the decoding's output and companions.
Detections detectionsOf(const Model& model, const OutputDecoding& decoding, const std::map<ValueId, Data>& arrays,
    QSize picture, const DetectionOptions& options = {});

} // namespace tensorscope
