pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.Views

Popover {
    id: help

    readonly property var sections: [
        {title: "Graph", rows: [["Drag, or wheel", "Pan"], ["Ctrl+wheel, or pinch", "Zoom"], ["Arrow keys", "Follow the edges"], ["Double-click, or Enter", "Expand or collapse a group"], ["Click left of a layer", "Toggle a breakpoint"]]},
        {title: "Heatmaps", rows: [["Click a tile", "See one channel"], ["Ctrl+wheel on the tiles", "Change their size"], ["Wheel on one channel", "Zoom in to the numbers"], ["Click, or arrow keys", "Pick a cell"]]},
        {title: "Timeline", rows: [["Wheel, and drag", "Zoom and pan"], ["Double-click", "Zoom to a span, or back out"]]}
    ]

    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2)
    closePolicy: T.Popup.CloseOnEscape | T.Popup.CloseOnPressOutside
    padding: 22

    contentItem: ColumnLayout {
        spacing: 6

        Label {
            font.pixelSize: Theme.titleSize
            font.weight: Font.DemiBold
            text: `Tensorscope ${Qt.application.version}`
        }
        Hint {
            text: "The menus list every action with its key. Beyond those:"
        }
        Repeater {
            model: help.sections

            delegate: ColumnLayout {
                id: section

                required property var modelData

                Heading {
                    Layout.topMargin: Theme.gap
                    text: section.modelData.title
                }
                Repeater {
                    model: section.modelData.rows

                    delegate: RowLayout {
                        id: row

                        required property var modelData

                        Label {
                            Layout.preferredWidth: 190
                            color: Theme.muted
                            text: row.modelData[0]
                        }
                        Label {
                            text: row.modelData[1]
                        }
                    }
                }
            }
        }
        Hint {
            Layout.topMargin: Theme.margin
            text: "The samples were trained on Fashion-MNIST, by Zalando Research."
        }
    }
}
