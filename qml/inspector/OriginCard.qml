import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Where on the input the picked cell looks.
Surface {
    id: card

    property real side: 168

    width: Math.max(side, 168 * Theme.scale) + 20
    height: content.implicitHeight + 14
    visible: Workbench.origin.title !== ""

    MouseArea {
        anchors.fill: parent
    }
    ColumnLayout {
        id: content

        x: 10
        y: 4
        width: card.width - 20
        spacing: 4

        RowLayout {
            Layout.rightMargin: -8
            spacing: 0

            Label {
                Layout.fillWidth: true
                font.pixelSize: Theme.figureSize
                font.weight: Font.DemiBold
                objectName: "originTitle"
                text: Workbench.origin.title
            }
            IconButton {
                glyph: "close"
                text: qsTr("Hide")

                onClicked: Workbench.origin.dismiss()
            }
        }
        PictureItem {
            Layout.fillWidth: true
            Layout.preferredHeight: card.side
            picture: Workbench.origin.picture
            visible: Workbench.origin.hasPicture

            Accessible.role: Accessible.Graphic
            Accessible.name: Workbench.origin.text
        }
        Hint {
            Layout.fillWidth: true
            objectName: "originText"
            text: Workbench.origin.text
        }
    }
}
