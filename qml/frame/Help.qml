pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.Views

Popover {
    id: help

    readonly property var sections: [
        {title: qsTr("Graph"), rows: [[qsTr("Drag, or wheel"), qsTr("Pan")], [qsTr("Ctrl+wheel, or pinch"), qsTr("Zoom")], [qsTr("Arrow keys"), qsTr("Follow the edges")], [qsTr("Double-click, or Enter"), qsTr("Expand or collapse a group")], [qsTr("Click left of a layer"), qsTr("Toggle a breakpoint")]]},
        {title: qsTr("Heatmaps"), rows: [[qsTr("Click a tile"), qsTr("See one channel")], [qsTr("Ctrl+wheel on the tiles"), qsTr("Change their size")], [qsTr("Wheel on one channel"), qsTr("Zoom in to the numbers")], [qsTr("Click, or arrow keys"), qsTr("Pick a cell")]]},
        {title: qsTr("Timeline"), rows: [[qsTr("Wheel, and drag"), qsTr("Zoom and pan")], [qsTr("Double-click"), qsTr("Zoom to a span, or back out")]]}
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
            text: qsTr("Tensorscope %1").arg(Qt.application.version)
        }
        Hint {
            text: qsTr("The menus list every action with its key. Beyond those:")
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
            text: qsTr("The samples were trained on Fashion-MNIST, by Zalando Research.")
        }
    }
}
