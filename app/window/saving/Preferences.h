#pragma once

#include "app/media/Palette.h"
#include "app/window/ValueTypes.h"

#include <QObject>
#include <QSettings>

namespace tensorscope {

/// A Palette, for Theme.qml.
struct ThemeColours {
    VALUE_TYPE(ThemeColours, themeColours);
    VALUE_FIELD(QColor, background);
    VALUE_FIELD(QColor, panel);
    VALUE_FIELD(QColor, raised);
    VALUE_FIELD(QColor, line);
    VALUE_FIELD(QColor, edge);
    VALUE_FIELD(QColor, text);
    VALUE_FIELD(QColor, muted);
    VALUE_FIELD(QColor, blue);
    VALUE_FIELD(QColor, orange);
    VALUE_FIELD(QColor, green);
    VALUE_FIELD(QColor, red);
};

/// What is remembered from one start to the next: the theme, the layout, the device, the memory budget and the recent
/// files.
class Preferences : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool dark READ isDark WRITE setDark NOTIFY themeChanged)
    Q_PROPERTY(bool presenting READ isPresenting WRITE setPresenting NOTIFY themeChanged)
    Q_PROPERTY(double typeScale READ typeScale NOTIFY themeChanged)
    Q_PROPERTY(tensorscope::ThemeColours colours READ colours NOTIFY themeChanged)
    Q_PROPERTY(QString memoryBudget READ memoryBudget WRITE setMemoryBudget NOTIFY budgetChanged)
    Q_PROPERTY(QList<tensorscope::Choice> recent READ recent NOTIFY recentChanged)

public:
    Preferences();

    bool isDark() const { return m_dark; }
    void setDark(bool dark);
    /// Changes the theme until the window closes.
    void showDark(bool dark);
    /// Whether type is enlarged for a projector, until the window closes.
    bool isPresenting() const { return m_presenting; }
    void setPresenting(bool presenting);
    double typeScale() const { return m_presenting ? 1.35 : 1; }
    const Palette& palette() const { return Palette::of(m_dark); }
    ThemeColours colours() const;

    /// As for --memory-budget.
    const QString& memoryBudget() const { return m_memoryBudget; }
    void setMemoryBudget(const QString& text);
    /// The same until the window closes.
    void useMemoryBudget(const QString& text);
    std::size_t memoryBudgetBytes() const;

    /// A size of the window or of a pane, in pixels.
    Q_INVOKABLE double recall(const QString& name, double usual) const;
    Q_INVOKABLE void keep(const QString& name, double size) { m_settings.setValue("layout/" + name, qRound(size)); }
    /// The one that was last chosen by hand; may be empty.
    QString device() const { return m_settings.value("device").toString(); }
    void keepDevice(const QString& id) { m_settings.setValue("device", id); }

    /// Each with its name, its folder and its path; latest first.
    QList<Choice> recent() const;
    void remember(const QString& file);
    Q_INVOKABLE void forgetRecent();

Q_SIGNALS:
    void themeChanged();
    void recentChanged();
    void budgetChanged();

private:
    QSettings m_settings;
    bool m_dark;
    QString m_memoryBudget;
    bool m_presenting = false;
};

} // namespace tensorscope
