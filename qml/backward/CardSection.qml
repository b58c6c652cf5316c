pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.Views

// A part of a card: tiles, the terms of a sum, or both side by side.
Column {
    id: section

    // One of CardState.sections.
    required property var modelData
    required property int index
    readonly property real side: Math.min(124, Math.floor((width - 2 * Theme.gap) / 3))
    readonly property bool isSum: modelData.shares.length > 0

    spacing: 6

    Heading {
        text: section.modelData.title
    }
    Hint {
        width: section.width
        color: Theme.text
        objectName: section.modelData.title
        text: section.modelData.text
        visible: text !== ""
    }
    Flow {
        width: section.width
        spacing: Theme.gap

        Repeater {
            model: section.modelData.tiles

            delegate: CardTile {
                required property var modelData

                about: modelData
                section: section.index
                side: section.side
            }
        }
        Column {
            id: shares

            width: section.width - (section.modelData.tiles.length > 0 ? section.side + Theme.gap : 0)
            visible: section.isSum

            Repeater {
                model: section.modelData.shares

                delegate: RowLayout {
                    id: share

                    required property var modelData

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
                    Figure {
                        color: share.modelData.arrived ? Theme.text : Theme.muted
                        font.pixelSize: Theme.smallSize
                        text: share.modelData.figure
                    }
                }
            }
        }
    }
}
