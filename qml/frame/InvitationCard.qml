import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.Views

// A way into the playground, on the start page.
T.AbstractButton {
    id: card

    property string example

    implicitHeight: implicitContentHeight + 2 * padding
    focusPolicy: Qt.TabFocus
    hoverEnabled: true
    padding: 12
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: card.visualFocus ? Theme.blue : card.hovered ? Theme.edge : Theme.line
        color: card.hovered ? Theme.raised : Theme.panel
        radius: Theme.cardRadius
    }
    contentItem: ColumnLayout {
        spacing: 3

        Label {
            font.weight: Font.DemiBold
            text: card.text
        }
        Figure {
            Layout.fillWidth: true
            text: card.example
        }
    }
}
