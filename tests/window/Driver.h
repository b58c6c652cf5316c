#pragma once

#include "app/desktop/Strings.h"
#include "app/launch/Launch.h"
#include "tests/support/Checks.h"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QQuickItem>
#include <QQuickWindow>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

namespace tensorscope::test {

/// The arguments that open a sample on the CPU, with the boot as its input.
inline QStringList withBoot(const std::string& sample)
{
    return {toQt(sourceFile("resources/samples/" + sample + ".onnx").string()), "--input",
        toQt(sourceFile("resources/samples/pictures/boot.png").string()), "--backend", "cpu"};
}

/// All the values of the tensor that a probe shows.
inline Data valuesOf(const TensorProbe& probe)
{
    return probe.view()->tensor().toData();
}

/// The real window, used with the mouse and the keys. Each action waits until its work is drawn.
class Driver {
public:
    explicit Driver(const QStringList& arguments = {})
        : m_launch(parseLaunchOptions(QStringList{"tensorscope", "--size", "1280x720"} + arguments))
    {
        if (m_launch.window() == nullptr)
            qFatal("The window could not be made.");
        activate();
    }

    void activate() const
    {
        window().requestActivate();
        if (!QTest::qWaitForWindowActive(&window()))
            qFatal("The window did not become active.");
        settle();
    }

    QQuickWindow& window() const { return *m_launch.window(); }
    Workbench& workbench() const { return m_launch.workbench(); }
    const Analysis& analysis() const { return *workbench().document()->analysis(); }
    TensorProbe& probe() const { return *workbench().inspector()->probe(); }

    void settle() const
    {
        do {
            if (!QTest::qWaitFor([&] { return m_launch.isDone(); }, 60000))
                qFatal("The window never came to rest.");
            window().grabWindow(); // Lays everything out.
            QTest::qWait(5);
        } while (!m_launch.isDone());
    }

    /// The visible item with this object name, or else the visible button with this text; null if there is none.
    QQuickItem* find(const QString& name) const
    {
        QQuickItem* button = nullptr;
        for (QList<QQuickItem*> left{window().contentItem()}; !left.isEmpty();) {
            auto* item = left.takeLast();
            if (!item->isVisible())
                continue;
            if (item->objectName() == name)
                return item;
            if (button == nullptr && item->inherits("QQuickAbstractButton") && item->property("text") == name)
                button = item;
            left += item->childItems();
        }
        return button;
    }
    QQuickItem& item(const QString& name) const
    {
        auto* found = find(name);
        if (found == nullptr)
            qFatal("The window does not show “%s”.", qPrintable(name));
        return *found;
    }
    /// Empty if the item is hidden.
    QString text(const QString& name) const { return find(name) ? item(name).property("text").toString() : QString(); }

    /// A point of an item, by default its middle, in the window.
    QPoint pointOf(const QString& name, std::optional<QPointF> place = {}) const
    {
        return item(name).mapToScene(place.value_or(item(name).boundingRect().center())).toPoint();
    }
    void click(const QString& name, std::optional<QPointF> place = {}) const
    {
        QTest::mouseClick(&window(), Qt::LeftButton, {}, pointOf(name, place));
        settle();
    }
    void hover(const QString& name, QPointF place) const
    {
        QTest::mouseMove(&window(), pointOf(name, place));
        settle();
    }
    /// Opens a picker and clicks its row at a position.
    void pick(const QString& picker, int row) const
    {
        click(picker);
        click(QString("choice %1").arg(row));
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(&window(), key, modifiers);
        settle();
    }
    void type(std::string_view letters) const
    {
        for (const char letter : letters)
            QTest::keyClick(&window(), letter);
        settle();
    }
    void select(const QString& layer) const
    {
        if (!workbench().selection()->selectNamed(layer))
            qFatal("The model has no “%s”.", qPrintable(layer));
        settle();
    }
    void drop(const std::filesystem::path& file) const
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(toQt(file.string()))});
        QDragEnterEvent enter(QPoint(600, 400), Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&window(), &enter);
        QDropEvent release({600, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&window(), &release);
        settle();
    }

    /// Gives the open file dialog a file.
    void chooseFile(const std::filesystem::path& file) const
    {
        const auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        if (dialog == nullptr)
            qFatal("No file is asked for.");
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(toQt(file.string()));
        QTest::keyClick(name, Qt::Key_Return);
        activate();
    }
    /// Where an entry's box is in the graph.
    QRectF boxOf(EntryId entry) const
    {
        QRectF rect;
        QMetaObject::invokeMethod(&item("graph"), "rectOf", Q_RETURN_ARG(QRectF, rect), Q_ARG(int, entry));
        return rect;
    }
    QString selected() const { return text("inspectorTitle"); }

private:
    Launch m_launch;
};

/// For tests of the window: they touch none of the user's files, and a warning from QML fails them.
class WithWindow : public QObject {
protected:
    WithWindow()
    {
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        qputenv("XDG_CACHE_HOME", m_home.filePath("cache").toLocal8Bit());
        qputenv("XDG_DATA_HOME", m_home.filePath("data").toLocal8Bit());
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, m_home.path());
    }

    /// For init().
    static void startAfresh()
    {
        QSettings(QSettings::IniFormat, QSettings::UserScope, "tensorscope", "tensorscope").clear();
        QTest::failOnWarning(QRegularExpression("qrc:|QObject|QPainter|QQuick|DelegateModel"));
    }

private:
    QTemporaryDir m_home;
};

} // namespace tensorscope::test
