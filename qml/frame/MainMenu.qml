pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.MenuBar {
    id: bar

    required property Actions actions
    readonly property var metrics: steady.value
    readonly property Latch steady: Latch {
        source: Workbench.graph.metrics
    }

    implicitWidth: contentWidth
    implicitHeight: Theme.controlHeight

    contentItem: Row {
        Repeater {
            model: bar.contentModel
        }
    }
    delegate: T.MenuBarItem {
        id: item

        implicitWidth: implicitContentWidth + 14
        implicitHeight: Theme.controlHeight
        hoverEnabled: true

        background: Rectangle {
            color: item.highlighted ? Theme.hover : "transparent"
            radius: Theme.radius
        }
        contentItem: Label {
            color: item.highlighted ? Theme.text : Theme.muted
            horizontalAlignment: Text.AlignHCenter
            text: item.text.replace("&", "")
        }
    }

    Menu {
        implicitWidth: 330
        title: "&File"

        MenuItem {
            action: bar.actions.open
        }
        Menu {
            enabled: Workbench.preferences.recent.length > 0
            title: "Open recent"

            Repeater {
                model: Workbench.preferences.recent

                delegate: MenuItem {
                    required property var modelData

                    label: modelData.name
                    onTriggered: Workbench.open(modelData.file)
                }
            }
            MenuSeparator {}
            MenuItem {
                text: "Clear the list"
                onTriggered: Workbench.preferences.forgetRecent()
            }
        }
        Menu {
            title: "Open sample"

            Repeater {
                model: Workbench.document.samples

                delegate: MenuItem {
                    required property int index
                    required property var modelData

                    label: modelData.title
                    onTriggered: Workbench.document.openSample(index)
                }
            }
        }
        MenuItem {
            action: bar.actions.reload
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.training.save
        }
        MenuItem {
            action: bar.actions.changing.saveWorkspace
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.chooseInput
        }
        MenuItem {
            action: bar.actions.chooseClassNames
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.exportValues
        }
        MenuItem {
            action: bar.actions.exportPicture
        }
        MenuItem {
            action: bar.actions.exportGraph
        }
        MenuItem {
            action: bar.actions.changing.exportTable
        }
        MenuItem {
            action: bar.actions.changing.exportTimeline
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.close
        }
        MenuItem {
            action: bar.actions.quit
        }
    }
    EditMenu {
        actions: bar.actions.changing
    }
    Menu {
        implicitWidth: 420
        title: "&Run"

        MenuItem {
            action: bar.actions.forward
        }
        MenuItem {
            action: bar.actions.backward
        }
        MenuItem {
            action: bar.actions.step
        }
        MenuItem {
            action: bar.actions.stepBack
        }
        MenuItem {
            action: bar.actions.stepInto
        }
        MenuItem {
            action: bar.actions.leave
        }
        MenuItem {
            action: bar.actions.stop
        }
        MenuItem {
            action: bar.actions.cancel
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.breakpoint
        }
        MenuItem {
            action: bar.actions.clearBreakpoints
        }
        MenuItem {
            action: bar.actions.compare
        }
        MenuItem {
            action: bar.actions.changing.watch
        }
        MenuItem {
            action: bar.actions.changing.searchPictures
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.differentiate
        }
        MenuItem {
            action: bar.actions.check
        }
        MenuItem {
            action: bar.actions.gradCam
        }
        MenuSeparator {}
        Menu {
            implicitWidth: 180
            title: "Memory for kept tensors"

            Repeater {
                model: ["256M", "1G", "2G", "4G", "8G", "16G", "unlimited"]

                delegate: MenuItem {
                    required property string modelData

                    label: modelData === "unlimited" ? "No limit" : modelData.replace(/[MG]/, " $&iB")
                    ticked: modelData === Workbench.preferences.memoryBudget

                    onTriggered: Workbench.preferences.memoryBudget = modelData
                }
            }
        }
        Menu {
            implicitWidth: 420
            title: "Device"

            Repeater {
                model: Workbench.devices.items

                delegate: MenuItem {
                    required property var modelData

                    label: modelData.title
                    ticked: modelData.id === Workbench.devices.current
                    onTriggered: Workbench.chooseDevice(modelData.id)
                }
            }
        }
        Menu {
            implicitWidth: 420
            title: "Precision"

            Repeater {
                model: Workbench.devices.precisions

                delegate: MenuItem {
                    required property var modelData

                    label: `${modelData.title}: ${modelData.note}`
                    ticked: modelData.id === Workbench.devices.precision
                    onTriggered: Workbench.devices.choosePrecision(modelData.id)
                }
            }
        }
    }
    TrainingMenu {
        actions: bar.actions.training
    }
    PlaygroundMenu {
        actions: bar.actions.playground
    }
    Menu {
        implicitWidth: 300
        title: "&View"

        MenuItem {
            action: bar.actions.playground.showModel
        }
        MenuItem {
            action: bar.actions.playground.showPlayground
        }
        MenuItem {
            action: bar.actions.playground.showLessons
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.search
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.fit
        }
        MenuItem {
            action: bar.actions.zoomIn
        }
        MenuItem {
            action: bar.actions.zoomOut
        }
        MenuItem {
            action: bar.actions.actualSize
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.toggleGroup
        }
        MenuItem {
            action: bar.actions.expandAll
        }
        MenuItem {
            action: bar.actions.collapseAll
        }
        Menu {
            title: "Panel"

            Repeater {
                model: [["Timeline", 0], ["Profile", 1], ["Roofline", -1], ["Gradient flow", 2], ["Problems", 7], ["Compare", 8], ["Train", 5], ["Parameters", 6], ["Changes", 9], ["Watch", 10], ["Pictures", 11]]

                delegate: MenuItem {
                    required property var modelData

                    enabled: bar.actions.hasModel
                    label: modelData[0]

                    onTriggered: bar.actions.pageRequested(modelData[1])
                }
            }
        }
        Menu {
            title: "Inspector"

            Repeater {
                model: [["Output", Inspector.Outputs], ["Inputs", Inspector.Inputs], ["Weights", Inspector.Weights], ["Details", Inspector.Details], ["Attention", Inspector.Attention]]

                delegate: MenuItem {
                    required property var modelData

                    enabled: modelData[1] === Inspector.Attention ? Workbench.inspector.attends : Workbench.selection.entry >= 0
                    label: modelData[0]

                    onTriggered: Workbench.inspector.tab = modelData[1]
                }
            }
        }
        Menu {
            title: "Colour by"

            Repeater {
                model: bar.metrics.length

                delegate: MenuItem {
                    required property int index

                    label: bar.metrics[index]?.title ?? ""
                    ticked: index === Workbench.graph.metric
                    onTriggered: Workbench.graph.metric = index
                }
            }
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.previousChannel
        }
        MenuItem {
            action: bar.actions.nextChannel
        }
        MenuItem {
            action: bar.actions.allChannels
        }
        MenuItem {
            action: bar.actions.changing.field
        }
        MenuSeparator {}
        MenuItem {
            action: bar.actions.theme
        }
        MenuItem {
            action: bar.actions.playground.present
        }
    }
    Menu {
        title: "&Help"

        MenuItem {
            action: bar.actions.commands
            objectName: "palette"
        }
        MenuItem {
            action: bar.actions.help
        }
    }
}
