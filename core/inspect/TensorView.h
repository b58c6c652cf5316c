#pragma once

#include "core/inspect/Planes.h"
#include "core/inspect/Quantisation.h"

namespace tensorscope {

/// The order of a tensor's planes.
enum class PlaneOrder : std::uint8_t { Index, Strongest, Weakest, Peak };

/// Some of a view's cells, cut into blocks. Each member is along the planes, the rows and the columns.
struct TileRange {
    Shape first;
    Shape size;
    Shape block{1, 1, 1}; ///< never more than one plane

    /// How many blocks there are. The last may be short.
    Shape shape() const;
    bool covers(const TileRange& other) const;
    /// Whether it also has blocks as small as the other's.
    bool serves(const TileRange& other) const;
    bool isExact() const { return elementCount(block) == 1; }
    bool operator==(const TileRange&) const = default;
};

/// A range on the host, with one value for each block: a NaN or an outlier if it has one, or else the furthest from
/// zero of its first 2×2. The furthest of thousands would be near the end of the scale everywhere, and hide the
/// outliers.
struct TensorTile {
    TileRange range;
    Data values; ///< in the tensor's own type if the range is exact
    Planes planes; ///< the same in float32
};

/// A tensor as a series of planes, with all that it takes to draw it. Everything is computed on the tensor's own
/// backend, and only summaries and tiles come to the host. Immutable.
class TensorView {
public:
    static constexpr int bins = 48;
    /// The most values in an overview, unless there are more planes.
    static constexpr std::int64_t largestOverview = 1 << 21;

    /// Fails if the tensor is empty. If it is quantised, it is either the integers or their real values.
    TensorView(const Tensor& tensor, const PlaneAxes& axes, std::optional<QuantisedTensor> quantised = {},
        const AxisList& known = {});
    /// The same tensor through other axes.
    TensorView arranged(const PlaneAxes& axes) const;

    const Tensor& tensor() const { return m_tensor; }
    const std::optional<QuantisedTensor>& quantised() const { return m_quantised; }
    /// Null for an axis that has none, and for PlaneAxes::none.
    const std::vector<std::string>* labelsAlong(int axis) const;
    const PlaneLayout& planes() const { return m_planes; }
    const Statistics& statistics() const { return m_statistics; }
    const Statistics& statisticsOf(std::int64_t plane) const { return m_planeStatistics[plane]; }
    /// From the minimum to the maximum; empty if no value is finite.
    const std::vector<std::int64_t>& histogram() const { return m_histogram; }
    /// The planes' positions in an order.
    std::vector<std::int64_t> ordered(PlaneOrder order) const;
    /// All the planes; exact if the tensor is small.
    const TensorTile& overview() const { return m_overview; }
    /// "[0, 5, 8, 6]", for a row-major position.
    std::string indexText(std::int64_t position) const;

    /// These two use the backend, and wait for it.
    TensorTile tile(const TileRange& range) const;
    /// "[0, 5, 8, 6] = 0.537"; "… = 131 → 0.537" if it is quantised, and "… = 7 × 0.08 − 0.023 → 0.537" in a block.
    std::string cellText(std::int64_t position) const;

private:
    void arrange(const PlaneAxes& axes);
    Tensor cellsIn(const TileRange& range) const;
    Tensor reduceBlocks(const TileRange& range, const std::function<Tensor(const Tensor&)>& reduction) const;

    Tensor m_tensor;
    std::optional<QuantisedTensor> m_quantised;
    AxisList m_known;
    Statistics m_statistics;
    std::vector<std::int64_t> m_histogram;
    PlaneLayout m_planes;
    Tensor m_stack;
    std::vector<Statistics> m_planeStatistics;
    std::vector<double> m_magnitudes; ///< the sum of each plane's finite ones, in any unit; empty for a single plane
    TensorTile m_overview;
};

/// The root mean square of the finite values that are not zero. An outlier is more than six times that.
double typicalOf(const Statistics& values);

/// A view of one cell.
Tensor cellOf(const Tensor& tensor, const Shape& index);

/// Whether a tensor lies on the host already, or takes no more bytes than an overview.
bool isCheapToMove(const Tensor& tensor);
/// Such a tensor on a CPU backend, without a kernel on its own; any other as it is.
Tensor movedIfCheap(const Tensor& tensor, Backend& host);

} // namespace tensorscope
