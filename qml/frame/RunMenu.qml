pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    required property Actions actions
    readonly property Menu budgets: Menu {
        implicitWidth: 180
        title: qsTr("Memory for kept tensors")

        Repeater {
            model: ["256M", "1G", "2G", "4G", "8G", "16G", "unlimited"]

            delegate: MenuItem {
                required property string modelData

                label: modelData === "unlimited" ? qsTr("No limit") : modelData.replace(/[MG]/, " $&iB")
                ticked: modelData === Workbench.preferences.memoryBudget

                onTriggered: Workbench.preferences.memoryBudget = modelData
            }
        }
    }
    readonly property Menu devices: Menu {
        implicitWidth: 420
        title: qsTr("Device")

        Repeater {
            model: Workbench.devices.items

            delegate: MenuItem {
                required property choice modelData

                label: modelData.title
                ticked: modelData.id === Workbench.devices.current
                onTriggered: Workbench.chooseDevice(modelData.id)
            }
        }
    }
    readonly property Menu precisions: Menu {
        implicitWidth: 420
        title: qsTr("Precision")

        Repeater {
            model: Workbench.devices.precisions

            delegate: MenuItem {
                required property choice modelData

                label: `${modelData.title}: ${modelData.note}`
                ticked: modelData.id === Workbench.devices.precision
                onTriggered: Workbench.devices.choosePrecision(modelData.id)
            }
        }
    }

    groups: [
        [actions.forward, actions.backward, actions.step, actions.stepBack, actions.stepInto, actions.leave, actions.stop, actions.cancel],
        [actions.breakpoint, actions.clearBreakpoints, actions.compare, actions.compareWithFolder, actions.watch, actions.searchPictures],
        [actions.nextToken, actions.differentiate, actions.check, actions.gradCam],
        [budgets, devices, precisions]
    ]
    implicitWidth: 420
    title: qsTr("&Run")
}
