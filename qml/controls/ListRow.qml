import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.ItemDelegate {
    id: row

    property bool focusRing: visualFocus

    implicitHeight: Theme.rowHeight
    focusPolicy: Qt.NoFocus
    horizontalPadding: Theme.gap
    hoverEnabled: true
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: row.focusRing ? Theme.tinted(Theme.blue, 0.6) : "transparent"
        color: row.highlighted ? Theme.selection : row.hovered ? Theme.hover : "transparent"
        radius: Theme.radius - 1
    }
}
