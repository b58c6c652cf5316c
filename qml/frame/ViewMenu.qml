pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    id: viewMenu

    required property Actions actions
    property list<string> metrics

    implicitWidth: 300
    title: "&View"

    Latch on metrics {
        value: Workbench.graph.metrics
    }

    MenuItem {
        action: viewMenu.actions.playground.showModel
    }
    MenuItem {
        action: viewMenu.actions.playground.showPlayground
    }
    MenuItem {
        action: viewMenu.actions.playground.showLessons
    }
    MenuSeparator {}
    MenuItem {
        action: viewMenu.actions.search
    }
    MenuSeparator {}
    MenuItem {
        action: viewMenu.actions.fit
    }
    MenuItem {
        action: viewMenu.actions.zoomIn
    }
    MenuItem {
        action: viewMenu.actions.zoomOut
    }
    MenuItem {
        action: viewMenu.actions.actualSize
    }
    MenuSeparator {}
    MenuItem {
        action: viewMenu.actions.toggleGroup
    }
    MenuItem {
        action: viewMenu.actions.expandAll
    }
    MenuItem {
        action: viewMenu.actions.collapseAll
    }
    Menu {
        title: "Panel"

        Repeater {
            model: ["Timeline", "Profile", "Roofline", "Gradient flow", "Problems", "Compare", "Train", "Parameters", "Changes", "Watch", "Pictures"]

            delegate: MenuItem {
                required property string modelData

                enabled: viewMenu.actions.hasModel
                label: modelData

                onTriggered: viewMenu.actions.pageRequested(modelData)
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
            model: viewMenu.metrics.length

            delegate: MenuItem {
                required property int index

                label: viewMenu.metrics[index] ?? ""
                ticked: index === Workbench.graph.metric
                onTriggered: Workbench.graph.metric = index
            }
        }
    }
    MenuSeparator {}
    MenuItem {
        action: viewMenu.actions.previousChannel
    }
    MenuItem {
        action: viewMenu.actions.nextChannel
    }
    MenuItem {
        action: viewMenu.actions.allChannels
    }
    MenuItem {
        action: viewMenu.actions.changing.field
    }
    MenuSeparator {}
    MenuItem {
        action: viewMenu.actions.toggleSide
    }
    MenuItem {
        action: viewMenu.actions.toggleDrawer
    }
    MenuItem {
        action: viewMenu.actions.theme
    }
    MenuItem {
        action: viewMenu.actions.playground.present
    }
}
