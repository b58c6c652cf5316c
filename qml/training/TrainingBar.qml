import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The examples, the settings and the transport of the training.
RowLayout {
    id: bar

    required property TrainingActions actions
    readonly property Training training: Workbench.training
    property bool roomy

    spacing: 6

    Button {
        Layout.maximumWidth: (bar.roomy ? 150 : 110) * Theme.scale
        glyph: "open"
        highlighted: !bar.training.possible
        objectName: "examples"
        text: bar.training.settings.dataName || qsTr("Examples")
        tip: sources.visible ? "" : qsTr("What to train and test on")
        trailingGlyph: highlighted ? "" : "chevron-down"
        onClicked: sources.popup(0, height + 4)

        Menu {
            id: sources

            groups: [
                [bar.actions.chooseArchive, bar.actions.chooseFolder],
                [bar.actions.testArchive, bar.actions.testFolder]
            ]
            implicitWidth: 300
        }
    }
    IconButton {
        glyph: "sliders"
        objectName: "trainingSettings"
        text: qsTr("Loss, optimiser and batches")
        tip: settings.visible ? "" : text
        onClicked: settings.toggle()

        TrainingForm {
            id: settings

            y: -height - 4
        }
    }
    Button {
        Layout.preferredWidth: 80 * Theme.scale
        action: bar.actions.train
        glyph: bar.training.running ? "pause" : "play"
        highlighted: bar.training.possible
        objectName: "train"
    }
    Button {
        action: bar.actions.step
        glyph: "step"
        label: bar.roomy ? qsTr("One step") : ""
        objectName: "optimiserStep"
    }
    Button {
        accent: Theme.orange
        action: bar.actions.walk
        glyph: "play-back"
        highlighted: bar.training.walking
        label: bar.roomy ? qsTr("Walk") : ""
        objectName: "walk"
    }
    SmallFigure {
        Layout.fillWidth: true
        Layout.preferredWidth: 0
        color: bar.training.walking ? Theme.orange : Theme.muted
        horizontalAlignment: Text.AlignRight
        objectName: "trainingStatus"
        text: bar.training.status
    }
    IconButton {
        enabled: bar.actions.canSave
        glyph: "export"
        glyphColour: Workbench.document.unsaved ? Theme.blue : ink
        objectName: "saveTrained"
        text: qsTr("Save")
        tip: targets.visible ? "" : qsTr("Save the model or its weights")
        onClicked: targets.popup(width - targets.width, height + 4)

        Menu {
            id: targets

            groups: [[bar.actions.save, bar.actions.saveWeights]]
            implicitWidth: 300
        }
    }
}
