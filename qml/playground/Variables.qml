pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A slider or a grid for each of the script's variables, and gradient descent on them.
Column {
    id: variables

    required property PlaygroundActions actions

    spacing: 2

    RowLayout {
        width: variables.width

        Heading {
            Layout.fillWidth: true
            text: qsTr("Variables")
        }
        IconButton {
            enabled: Workbench.playground.controls.moved
            glyph: "restart"
            text: qsTr("Put the values back")
            onClicked: Workbench.playground.controls.reset()
        }
    }
    Repeater {
        model: variables.visible ? Workbench.playground.controls : null

        delegate: RowLayout {
            id: control

            required property int index
            required property string name
            required property var values
            required property int columns
            required property bool isGrid
            required property real minimum
            required property real maximum
            required property real step
            required property bool isTensor
            required property bool learns
            readonly property real notch: step > 0 ? step : Math.pow(10, Math.floor(Math.log10((maximum - minimum) / 300)))
            readonly property real room: variables.width - label.implicitWidth - 64 * Theme.scale
            // A long vector wraps round; a matrix keeps its rows.
            readonly property int across: columns < values.length ? columns : Math.ceil(columns / Math.ceil(columns * 50 * Theme.scale / Math.max(room, 50)))

            width: variables.width
            spacing: Theme.gap

            Label {
                id: label

                Layout.alignment: Qt.AlignTop
                Layout.maximumWidth: variables.width / 3
                Layout.minimumWidth: 24 * Theme.scale
                Layout.preferredHeight: Theme.controlHeight
                font.family: Theme.figureFamily
                font.pixelSize: Theme.codeSize
                text: control.name
            }
            Slider {
                Layout.fillWidth: true
                from: control.minimum
                objectName: `slider ${control.name}`
                shown: control.values[0]
                stepSize: control.notch
                to: control.maximum
                visible: !control.isGrid
                Accessible.name: control.name
                onPicked: number => Workbench.playground.controls.setValue(control.index, 0, Math.abs(number) < 1e-9 ? 0 : number)
            }
            Grid {
                Layout.bottomMargin: control.isGrid ? 4 : 0
                Layout.fillWidth: control.isGrid
                Layout.preferredWidth: control.isGrid ? 0 : implicitWidth
                Layout.topMargin: control.isGrid ? 2 : 0
                columns: control.across
                spacing: 2

                Repeater {
                    model: control.values.length

                    delegate: NumberCell {
                        required property int index

                        width: control.isGrid ? Math.min(implicitWidth, control.room / control.across - 2) : implicitWidth
                        name: control.isGrid ? qsTr("%1, cell %2").arg(control.name).arg(index) : control.name
                        number: control.values[index] ?? 0
                        objectName: `cell ${control.name} ${index}`
                        step: control.step > 0 ? control.step : control.isGrid ? 0.1 : 10 * control.notch
                        onPicked: number => Workbench.playground.controls.setValue(control.index, index, Math.abs(number) < 1e-9 ? 0 : number)
                    }
                }
            }
            IconButton {
                Layout.alignment: Qt.AlignTop
                Layout.leftMargin: -6
                glyph: control.learns ? "unlocked" : "locked"
                glyphColour: control.learns ? Theme.tinted(Theme.muted, 0.6) : Theme.orange
                objectName: `lock ${control.name}`
                text: (control.learns ? qsTr("Keep %1 as it is in a gradient step") : qsTr("Let a gradient step move %1")).arg(control.name)
                visible: control.isTensor
                onClicked: Workbench.playground.controls.setLearns(control.index, !control.learns)
            }
        }
    }
    RowLayout {
        height: Theme.controlHeight + 10
        spacing: 6
        visible: Workbench.playground.controls.canLearn

        Button {
            action: variables.actions.descend
            autoRepeat: true
        }
        Hint {
            text: qsTr("rate")
        }
        NumberCell {
            name: qsTr("Learning rate")
            number: variables.actions.rate
            step: 0.01
            onPicked: number => variables.actions.rate = Math.max(0, number)
        }
    }
}
