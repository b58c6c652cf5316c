#pragma once

#include "app/script/Context.h"
#include "core/debug/Stopwatch.h"

namespace tensorscope::script {

/// What the prelude needs for the console, plots and controls. Numbers come as an ArrayBuffer of doubles.
class DisplayBridge : public QObject {
    Q_OBJECT

public:
    explicit DisplayBridge(Context& context) : m_context(context) {}

    Q_INVOKABLE void log(const QString& text, bool isWarning);
    /// Adds a point to a line; with a NaN for x, after the last. `about` has `logarithmic`, `growsBySteps`, `xLabel`,
    /// `yLabel` and `isLarge`.
    Q_INVOKABLE void append(const QString& title, const QString& curve, double x, double y, const QJSValue& about);
    /// Replaces a plot. `about` may have `logarithmic`, `grey`, `curves: [[name, pairs]]`, `field` and `result` as
    /// handles to matrices, `extent: [left, right, bottom, top]`, `reach: [[[cell, slope]]]`, `tests` as `curves`,
    /// `tags: [[x, y, text]]`, and Plot's `rows`, `columns`, `texts`, `xLabel`, `yLabel`, `isLarge` and `step`.
    Q_INVOKABLE void draw(const QString& title, int kind, const QJSValue& about);
    /// Declares a control. `range` is [min, max, step, whether the script gave both ends].
    Q_INVOKABLE void control(
        const QString& name, const QByteArray& values, const QJSValue& shape, const QJSValue& range, bool isTensor);

private:
    Plot& plotTitled(const QString& title);
    void changed();

    Context& m_context;
    std::optional<Stopwatch> m_sinceProgress;
};

} // namespace tensorscope::script
