import QtQuick
import Tensorscope.App
import Tensorscope.Views

// Follows the pointer over a drawing, with the words for what is there.
Surface {
    id: tip

    required property Drawing drawing
    readonly property bool above: drawing.pointer.y > height + 14

    x: Math.round(Math.min(drawing.pointer.x + 12, drawing.width - width))
    y: Math.round(above ? drawing.pointer.y - height - 10 : drawing.pointer.y + 22)
    z: 10
    width: words.width + 20
    height: Theme.controlHeight
    parent: drawing
    visible: drawing.pointed !== ""

    Figure {
        id: words

        anchors.centerIn: parent
        width: Math.min(implicitWidth, Math.max(tip.drawing.width, 340) - 20)
        color: Theme.text
        elide: Text.ElideLeft
        text: tip.drawing.pointed
    }
}
