pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What the script printed, and a line at which to ask about its variables.
ColumnLayout {
    id: terminal

    property list<string> history
    property int recalled: 0

    function recall(move: int): void {
        recalled = Math.max(0, Math.min(history.length, recalled + move));
        prompt.text = history[recalled] ?? "";
    }

    spacing: 4

    Later {
        id: scrolling

        onTriggered: list.positionViewAtEnd()
    }
    ScrollList {
        id: list

        Layout.fillHeight: true
        Layout.fillWidth: true
        model: terminal.visible ? Workbench.playground.script.output : []
        objectName: "console"
        Accessible.role: Accessible.List
        Accessible.name: qsTr("Console")
        onModelChanged: scrolling.restart()

        delegate: CopyableText {
            required property consoleRow modelData

            width: list.width - 8
            color: [Theme.text, Theme.orange, Theme.muted, Theme.blue, Theme.red][modelData.kind]
            font.family: Theme.figureFamily
            font.pixelSize: Theme.figureSize
            text: (modelData.kind === 2 ? "› " : "") + modelData.text
        }
    }
    FigureField {
        id: prompt

        Layout.bottomMargin: Theme.gap
        Layout.fillWidth: true
        glyph: "chevron-right"
        objectName: "prompt"
        placeholderText: Workbench.playground.document.notation === ScriptDocument.Python ? qsTr("Ask, as in x.shape or x.grad") : qsTr("Ask, as in x.value or grad(x)")
        Keys.onDownPressed: terminal.recall(1)
        Keys.onUpPressed: terminal.recall(-1)
        onAccepted: {
            Workbench.playground.script.ask(text);
            terminal.history = Array.from(terminal.history).concat(text);
            terminal.recall(terminal.history.length);
        }
    }
}
