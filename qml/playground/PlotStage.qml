pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The script's plots in the place of the graph. The first is the largest, and the others stand beside or below it.
Rectangle {
    id: stage

    required property PlotActions actions
    readonly property int count: Workbench.playground.player.plots.length

    color: Theme.panel
    objectName: "plotStage"

    Item {
        id: floor

        readonly property int spacing: Theme.margin
        readonly property bool stacks: stage.count > 1 && first.wide

        anchors.fill: parent
        anchors.bottomMargin: bar.height + 2 * Theme.gap
        anchors.margins: Theme.margin

        PlotCard {
            id: first

            width: stage.count === 1 || floor.stacks ? floor.width : Math.round(0.63 * floor.width)
            height: floor.stacks ? Math.round(0.6 * floor.height) : floor.height
            files: stage.actions.files
            index: 0
            magnification: 1.12
        }
        ScrollArea {
            id: others

            readonly property int across: floor.stacks ? Math.max(1, Math.min(stage.count - 1, 3)) : 1
            readonly property int down: Math.max(1, Math.min(Math.ceil((stage.count - 1) / across), floor.stacks ? 1 : 3))

            x: floor.stacks ? 0 : first.width + floor.spacing
            y: floor.stacks ? first.height + Theme.margin : 0
            width: floor.width - x
            height: floor.height - y
            contentHeight: grid.height
            visible: stage.count > 1

            Grid {
                id: grid

                columns: others.across
                spacing: Theme.margin

                Repeater {
                    model: Math.max(0, stage.count - 1)

                    delegate: Item {
                        id: place

                        required property int index

                        width: Math.floor((others.width + grid.spacing) / others.across) - grid.spacing
                        height: Math.min(Math.floor((others.height + grid.spacing) / others.down) - grid.spacing, Math.round(1.3 * width))

                        PlotCard {
                            anchors.fill: parent
                            files: stage.actions.files
                            index: place.index + 1
                        }
                    }
                }
            }
        }
    }
    RowLayout {
        id: bar

        anchors.bottom: parent.bottom
        anchors.bottomMargin: Theme.gap
        x: Theme.margin
        width: stage.width - 2 * x
        spacing: Theme.margin

        PlayerBar {
            id: player

            actions: stage.actions
        }
        Item {
            Layout.fillWidth: true
            visible: !player.visible
        }
        Button {
            action: stage.actions.enlarge
            glyph: "collapse"
        }
    }
}
