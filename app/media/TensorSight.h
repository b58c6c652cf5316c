#pragma once

#include "app/media/Heatmap.h"
#include "core/inspect/Quantisation.h"

namespace tensorscope {

/// The order of a tensor's planes.
enum class PlaneOrder : std::uint8_t { Index, Strongest, Weakest, Peak };

/// A tensor on the host, with all that it takes to draw it. Immutable once shared.
struct TensorSight {
    static constexpr int bins = 48;

    /// Summarises the values on a CPU backend.
    TensorSight(Data values, Backend& host);
    /// The same for a quantised tensor's integers, or its real values.
    TensorSight(const QuantisedValues& values, bool real, Backend& host);

    /// Sets the planes and their summaries.
    void arrange(const PlaneAxes& axes);
    /// The planes' positions in an order.
    std::vector<std::int64_t> ordered(PlaneOrder order) const;
    /// The scale of all values, or of one plane's.
    ColourScale scale(std::optional<std::int64_t> plane = {}) const;
    /// "[0, 5, 8, 6]" and "[0, 5, 8, 6] = 0.537", for a row-major position; "… = 131 → 0.537" if it is quantised.
    std::string indexText(std::int64_t position) const;
    std::string cellText(std::int64_t position) const;

    Data exact;
    Data floats;
    std::optional<QuantisedValues> quantised;
    Statistics statistics;
    std::vector<std::int64_t> histogram; ///< from the minimum to the maximum
    Planes planes;
    std::vector<Planes::Summary> summaries;
};

/// Planes side by side in one picture, each cell a square of whole pixels.
QImage drawSheet(const TensorSight& sight, std::span<const std::int64_t> planes, bool sharedScale);

} // namespace tensorscope
