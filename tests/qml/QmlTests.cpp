#include <QQmlEngine>
#include <QQmlExtensionPlugin>
#include <QtQuickTest/quicktest.h>

Q_IMPORT_QML_PLUGIN(Tensorscope_AppPlugin)
Q_IMPORT_QML_PLUGIN(Tensorscope_ViewsPlugin)

class QmlSetup : public QObject {
    Q_OBJECT

public Q_SLOTS:
    static void qmlEngineAvailable(QQmlEngine* engine) { engine->addImportPath(":/"); }
};

QUICK_TEST_MAIN_WITH_SETUP(qml, QmlSetup)
#include "QmlTests.moc"
