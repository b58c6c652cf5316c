#pragma once

#include "app/media/Heatmap.h"
#include "app/window/inspector/TileCache.h"

namespace tensorscope {

/// The ends of a colour scale, and the colours between.
struct ColourLegend {
    VALUE_TYPE(ColourLegend, colourLegend);
    VALUE_FIELD(QString, low);
    VALUE_FIELD(QString, high);
    VALUE_FIELD(QVariant, ramp);
    VALUE_FIELD(QColor, nan); ///< invalid unless there are such values
    VALUE_FIELD(QColor, infinity); ///< likewise
};

struct TensorAxis {
    VALUE_TYPE(TensorAxis, tensorAxis);
    VALUE_FIELD(int, axis);
    VALUE_FIELD(double, size);
    VALUE_FIELD(int, role); ///< a TensorProbe::Role
    VALUE_FIELD(double, position);
};

struct HistogramBin {
    VALUE_TYPE(HistogramBin, histogramBin);
    VALUE_FIELD(double, height); ///< from 0 to 1
    VALUE_FIELD(QString, text);
};

ColourLegend legendOf(const ColourScale& scale);

/// One tensor as a person is looking at it: its axes, its order, the plane and the cell picked.
/// Those stay as they are for the next tensor of the same shape.
class TensorProbe : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The inspector makes probes")
    Q_PROPERTY(bool ready READ isReady NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)
    Q_PROPERTY(int planeCount READ planeCount NOTIFY changed)
    Q_PROPERTY(int plane READ plane WRITE setPlane NOTIFY changed)
    Q_PROPERTY(QString planeText READ planeText NOTIFY changed)
    Q_PROPERTY(int order READ order WRITE setOrder NOTIFY changed)
    Q_PROPERTY(bool sharedScale MEMBER m_sharedScale NOTIFY changed)
    Q_PROPERTY(bool overlay MEMBER m_overlay NOTIFY changed)
    Q_PROPERTY(bool canOverlay READ canOverlay NOTIFY changed)
    Q_PROPERTY(bool canBeSound READ canBeSound NOTIFY changed)
    Q_PROPERTY(QString cellText READ cellText NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::TensorAxis> axes READ axes NOTIFY changed)
    Q_PROPERTY(tensorscope::ColourLegend legend READ legend NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::NamedValue> statistics READ statistics NOTIFY loaded)
    Q_PROPERTY(QList<tensorscope::NamedValue> quantisation READ quantisation NOTIFY loaded)
    Q_PROPERTY(bool realValues READ showsRealValues WRITE showRealValues NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::HistogramBin> histogram READ histogram NOTIFY loaded)

public:
    enum Role : std::uint8_t { Tiles, Rows, Columns, Fixed };
    Q_ENUM(Role)

    struct Source {
        Tensor tensor;
        std::function<Tensor()> read; ///< in its place; called on the engine's lane
        AxisList known;
        QImage underlay; ///< the input picture, which it can be laid over if it has rows and columns
        /// What the values stand for, if they are quantised; called on the engine's lane.
        std::function<std::optional<QuantisedTensor>(const Tensor&)> readQuantised;
        std::optional<PlaneAxes> axes; ///< in place of a guess
        std::function<int()> sampleRate; ///< at which it plays if it is sound; 0 if that is not known
    };

    TensorProbe(Jobs& jobs, std::shared_ptr<Backend> host);

    /// Keeps the axes, the order, the plane and the cell of a probe of the same shape in step with this one's.
    void lead(TensorProbe& follower);
    void look(Source source);
    /// Shows a note in place of a tensor.
    void clear(const QString& note = {});

    /// Gives an axis a Role; the axis that had the role takes this one's.
    Q_INVOKABLE void setRole(int axis, int role);
    Q_INVOKABLE void setPosition(int axis, int position);
    /// Goes that many planes further in the order, wrapping round.
    Q_INVOKABLE void turn(int planes);
    /// Saves the values as .npy or .wav, or what is shown as PNG.
    Q_INVOKABLE void saveValues(const QString& file);
    Q_INVOKABLE void savePicture(const QString& file);

    bool isReady() const { return m_view != nullptr; }
    /// Whether another tensor is on its way, to take the place of the one that is shown.
    bool isReading() const { return m_reading; }
    const QString& note() const { return m_note; }
    const std::shared_ptr<const TensorView>& view() const { return m_view; }
    TileCache& tiles() { return m_tiles; }
    /// Where the view's backend may be used. A kernel on a run's from another lane would count in a layer's time.
    Jobs::Lane lane() const
    {
        return m_view && &m_view->tensor().backend() != m_host.get() ? Jobs::Lane::Engine : Jobs::Lane::Views;
    }
    /// Calls work() with the view off the UI thread, then done() with its result, unless the tensor changes first.
    template <typename Work, typename Done>
    void search(const Work& work, Done done)
    {
        m_jobs.post(
            {lane(), this, "Searching the tensor"}, [view = m_view, work](Ticket&) { return work(*view); }, done);
    }
    int planeCount() const { return static_cast<int>(m_sequence.size()); }
    /// The planes in the chosen order.
    const std::vector<std::int64_t>& sequence() const { return m_sequence; }
    /// The plane that is shown alone; -1 for the grid of all.
    int plane() const { return planeCount() == 1 ? 0 : m_plane; }
    void setPlane(int plane);
    QString planeText() const;
    /// A position in PlaneOrder.
    int order() const { return static_cast<int>(m_order); }
    void setOrder(int order);
    /// The row-major position of the cell that was picked, or -1.
    std::int64_t cell() const { return m_cell; }
    void pick(std::int64_t cell);
    /// Picks a cell and shows its plane, once the tensor that is being read has come.
    void reveal(std::int64_t cell);
    QString cellText() { return m_view && m_cell >= 0 ? m_tiles.cellText(m_cell) : QString(); }
    /// The shared one, unless each plane has its own and one is named.
    ColourScale scaleOfPlane(std::int64_t plane) const
    {
        return scaleOf(m_sharedScale || plane < 0 ? m_view->statistics() : m_view->statisticsOf(plane));
    }
    /// Whether a quantised tensor is shown as its real values, or as its integers.
    bool showsRealValues() const { return m_realValues; }
    void showRealValues(bool real);
    bool canOverlay() const;
    bool canBeSound() const;
    /// Whether an axis has times for its labels.
    bool runsOverTime(int axis) const;
    /// Null unless the planes are to be drawn over it.
    QImage underlay() const { return m_overlay && canOverlay() ? m_source.underlay : QImage(); }

    QList<TensorAxis> axes() const;
    ColourLegend legend() const;
    QList<NamedValue> statistics() const;
    /// Its scale, zero point and saturation; empty unless it is quantised.
    QList<NamedValue> quantisation() const;
    QList<HistogramBin> histogram() const;

Q_SIGNALS:
    void changed();
    void loaded();
    /// A plane or a cell has been chosen.
    void handled();

private:
    void rearrange(const PlaneAxes& axes);
    void imitate(const TensorProbe& leader);
    void adopt(std::shared_ptr<const TensorView> view);
    void save(const QString& what, std::function<void(Ticket&)> work);

    Jobs& m_jobs;
    std::shared_ptr<Backend> m_host;
    std::shared_ptr<const TensorView> m_view;
    TileCache m_tiles;
    Shape m_shape; ///< of the last tensor, which the choices below are for
    PlaneAxes m_axes;
    std::vector<std::int64_t> m_sequence;
    Source m_source;
    AxisList m_known; ///< of the tensor that m_axes were chosen for
    QString m_note;
    PlaneOrder m_order = PlaneOrder::Index;
    int m_plane = -1;
    std::int64_t m_cell = -1;
    std::int64_t m_cellToReveal = -1;
    bool m_sharedScale = true;
    bool m_overlay = false;
    bool m_realValues = true;
    bool m_reading = false;
};

} // namespace tensorscope
