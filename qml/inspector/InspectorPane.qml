import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    required property Actions actions
    readonly property Inspector inspector: Workbench.inspector
    readonly property bool hasSelection: Workbench.selection.entry >= 0
    readonly property bool showsTensor: hasSelection && inspector.tab !== Inspector.Details

    color: Theme.panel

    ColumnLayout {
        anchors.fill: parent
        anchors.margins: Theme.margin
        anchors.bottomMargin: 10
        anchors.topMargin: 12
        spacing: Theme.gap

        Label {
            Layout.fillWidth: true
            elide: Text.ElideLeft
            font.pixelSize: Theme.titleSize
            font.weight: Font.DemiBold
            objectName: "inspectorTitle"
            text: pane.inspector.title
        }
        Figure {
            Layout.fillWidth: true
            Layout.topMargin: -6
            font.pixelSize: Theme.smallSize
            text: pane.inspector.subtitle
        }
        Tabs {
            Layout.fillWidth: true
            current: pane.inspector.tab
            titles: ["Output", "Inputs", "Weights", "Details"]
            visible: pane.hasSelection
            onPicked: index => pane.inspector.tab = index

            Rectangle {
                anchors.bottom: parent.bottom
                z: -1
                width: parent.width
                height: 1
                color: Theme.line
            }
        }
        Picker {
            Layout.fillWidth: true
            choices: pane.inspector.tensors
            current: pane.inspector.current
            objectName: "tensor"
            prefix: choices.length > 1 ? `${current + 1} of ${choices.length}` : ""
            visible: pane.showsTensor && choices.length > (pane.inspector.tab === Inspector.Outputs ? 1 : 0)
            onPicked: index => pane.inspector.current = index
        }
        TensorPanel {
            actions: pane.actions
            probe: pane.inspector.probe
            visible: pane.showsTensor && probe.ready
        }
        Hint {
            Layout.fillHeight: true
            Layout.fillWidth: true
            Layout.margins: 24
            horizontalAlignment: Text.AlignHCenter
            objectName: "inspectorNote"
            text: pane.inspector.probe.note
            verticalAlignment: Text.AlignTop
            visible: pane.showsTensor && !pane.inspector.probe.ready
        }
        DetailList {
            Layout.fillHeight: true
            Layout.fillWidth: true
            model: pane.inspector.details
            visible: !pane.showsTensor
        }
    }
}
