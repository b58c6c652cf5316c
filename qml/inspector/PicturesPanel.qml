pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The folder's pictures that activate the inspector's channel most, each with a ring where it does.
ColumnLayout {
    id: panel

    spacing: 2

    RowLayout {
        Layout.fillHeight: false
        spacing: Theme.margin

        Label {
            Layout.fillWidth: true
            elide: Text.ElideMiddle
            objectName: "picturesSubject"
            text: Workbench.pictures.subject
        }
        SmallFigure {
            Layout.maximumWidth: panel.width * 0.45
            objectName: "picturesSource"
            text: Workbench.pictures.source
        }
        IconButton {
            glyph: "close"
            text: qsTr("Forget the pictures")

            onClicked: Workbench.pictures.end()
        }
    }
    ListView {
        id: list

        Layout.fillHeight: true
        Layout.fillWidth: true
        activeFocusOnTab: true
        boundsBehavior: Flickable.StopAtBounds
        cacheBuffer: 0 // As in ScrollList.
        clip: true
        highlightMoveDuration: 0
        model: Workbench.pictures.items
        orientation: ListView.Horizontal

        Keys.onReturnPressed: Workbench.pictures.use(currentIndex)
        T.ScrollBar.horizontal: ScrollBar {}

        delegate: ListRow {
            id: tile

            required property int index
            required property namedPicture modelData
            readonly property real side: Math.max(40, Math.min(128, list.height - 36))

            width: side + 8
            height: side + 26
            focusRing: list.activeFocus && list.currentIndex === index
            objectName: `picture ${index}`
            text: modelData.name

            onClicked: Workbench.pictures.use(index)

            PictureItem {
                x: 4
                y: 4
                width: tile.side
                height: tile.side
                picture: tile.modelData.picture
                stretched: true

                Rectangle {
                    x: Math.max(0, Math.min(tile.side - width, tile.modelData.spot.x * tile.side - width / 2))
                    y: Math.max(0, Math.min(tile.side - width, tile.modelData.spot.y * tile.side - width / 2))
                    width: 18
                    height: 18
                    border.color: Theme.orange
                    border.width: 2
                    color: "transparent"
                    radius: 9
                    visible: tile.modelData.spot.x >= 0
                }
            }
            SmallFigure {
                anchors.horizontalCenter: tile.horizontalCenter
                y: tile.side + 7
                text: tile.modelData.note
            }
            Tip {
                text: qsTr("%1: click to make it the input").arg(tile.modelData.name)
                visible: tile.hovered
            }
        }
    }
}
