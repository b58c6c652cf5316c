pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// The sum that made one cell, term by term.
Surface {
    id: card

    required property real tallest
    readonly property list<sumRow> rows: Workbench.cell.rows
    readonly property bool picked: Workbench.cell.length > 0

    height: Math.min(tallest, bar.height + lines.height + 16)
    objectName: "sum"
    visible: Workbench.cell.shown

    MouseArea {
        anchors.fill: parent
        hoverEnabled: true
        onWheel: event => event.accepted = true
    }
    Item {
        id: bar

        width: card.width
        height: Theme.controlHeight + 4

        IconButton {
            id: back

            x: 4
            y: 4
            glyph: "chevron-left"
            objectName: "sumBack"
            text: qsTr("Back to the last cell")
            visible: Workbench.cell.length > 1
            onClicked: Workbench.cell.goBack()
        }
        Hint {
            x: back.visible ? back.width + 6 : 12
            y: 4
            height: Theme.controlHeight
            text: card.picked ? qsTr("Click a number to follow it") : qsTr("Click the cell to keep its sum")
        }
        IconButton {
            x: card.width - width - 4
            y: 4
            glyph: "close"
            text: qsTr("Hide the sum")
            visible: card.picked
            onClicked: Workbench.cell.close()
        }
    }
    ScrollArea {
        anchors.fill: parent
        anchors.bottomMargin: 8
        anchors.topMargin: bar.height
        contentHeight: lines.height

        Column {
            id: lines

            x: 12
            width: card.width - 26

            Hint {
                width: lines.width
                color: Theme.text
                text: Workbench.cell.refusal
                visible: text !== ""
            }
            Repeater {
                model: card.rows

                delegate: Item {
                    id: row

                    required property sumRow modelData
                    required property int index

                    width: lines.width
                    height: Math.max(factors.height, figure.height + 4) + (modelData.isHead ? (index > 0 ? 14 : 4) : 1)
                    Accessible.role: Accessible.ListItem
                    Accessible.name: modelData.spoken

                    Rectangle {
                        y: 6
                        width: row.width
                        height: 1
                        color: Theme.line
                        visible: row.modelData.isHead && row.index > 0
                    }
                    Figure {
                        anchors.baseline: figure.baseline
                        width: row.width - figure.width - Theme.gap
                        color: row.modelData.isHead ? Theme.text : Theme.muted
                        font.pixelSize: row.modelData.isHead ? Theme.codeSize : Theme.figureSize
                        font.weight: row.modelData.isHead ? Font.DemiBold : Font.Normal
                        leftPadding: row.modelData.isHead ? 0 : 3
                        objectName: `sum row ${row.index}`
                        text: row.modelData.text
                    }
                    Flow {
                        id: factors

                        width: row.width - figure.width

                        Repeater {
                            model: row.modelData.factors

                            delegate: SumFactor {}
                        }
                    }
                    Figure {
                        id: figure

                        anchors.bottom: row.bottom
                        anchors.bottomMargin: 3
                        anchors.right: row.right
                        color: !row.modelData.isHead ? Theme.text : row.modelData.isGradient ? Theme.orange : Theme.blue
                        font.pixelSize: Theme.codeSize
                        font.weight: row.modelData.isHead ? Font.DemiBold : Font.Normal
                        objectName: `sum figure ${row.index}`
                        text: row.modelData.figure
                    }
                }
            }
        }
    }
}
