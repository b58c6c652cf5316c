pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The pictures that come with a sample.
Flow {
    id: examples

    readonly property string chosenFile: Workbench.inputs.items[0]?.file ?? ""

    leftPadding: 2
    spacing: 2

    Repeater {
        model: Workbench.inputs.examples

        delegate: T.AbstractButton {
            id: example

            required property namedPicture modelData

            width: 36
            height: 36
            focusPolicy: Qt.TabFocus
            hoverEnabled: true
            objectName: `example ${modelData.name}`
            padding: 3
            Accessible.role: Accessible.Button
            Accessible.name: modelData.name
            onClicked: Workbench.inputs.chooseFile(-1, modelData.file)

            background: Rectangle {
                border.color: examples.chosenFile === example.modelData.file ? Theme.blue : example.hovered || example.visualFocus ? Theme.muted : "transparent"
                color: "transparent"
                radius: Theme.radius + 1
            }
            contentItem: PictureItem {
                picture: example.modelData.picture
                radius: 4
            }
        }
    }
}
