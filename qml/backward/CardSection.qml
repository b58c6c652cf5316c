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
    readonly property real side: Math.min(170, Math.floor((room - 2 * Theme.gap) / 3))
    readonly property bool isSum: about.shares.length > 0

    width: about.text !== "" || isSum ? room : Math.min(room, about.tiles.length * (side + Theme.gap) - Theme.gap)
    spacing: 6
    topPadding: 4

    Heading {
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
        width: part.width
        spacing: Theme.gap

        Repeater {
            model: part.about.tiles.length

            delegate: CardTile {
                about: part.about.tiles[index] ?? part.blank
                section: part.index
                side: part.side
            }
        }
        Column {
            id: shares

            width: part.width - (part.about.tiles.length > 0 ? part.side + Theme.gap : 0)
            visible: part.isSum

            Repeater {
                model: part.about.shares

                delegate: RowLayout {
                    id: share

                    required property gradientShare modelData

                    width: shares.width
                    height: 24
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
