import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Says which body is open, and goes to its other iterations or back out.
Rectangle {
    id: bar

    required property Actions actions

    implicitHeight: 40
    color: Theme.panel
    visible: Workbench.trail.inside

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: Theme.gap
        anchors.rightMargin: Theme.margin
        spacing: Theme.gap

        Button {
            action: bar.actions.leave
            glyph: "chevron-left"
            label: qsTr("Leave")
        }
        Label {
            Layout.fillWidth: true
            elide: Text.ElideLeft
            font.weight: Font.DemiBold
            objectName: "trail"
            text: Workbench.trail.path
        }
        Label {
            Layout.maximumWidth: bar.width / 3
            color: Theme.orange
            font.pixelSize: Theme.figureSize
            objectName: "trailNote"
            text: Workbench.trail.note
        }
        Picker {
            titles: Array.from(Workbench.trail.bodies)
            current: Workbench.trail.body
            objectName: "body"
            visible: titles.length > 1
            onPicked: index => Workbench.trail.body = index
        }
        RowLayout {
            Layout.fillWidth: false
            spacing: 2
            visible: Workbench.trail.iterations > 1

            Hint {
                text: qsTr("Iteration")
            }
            Stepper {
                maximum: Workbench.trail.iterations - 1
                name: qsTr("Iteration")
                value: Workbench.trail.iteration
                onPicked: iteration => Workbench.trail.iteration = iteration
            }
            Hint {
                objectName: "iterations"
                text: qsTr("of 0…%1").arg(Workbench.trail.iterations - 1)
            }
        }
    }
    Rectangle {
        anchors.bottom: parent.bottom
        width: bar.width
        height: 1
        color: Theme.line
    }
}
