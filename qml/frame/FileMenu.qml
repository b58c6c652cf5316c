pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    id: fileMenu

    required property Actions actions

    implicitWidth: 330
    title: "&File"

    MenuItem {
        action: fileMenu.actions.open
    }
    Menu {
        enabled: Workbench.preferences.recent.length > 0
        title: "Open recent"

        Repeater {
            model: Workbench.preferences.recent

            delegate: MenuItem {
                required property choice modelData

                label: modelData.title
                onTriggered: Workbench.open(modelData.id)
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
                required property namedPicture modelData

                label: modelData.name
                onTriggered: Workbench.document.openSample(index)
            }
        }
    }
    MenuItem {
        action: fileMenu.actions.reload
    }
    MenuSeparator {}
    MenuItem {
        action: fileMenu.actions.training.save
    }
    MenuItem {
        action: fileMenu.actions.changing.saveWorkspace
    }
    MenuSeparator {}
    MenuItem {
        action: fileMenu.actions.chooseInput
    }
    MenuItem {
        action: fileMenu.actions.chooseClassNames
    }
    MenuSeparator {}
    MenuItem {
        action: fileMenu.actions.exportValues
    }
    MenuItem {
        action: fileMenu.actions.exportPicture
    }
    MenuItem {
        action: fileMenu.actions.exportGraph
    }
    MenuItem {
        action: fileMenu.actions.changing.exportTable
    }
    MenuItem {
        action: fileMenu.actions.changing.exportTimeline
    }
    MenuSeparator {}
    MenuItem {
        action: fileMenu.actions.close
    }
    MenuItem {
        action: fileMenu.actions.quit
    }
}
