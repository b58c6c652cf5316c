import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The playground's editor and variables.
Rectangle {
    id: pane

    required property Actions actions
    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    readonly property bool isLong: scriptDocument.isScript
    readonly property string advice: {
        if (scriptDocument.notation === ScriptDocument.Python)
            return Workbench.playground.script.awaitsRun ? qsTr("Ctrl+Enter runs this in your own Python, with no sandbox.") : qsTr("backward() marks the loss, and prints go to the console.");
        return isLong ? qsTr("It runs as you type. Ctrl+Space lists what you can call.") : "";
    }

    color: Theme.panel
    Component.onCompleted: {
        if (scriptDocument.active)
            beginning.restart();
    }

    Later {
        id: beginning

        onTriggered: editor.begin()
    }
    Connections {
        function onReplaced(): void {
            page.contentY = 0;
            if (pane.scriptDocument.mode === ScriptDocument.Playground)
                beginning.restart();
        }

        target: pane.scriptDocument
    }
    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        RowLayout {
            id: bar

            Layout.fillHeight: false
            Layout.leftMargin: 4
            Layout.preferredHeight: Theme.controlHeight + 18
            Layout.rightMargin: Theme.margin - 4
            spacing: 2

            Tabs {
                Layout.fillWidth: true
                Layout.preferredWidth: 0
                current: pane.scriptDocument.notation
                room: width
                titles: [qsTr("Formula"), qsTr("Script"), qsTr("Python")]
                Accessible.name: qsTr("Notation")
                onPicked: index => pane.scriptDocument.notation = index
            }
            IconButton {
                action: pane.actions.playground.open
                glyph: "open"
            }
            IconButton {
                action: pane.actions.playground.save
                glyph: "save"
            }
            IconButton {
                action: pane.actions.playground.present
                glyph: "present"
                glyphColour: Workbench.preferences.presenting ? Theme.blue : ink
            }
            Button {
                Layout.leftMargin: 4
                action: Workbench.playground.script.running && Workbench.jobs.slow ? pane.actions.playground.stop : pane.actions.playground.run
                glyph: action === pane.actions.playground.stop ? "stop" : "play"
                label: action === pane.actions.playground.stop ? qsTr("Stop") : qsTr("Run")
                objectName: "runScript"
                visible: pane.isLong
            }
        }
        Page {
            id: page

            Layout.fillHeight: true
            Layout.fillWidth: true
            objectName: "codePage"

            Editor {
                id: editor

                width: page.room
                height: pane.isLong ? Math.max(implicitHeight, page.height - Theme.margin) : implicitHeight
                onReached: (top, extent) => page.reveal(editor, top, extent)
            }
            Diagnosis {
                width: page.room
                visible: !pane.isLong && hasNews
            }
            Hint {
                width: page.room
                text: qsTr("Type a formula on each line, such as h = tanh(W @ x), or as in NumPy or PyTorch. A new name gets a slider or a grid, and the last line is differentiated. Step (F10) goes backward one node at a time.")
                visible: !pane.isLong
            }
            Variables {
                width: page.room
                actions: pane.actions.playground
                visible: !pane.isLong && Workbench.playground.controls.count > 0
            }
        }

        // A script may be long, so these stay in view below it.
        Page {
            Layout.fillWidth: true
            Layout.preferredHeight: Math.min(contentHeight, pane.height * 0.45)
            visible: pane.isLong && (fixed.hasNews || Workbench.playground.controls.count > 0)

            Diagnosis {
                id: fixed

                width: page.room
                visible: hasNews
            }
            Variables {
                width: page.room
                actions: pane.actions.playground
                visible: Workbench.playground.controls.count > 0
            }
        }
        Hint {
            Layout.bottomMargin: 6
            Layout.fillWidth: true
            Layout.leftMargin: Theme.margin
            Layout.preferredHeight: 3.1 * font.pixelSize
            Layout.rightMargin: Theme.margin
            elide: Text.ElideRight
            font.pixelSize: Theme.smallSize
            maximumLineCount: 2
            objectName: "callHelp"
            text: editor.help !== "" ? editor.help : pane.advice
        }
    }
}
