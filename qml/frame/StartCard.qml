import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// A way in, on the start page: a job beside its icon, a sample beside its picture, or a notation over an example.
T.AbstractButton {
    id: card

    property string note
    property string example
    property string glyph
    // Stands in for the icon.
    property alias picture: thumbnail.picture
    property bool showsPicture: false
    property bool hasWalkthrough: false
    property bool compact: false

    signal walkthroughWanted

    Layout.fillHeight: true
    Layout.fillWidth: true
    Layout.preferredWidth: 1
    implicitHeight: implicitContentHeight + 2 * verticalPadding
    focusPolicy: Qt.TabFocus
    horizontalPadding: 12
    hoverEnabled: true
    verticalPadding: compact ? 7 : 12
    Accessible.role: Accessible.Button
    Accessible.description: note
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: card.hovered || card.visualFocus ? Theme.blue : Theme.line
        color: card.hovered ? Theme.raised : Theme.panel
        radius: Theme.cardRadius
    }
    contentItem: RowLayout {
        spacing: 12

        Rectangle {
            Layout.preferredHeight: 40
            Layout.preferredWidth: 40
            color: Theme.tinted(Theme.blue, 0.12)
            radius: Theme.radius
            visible: card.glyph !== ""

            IconItem {
                anchors.centerIn: parent
                width: 20
                height: 20
                colour: Theme.blue
                name: card.glyph
            }
        }
        PictureItem {
            id: thumbnail

            Layout.preferredHeight: 40
            Layout.preferredWidth: 40
            visible: card.showsPicture
        }
        ColumnLayout {
            spacing: 3

            Label {
                Layout.fillWidth: true
                font.weight: Font.DemiBold
                text: card.text
            }
            Hint {
                Layout.fillWidth: true
                text: card.note
                visible: text !== ""
            }
            Figure {
                Layout.fillWidth: true
                text: card.example
                visible: text !== ""
            }
        }
        IconButton {
            Layout.leftMargin: -8
            Layout.rightMargin: -6
            glyph: "book"
            objectName: `walkthrough ${card.text}`
            text: qsTr("The walkthrough, and how to do it with your own")
            visible: card.hasWalkthrough
            onClicked: card.walkthroughWanted()
        }
    }
}
