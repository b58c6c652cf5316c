pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A part of a card: tiles, the terms of a sum, or both side by side.
Column {
    id: part

    required property cardPart about
    required property int index
    required property real room
    property tileLabel blank
    readonly property real side: Math.min(170, Math.floor((room - 2 * Theme.margin) / 3))
    readonly property bool isSum: about.shares.length > 0
    readonly property real tilesWidth: Array.from(tiles.children).reduce((sum, item) => sum + (item instanceof CardTile ? item.width + tiles.spacing : 0), -tiles.spacing)

    width: about.text !== "" || isSum ? room : Math.min(room, Math.max(tilesWidth, heading.implicitWidth))
    spacing: 2

    Heading {
        id: heading

        text: part.about.title
    }
    Hint {
        width: part.width
        color: Theme.text
        objectName: part.about.title
        text: part.about.text
        visible: text !== ""
    }
    Flow {
        id: tiles

        width: part.width
        spacing: 12

        Repeater {
            model: part.about.tiles.length

            delegate: CardTile {
                about: part.about.tiles[index] ?? part.blank
                room: part.room
                section: part.index
                side: part.side
            }
        }
        Column {
            id: shares

            width: part.tilesWidth < 0.45 * part.width ? part.width - part.tilesWidth - tiles.spacing : part.width
            visible: part.isSum

            Repeater {
                model: part.about.shares

                delegate: RowLayout {
                    id: share

                    required property gradientShare modelData

                    width: shares.width
                    height: Math.round(24 * Theme.scale)
                    spacing: 6

                    Rectangle {
                        implicitWidth: 9
                        implicitHeight: 9
                        border.color: share.modelData.arrived ? Theme.orange : Theme.muted
                        color: share.modelData.arrived ? Theme.orange : "transparent"
                        radius: 5
                    }
                    Label {
                        Layout.fillWidth: true
                        color: share.modelData.arrived ? Theme.text : Theme.muted
                        elide: Text.ElideLeft
                        font.pixelSize: Theme.figureSize
                        text: share.modelData.from
                    }
                    SmallFigure {
                        color: share.modelData.arrived ? Theme.text : Theme.muted
                        text: share.modelData.figure
                    }
                }
            }
        }
    }
}
