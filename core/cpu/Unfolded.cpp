#include "core/cpu/Arithmetic.h"
#include "core/cpu/Convolution.h"
#include "core/cpu/Product.h"
#include "core/cpu/Sliding.h"

namespace tensorscope::cpu::unfolded {
namespace {

/// One group of a convolution as the product y (positions × filters) = windows (positions × depth) · weightᵀ.
template <typename T>
class Unfolding {
public:
    explicit Unfolding(const Convolution& convolution)
        : m_sliding(convolution.window, convolution.x.shape(), convolution.y.shape()),
          m_x(elementsOf<T>(convolution.x)), m_weight(elementsOf<T>(convolution.weight)),
          m_y(elementsOf<T>(convolution.y)), m_images(convolution.x.size(0)), m_groups(convolution.groups),
          m_channels(convolution.weight.size(1)), m_filters(convolution.y.size(1) / m_groups),
          m_depth(m_sliding.taps() * m_channels),
          m_bandHeight(std::min(std::clamp<std::int64_t>((1 << 19) / m_depth, 8, 256), m_sliding.outputs())),
          m_bands(divideUp(m_sliding.outputs(), m_bandHeight))
    {
    }

    void addToY() const
    {
        forEachBand(m_images * m_bands * m_groups, [this](const Band& band, T* windows) {
            unfold(band, windows);
            multiply(Product<T>{band.rows, m_filters, m_depth, {windows, m_depth}, {weightOf(band), m_depth, true},
                {yOf(band), m_filters * m_groups}, true});
        });
    }

    void addToX() const
    {
        forEachBand(m_images * m_groups, [this](const Band& band, T* windows) {
            multiply(Product<T>{band.rows, m_depth, m_filters, {yOf(band), m_filters * m_groups},
                {weightOf(band), m_depth}, {windows, m_depth}});
            forEachRun(band, windows, [this](T* x, const T* run) {
                for (std::int64_t c = 0; c < m_channels; ++c)
                    x[c] += run[c];
            });
        });
    }

    void computeWeight() const
    {
        forEachBand(m_groups, [this](const Band& band, T* windows) {
            unfold(band, windows);
            multiply(Product<T>{m_filters, m_depth, band.rows, {yOf(band), m_filters * m_groups, true},
                {windows, m_depth}, {weightOf(band), m_depth}, band.image > 0 || band.first > 0});
        });
    }

private:
    struct Band {
        std::int64_t group;
        std::int64_t image;
        std::int64_t first;
        std::int64_t rows;
    };

    /// Visits bands by group, image and position, cut into so many tasks, each of which stays on one thread.
    template <typename Function>
    void forEachBand(std::int64_t tasks, Function function) const
    {
        const auto perTask = m_groups * m_images * m_bands / tasks;
        parallelFor(tasks, perTask * m_bandHeight * m_depth * m_filters, [&](std::int64_t begin, std::int64_t end) {
            std::vector<T> windows(m_bandHeight * m_depth);
            for (auto i = begin * perTask; i < end * perTask; ++i) {
                const auto first = i % m_bands * m_bandHeight;
                const auto rows = std::min(m_bandHeight, m_sliding.outputs() - first);
                function(Band{i / m_bands / m_images, i / m_bands % m_images, first, rows}, windows.data());
            }
        });
    }

    /// Calls function(inX, inWindows) for each tap's run of channels.
    template <typename Function>
    void forEachRun(const Band& band, T* windows, Function function) const
    {
        T* image = m_x + (band.image * m_sliding.inputs() * m_groups + band.group) * m_channels;
        for (std::int64_t row = 0; row < band.rows; ++row) {
            m_sliding.forEachTap(band.first + row, [&](std::int64_t tap, std::int64_t position) {
                function(image + position * m_groups * m_channels, windows + row * m_depth + tap * m_channels);
            });
        }
    }

    void unfold(const Band& band, T* windows) const
    {
        std::fill_n(windows, band.rows * m_depth, T{0});
        forEachRun(band, windows, [this](const T* x, T* run) { std::copy_n(x, m_channels, run); });
    }

    T* weightOf(const Band& band) const { return m_weight + band.group * m_filters * m_depth; }
    T* yOf(const Band& band) const
    {
        return m_y + ((band.image * m_sliding.outputs() + band.first) * m_groups + band.group) * m_filters;
    }

    Sliding m_sliding;
    T* m_x;
    T* m_weight;
    T* m_y;
    std::int64_t m_images;
    std::int64_t m_groups;
    std::int64_t m_channels; ///< of one group, as are the filters
    std::int64_t m_filters;
    std::int64_t m_depth;
    std::int64_t m_bandHeight;
    std::int64_t m_bands; ///< in one image
};

template <typename Function>
void withUnfolding(const Convolution& convolution, Function function)
{
    if (convolution.x.size() == 0 || convolution.y.size() == 0 || convolution.weight.size() == 0)
        return;
    withComputeType(convolution.x.dtype(), [&]<typename T>(T) { function(Unfolding<Wrapping<T>>(convolution)); });
}

} // namespace

void addToY(const Convolution& convolution)
{
    withUnfolding(convolution, [](const auto& unfolding) { unfolding.addToY(); });
}

void addToX(const Convolution& convolution)
{
    withUnfolding(convolution, [](const auto& unfolding) { unfolding.addToX(); });
}

void computeWeight(const Convolution& convolution)
{
    withUnfolding(convolution, [](const auto& unfolding) { unfolding.computeWeight(); });
}

} // namespace tensorscope::cpu::unfolded
