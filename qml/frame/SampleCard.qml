import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.AbstractButton {
    id: card

    required property namedPicture sample
    property bool compact: false

    implicitHeight: Math.round((compact ? 74 : 96) * Theme.scale)
    focusPolicy: Qt.TabFocus
    hoverEnabled: true
    padding: compact ? Theme.gap : Theme.margin
    text: sample.name
    Accessible.role: Accessible.Button
    Accessible.description: sample.note
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: card.hovered || card.visualFocus ? Theme.blue : Theme.line
        color: card.hovered ? Theme.raised : Theme.panel
        radius: Theme.cardRadius
    }
    contentItem: RowLayout {
        spacing: Theme.margin

        PictureItem {
            Layout.preferredHeight: card.compact ? 56 : 68
            Layout.preferredWidth: card.compact ? 56 : 68
            picture: card.sample.picture
        }
        ColumnLayout {
            spacing: 4

            Label {
                Layout.fillWidth: true
                font.pixelSize: Theme.leadSize
                font.weight: Font.DemiBold
                text: card.text
            }
            Hint {
                Layout.fillWidth: true
                text: card.sample.note
            }
        }
    }
}
