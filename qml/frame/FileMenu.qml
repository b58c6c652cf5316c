pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

Menu {
    required property Actions actions
    readonly property Menu recent: Menu {
        enabled: Workbench.preferences.recent.length > 0
        title: qsTr("Open recent")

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
            text: qsTr("Clear the list")
            onTriggered: Workbench.preferences.forgetRecent()
        }
    }
    readonly property Menu samples: Menu {
        title: qsTr("Open sample")

        Repeater {
            model: Workbench.document.samples

            delegate: MenuItem {
                required property int index
                required property sample modelData

                label: modelData.title
                onTriggered: Workbench.document.openSample(index)
            }
        }
    }

    groups: [
        [actions.open, actions.openFolder, actions.playground.open, actions.playground.lessons.openCourse, recent, samples, actions.reload],
        [actions.training.save, actions.training.saveWeights, actions.exporting.saveWorkspace],
        [actions.chooseInput, actions.chooseClassNames, actions.training.loadWeights],
        [actions.exporting.exportPage, actions.exporting.exportAnimation, actions.exporting.exportCard],
        [actions.exporting.exportValues, actions.exporting.exportPicture, actions.exporting.exportGraph, actions.exporting.exportTable, actions.exporting.exportTimeline],
        [actions.close, actions.quit]
    ]
    implicitWidth: 400
    title: qsTr("&File")
}
