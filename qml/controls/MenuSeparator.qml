import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.MenuSeparator {
    implicitWidth: 200
    implicitHeight: 9
    verticalPadding: 4

    contentItem: Rectangle {
        color: Theme.line
    }
}
