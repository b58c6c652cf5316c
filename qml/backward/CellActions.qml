import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What can be done with the picked cell or channel: see its sum, differentiate it, or check its gradient.
ColumnLayout {
    id: cell

    required property Actions actions
    readonly property TensorProbe probe: Workbench.inspector.probe

    Layout.fillHeight: false
    spacing: 4

    Flow {
        Layout.fillWidth: true
        spacing: 4

        Button {
            objectName: "valueSum"
            text: qsTr("Its sum")
            visible: Workbench.cell.canShowInspected && Workbench.inspector.tab !== Inspector.Weights
            onClicked: Workbench.cell.showInspected(false)
        }
        Button {
            objectName: "gradientSum"
            text: qsTr("Its gradient's")
            visible: Workbench.cell.canShowInspected && Workbench.inspector.gradient.ready
            onClicked: Workbench.cell.showInspected(true)
        }
        Button {
            action: cell.actions.differentiate
            glyph: "play-back"
            glyphColour: Theme.orange
            label: cell.probe.cellText ? qsTr("From this cell") : qsTr("From the mean")
            visible: Workbench.inspector.tab !== Inspector.Weights
        }
        Button {
            action: cell.actions.check
            objectName: "check"
            visible: Workbench.inspector.gradient.ready
        }
    }
    Label {
        Layout.fillWidth: true
        color: Workbench.check.agrees ? Theme.green : Theme.red
        objectName: "verdict"
        text: Workbench.check.verdict
        visible: text !== ""
    }
    SmallFigure {
        Layout.fillWidth: true
        text: Workbench.check.figures
        visible: text !== ""
    }
}
