pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    id: runMenu

    required property Actions actions

    implicitWidth: 420
    title: "&Run"

    MenuItem {
        action: runMenu.actions.forward
    }
    MenuItem {
        action: runMenu.actions.backward
    }
    MenuItem {
        action: runMenu.actions.step
    }
    MenuItem {
        action: runMenu.actions.stepBack
    }
    MenuItem {
        action: runMenu.actions.stepInto
    }
    MenuItem {
        action: runMenu.actions.leave
    }
    MenuItem {
        action: runMenu.actions.stop
    }
    MenuItem {
        action: runMenu.actions.cancel
    }
    MenuSeparator {}
    MenuItem {
        action: runMenu.actions.breakpoint
    }
    MenuItem {
        action: runMenu.actions.clearBreakpoints
    }
    MenuItem {
        action: runMenu.actions.compare
    }
    MenuItem {
        action: runMenu.actions.changing.watch
    }
    MenuItem {
        action: runMenu.actions.changing.searchPictures
    }
    MenuSeparator {}
    MenuItem {
        action: runMenu.actions.differentiate
    }
    MenuItem {
        action: runMenu.actions.check
    }
    MenuItem {
        action: runMenu.actions.gradCam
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
                required property choice modelData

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
                required property choice modelData

                label: `${modelData.title}: ${modelData.note}`
                ticked: modelData.id === Workbench.devices.precision
                onTriggered: Workbench.devices.choosePrecision(modelData.id)
            }
        }
    }
}
