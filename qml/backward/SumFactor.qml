import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// One factor of a term: its number under its name. A click goes on to its cell.
Row {
    id: factor

    required property sumFactor modelData

    Figure {
        anchors.bottom: parent.bottom
        width: Math.round(14 * Theme.scale)
        bottomPadding: 2
        font.pixelSize: Theme.codeSize
        horizontalAlignment: Text.AlignHCenter
        text: factor.modelData.joint
    }
    T.AbstractButton {
        id: button

        implicitWidth: implicitContentWidth + 8
        implicitHeight: implicitContentHeight + 2
        enabled: factor.modelData.link >= 0
        focusPolicy: Qt.TabFocus
        hoverEnabled: true
        horizontalPadding: 4
        objectName: `factor ${factor.modelData.name}`
        Accessible.role: Accessible.Link
        Accessible.name: `${factor.modelData.name} ${factor.modelData.figure}`
        onClicked: Workbench.cell.follow(factor.modelData.link)
        onHoveredChanged: Workbench.cell.ring(hovered ? factor.modelData.link : -1)

        background: Rectangle {
            border.color: button.visualFocus ? Theme.blue : "transparent"
            color: button.hovered ? Theme.selection : "transparent"
            radius: 4
        }
        contentItem: Column {
            SmallFigure {
                text: factor.modelData.name || " "
            }
            Figure {
                color: !button.enabled ? Theme.text : factor.modelData.isGradient ? Theme.orange : Theme.blue
                font.pixelSize: Theme.codeSize
                text: factor.modelData.figure
            }
        }
    }
}
