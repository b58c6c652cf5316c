#pragma once

#include "app/media/Heatmap.h"
#include "core/tensor/Backend.h"

namespace tensorscope {

/// The order of a tensor's planes.
enum class PlaneOrder : std::uint8_t { Index, Strongest, Weakest, Peak };

/// A tensor on the host, with all that it takes to draw it. Immutable once shared.
struct TensorSight {
    static constexpr int bins = 48;

    /// Summarises the values on a CPU backend.
    TensorSight(Data values, Backend& host);

    /// Sets the planes and their summaries.
    void arrange(const PlaneAxes& axes);
    /// The planes' positions in an order.
    std::vector<std::int64_t> ordered(PlaneOrder order) const;
    /// The scale of all values, or of one plane's.
    ColourScale scale(std::optional<std::int64_t> plane = {}) const;
    /// "[0, 5, 8, 6]" and "[0, 5, 8, 6] = 0.537", for a row-major position.
    std::string indexText(std::int64_t position) const;
    std::string cellText(std::int64_t position) const;

    Data exact;
    Data floats;
    Statistics statistics;
    std::vector<std::int64_t> histogram; ///< from the minimum to the maximum
    Planes planes;
    std::vector<Planes::Summary> summaries;
};

/// Planes side by side in one picture, each cell a square of whole pixels.
QImage drawSheet(const TensorSight& sight, std::span<const std::int64_t> planes, bool sharedScale);

} // namespace tensorscope
