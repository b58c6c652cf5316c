import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    required property Actions actions
    readonly property Inspector inspector: Workbench.inspector
    readonly property bool hasSelection: Workbench.selection.entry >= 0
    readonly property bool showsTensor: hasSelection && (inspector.tab < Inspector.Details || inspector.tab === Inspector.Attention)
    property bool backward
    readonly property bool explains: backward && !Workbench.playground.document.active
    // In large type, the step needs the room that choosing another target would take.
    readonly property bool lectures: Workbench.preferences.presenting && Workbench.playground.document.active
    // A model's rows of buttons are longer than a script's, and grow with the type.
    readonly property int leastWidth: lectures ? Math.max(360, Math.min(430, Window.width - 936)) : Math.round(360 * (Workbench.playground.document.active ? 1 : Theme.scale))
    readonly property bool attends: inspector.attends && !backward
    // In the order of Inspector.Tab.
    readonly property var tabTitles: [qsTr("Output"), qsTr("Inputs"), qsTr("Weights"), qsTr("Details"), qsTr("Step"), qsTr("Explain"), qsTr("Attention")]
    readonly property var tabs: tabsWith(explains, attends)

    function tabsWith(explanation: bool, attention: bool): var {
        const all = [Inspector.Step, Inspector.Explain, Inspector.Outputs, Inspector.Inputs, Inspector.Weights, Inspector.Details, Inspector.Attention];
        return Array.from(all).filter(tab => (explanation || tab !== Inspector.Explain) && (attention || tab !== Inspector.Attention));
    }

    color: Theme.panel

    Connections {
        function onEditingWanted(): void {
            editor.toggle();
        }

        target: pane.actions.changing
    }
    Latch on backward {
        value: Workbench.runner.goesBackward
    }
    ColumnLayout {
        anchors.fill: parent
        anchors.margins: Theme.margin
        anchors.bottomMargin: 10
        anchors.topMargin: 12
        spacing: Theme.gap

        RowLayout {
            Layout.bottomMargin: -4
            Layout.fillHeight: false
            Layout.minimumHeight: Theme.controlHeight
            Layout.rightMargin: -6
            Layout.topMargin: -4
            spacing: 0

            Label {
                Layout.fillWidth: true
                elide: Text.ElideLeft
                font.pixelSize: Theme.titleSize
                font.weight: Font.DemiBold
                objectName: "inspectorTitle"
                text: pane.inspector.title
            }
            SmallFigure {
                Layout.maximumWidth: 0.7 * pane.width
                Layout.rightMargin: 6
                color: subtitle.color
                text: subtitle.text
                visible: !subtitle.visible
            }
            IconButton {
                glyph: Workbench.card.forward ? "play-back" : "play"
                objectName: "turnOver"
                text: Workbench.card.forward ? qsTr("This layer's backward step") : qsTr("This layer's forward step")
                visible: pane.backward && card.visible && !pane.lectures
                onClicked: Workbench.card.turnOver()
            }
            IconButton {
                action: pane.actions.watch
                glyph: "pin"
                glyphColour: Workbench.watches.pinned ? Theme.blue : ink
                objectName: "pin"
                visible: pane.hasSelection && !Workbench.playground.document.active
            }
            IconButton {
                action: pane.actions.changing.edit
                glyph: "pencil"
                objectName: "edit"
                visible: pane.hasSelection && !Workbench.playground.document.active

                ChangeEditor {
                    id: editor

                    actions: pane.actions.changing
                }
            }
        }
        SmallFigure {
            id: subtitle

            readonly property bool showsStep: card.visible

            Layout.fillWidth: true
            Layout.topMargin: -6
            color: !showsStep ? Theme.muted : Workbench.card.forward ? Theme.blue : Theme.orange
            objectName: "subtitle"
            text: showsStep ? Workbench.card.position : pane.inspector.subtitle
            visible: !pane.lectures || !showsStep
        }
        SourceLines {
            Layout.fillWidth: true
            rows: pane.height > 760 * Theme.scale ? 5 : 3
            visible: Workbench.source.place !== ""
        }
        TargetButton {
            Layout.fillWidth: true
            files: pane.actions.files
            visible: pane.backward && !pane.lectures
        }
        Tabs {
            Layout.fillWidth: true
            accent: pane.backward ? Theme.orange : Theme.blue
            current: pane.tabs.indexOf(pane.inspector.tab)
            padding: pane.tabs.length > 5 ? 6 : 8
            room: pane.width - 2 * Theme.margin
            titles: pane.tabs.map(tab => pane.tabTitles[tab])
            visible: pane.hasSelection || pane.backward
            onPicked: index => pane.inspector.tab = pane.tabs[index]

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
            prefix: choices.length > 1 ? qsTr("%1 of %2").arg(current + 1).arg(choices.length) : ""
            visible: pane.showsTensor && choices.length > (pane.inspector.tab === Inspector.Outputs || pane.inspector.tab === Inspector.Attention ? 1 : 0)
            onPicked: index => pane.inspector.current = index
        }
        StepCard {
            id: card

            actions: pane.actions
            compact: pane.lectures
            visible: pane.inspector.tab === Inspector.Step && Workbench.card.ready
        }
        ExplainPanel {
            files: pane.actions.files
            visible: pane.inspector.tab === Inspector.Explain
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
            text: pane.showsTensor ? pane.inspector.probe.note : !pane.hasSelection ? qsTr("Step (F10) or select a layer to see its rule.") : Workbench.card.forward ? qsTr("Nothing has been computed here. Step (F10), select a layer that has run, or see this tensor under Output.") : qsTr("The backward pass takes no step here. Select a layer on its way, or see this tensor's gradient under Output.")
            verticalAlignment: Text.AlignTop
            visible: pane.showsTensor ? !pane.inspector.probe.ready : pane.inspector.tab === Inspector.Step && !card.visible
        }
        DetailList {
            Layout.fillHeight: true
            Layout.fillWidth: true
            visible: !pane.showsTensor && pane.inspector.tab !== Inspector.Step && pane.inspector.tab !== Inspector.Explain
        }
    }
}
