import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.MenuSeparator {
    property bool applies: true

    implicitWidth: 200
    implicitHeight: applies ? 9 : 0
    verticalPadding: 4
    visible: applies

    contentItem: Rectangle {
        color: Theme.line
    }
}
