import QtQuick
import Tensorscope.Views

// The background of whatever floats: menus, popovers and tips.
Rectangle {
    border.color: Qt.tint(Theme.line, Theme.tinted(Theme.edge, 0.4))
    color: Theme.raised
    radius: Theme.panelRadius

    Rectangle {
        anchors.fill: parent
        anchors.margins: -2
        anchors.bottomMargin: -4
        color: Theme.tinted(Theme.shade, 0.14)
        radius: Theme.radius + 4
        z: -1
    }
}
