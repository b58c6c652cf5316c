#pragma once

#include "tests/window/Driver.h"

#include <QStandardPaths>

namespace tensorscope::test {

/// A driver for the playground.
class PlaygroundDriver : public Driver {
public:
    explicit PlaygroundDriver(const QStringList& arguments = {}) : Driver(arguments + QStringList{"--backend", "cpu"})
    {
    }

    Playground& playground() const { return *workbench().playground(); }

    /// Types in place of the editor's text, without waiting for what that starts.
    void begin(std::string_view text) const
    {
        QTest::mouseClick(&window(), Qt::LeftButton, {}, pointOf("editor", QPointF(2, 5)));
        QTest::keyClick(&window(), Qt::Key_A, Qt::ControlModifier);
        for (const char letter : text)
            letter == '\n' ? QTest::keyClick(&window(), Qt::Key_Return) : QTest::keyClick(&window(), letter);
    }

    void write(std::string_view text) const
    {
        begin(text);
        settle();
    }

    /// NaN while there is none.
    double gradient(const std::string& name) const
    {
        const auto* backprop = workbench().debugger()->backprop();
        const auto sum = backprop != nullptr ? backprop->sums[analysis().graph().findValue(name)] : Tensor();
        return sum ? sum.toData().at(0) : std::nan("");
    }

    QString said() const
    {
        QStringList lines;
        for (const auto& line : playground().script()->output())
            lines.push_back(line.text);
        return lines.join('\n');
    }
};

inline QString draftsFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorscope";
}

} // namespace tensorscope::test
