import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.ScrollBar {
    id: bar

    implicitWidth: 8
    implicitHeight: 8
    hoverEnabled: true
    minimumSize: 0.06
    padding: 2
    visible: size < 1

    contentItem: Rectangle {
        color: bar.hovered || bar.pressed ? Theme.muted : Theme.tinted(Theme.edge, 0.7)
        radius: 2
    }
}
