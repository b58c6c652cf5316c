pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    id: viewMenu

    required property Actions actions
    property list<string> metrics
    readonly property Menu panels: Menu {
        applies: viewMenu.actions.runsModel
        title: qsTr("Panel")

        Repeater {
            model: viewMenu.actions.pages.concat(viewMenu.actions.pages.indexOf("Profile") < 0 ? [] : ["Roofline"])

            delegate: MenuItem {
                required property string modelData

                label: modelData

                onTriggered: viewMenu.actions.pageRequested(modelData)
            }
        }
    }
    readonly property Menu tabs: Menu {
        applies: viewMenu.actions.isWorking
        title: qsTr("Inspector")

        Repeater {
            model: [[qsTr("Output"), Inspector.Outputs], [qsTr("Inputs"), Inspector.Inputs], [qsTr("Weights"), Inspector.Weights], [qsTr("Details"), Inspector.Details], [qsTr("Attention"), Inspector.Attention]]

            delegate: MenuItem {
                required property var modelData

                enabled: modelData[1] === Inspector.Attention ? Workbench.inspector.attends : Workbench.selection.entry >= 0
                label: modelData[0]

                onTriggered: Workbench.inspector.tab = modelData[1]
            }
        }
    }
    readonly property Menu colourings: Menu {
        applies: Workbench.document.isOpen
        title: qsTr("Colour by")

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

    groups: [
        [actions.playground.showModel, actions.playground.showPlayground, actions.playground.showLessons],
        [actions.search],
        [actions.fit, actions.zoomIn, actions.zoomOut, actions.actualSize],
        [actions.toggleGroup, actions.expandAll, actions.collapseAll, actions.foldAlike, actions.auxiliaryEdges, panels, tabs, colourings],
        [actions.previousChannel, actions.nextChannel, actions.allChannels, actions.field],
        [actions.toggleSide, actions.toggleDrawer, actions.theme, actions.playground.present]
    ]
    implicitWidth: 300
    title: qsTr("&View")

    Latch on metrics {
        value: Workbench.graph.metrics
    }
}
