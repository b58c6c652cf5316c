pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// The document's text, with line numbers, the shape that each line made, and the line of an error.
Rectangle {
    id: editor

    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    readonly property int cursorLine: code.lineAt(edit.cursorPosition)
    readonly property int gutter: Math.round(Theme.codeSize * (0.62 * String(code.lines.length).length + 1.5))
    readonly property int inset: 8
    readonly property list<string> shapes: Array.from(Workbench.playground.script.shapes)
    readonly property var selectedLines: Workbench.playground.trace.selectedLines
    readonly property real lineHeight: Math.ceil(metrics.height)
    readonly property bool isPython: scriptDocument.notation === ScriptDocument.Python
    readonly property string indent: isPython ? "    " : "  "
    property bool loading: false
    // Whether the text has been typed in since it was opened. Until then, the card stays at the pass's step.
    property bool touched: false
    property string known
    property string key
    // The help for the call that the cursor is in.
    readonly property string help: edit.activeFocus ? completer.call : ""

    // This place of the editor should be in view.
    signal reached(real top, real extent)
    signal entered

    function load(): void {
        loading = true;
        touched = false;
        // Dropping one's changes can be undone.
        if (key === scriptDocument.key && edit.text !== scriptDocument.text)
            code.rewrite(scriptDocument.text, false);
        else
            edit.text = scriptDocument.text;
        key = scriptDocument.active ? scriptDocument.key : "";
        edit.cursorPosition = scriptDocument.isScript || scriptDocument.mode === ScriptDocument.Lessons ? 0 : edit.length;
        loading = false;
    }

    function begin(): void {
        edit.forceActiveFocus();
    }

    function showSelectedLine(): void {
        const row = selectedLines.length > 0 ? selectedLines[0] - 1 : -1;
        if (row >= 0 && row < rows.rects.length)
            reached(inset + rows.rects[row].y, rows.rects[row].height);
    }

    function type(text: string): void {
        edit.remove(edit.selectionStart, edit.selectionEnd);
        edit.insert(edit.cursorPosition, text);
    }

    function breakLine(): void {
        const before = edit.getText(code.startOf(cursorLine), edit.cursorPosition);
        type(`\n${before.match(/^\s*/)[0]}${(isPython ? /[{([:]\s*$/ : /[{([]\s*$/).test(before) ? indent : ""}`);
    }

    function press(event: KeyEvent): void {
        const modifiers = event.modifiers & ~Qt.KeypadModifier;
        const plain = modifiers === Qt.NoModifier;
        const before = edit.getText(code.startOf(cursorLine), edit.cursorPosition);
        event.accepted = completer.takes(event);
        if (event.accepted)
            return;
        event.accepted = true;
        if (event.key === Qt.Key_Space && event.modifiers === Qt.ControlModifier)
            completer.suggest(true);
        else if (plain && (event.key === Qt.Key_Return || event.key === Qt.Key_Enter))
            breakLine();
        else if (plain && event.key === Qt.Key_Tab && scriptDocument.isScript && /^\s*$/.test(before))
            type(indent);
        else if (plain && event.key === Qt.Key_Backspace && isPython && edit.selectedText === "" && /^( {4})+$/.test(before))
            edit.remove(edit.cursorPosition - indent.length, edit.cursorPosition);
        else if (event.key === Qt.Key_Enter && modifiers === Qt.ControlModifier)
            Workbench.playground.script.run();
        else if (event.key === Qt.Key_Tab || event.key === Qt.Key_Backtab)
            edit.nextItemInFocusChain(event.key === Qt.Key_Tab).forceActiveFocus(Qt.TabFocusReason);
        else
            event.accepted = false;
    }

    implicitHeight: Math.max(edit.contentHeight, 3 * lineHeight) + 2 * inset
    border.color: edit.activeFocus ? Theme.tinted(Theme.blue, 0.55) : Theme.line
    color: Theme.background
    radius: Theme.panelRadius
    Component.onCompleted: load()
    onCursorLineChanged: {
        if (!loading && edit.activeFocus)
            Workbench.playground.trace.selectLine(cursorLine);
    }
    Connections {
        function onReplaced(): void {
            editor.load();
        }
        function onRewritten(continues: bool): void {
            editor.loading = true;
            code.rewrite(editor.scriptDocument.text, continues);
            editor.loading = false;
        }
        function onEdited(): void {
            editor.key = editor.scriptDocument.key;
        }

        target: editor.scriptDocument
    }
    Connections {
        function onLastRunChanged(): void {
            if (editor.touched && edit.activeFocus && !Workbench.runner.paused)
                selecting.restart();
        }

        target: Workbench.playground.script
    }
    Later {
        id: selecting

        onTriggered: Workbench.playground.trace.selectLine(editor.cursorLine)
    }
    Later {
        id: suggesting

        onTriggered: completer.suggest(false)
    }
    FontMetrics {
        id: metrics

        font: edit.font
    }
    Highlighter {
        id: code

        dark: Workbench.preferences.dark
        document: edit.textDocument
        notation: editor.scriptDocument.notation
    }
    Item {
        id: rows

        readonly property list<rect> rects: code.lines

        y: editor.inset
        width: editor.width

        Repeater {
            // In batches, as a new count builds every row again.
            model: Math.min(Math.ceil(rows.rects.length / 24) * 24, 3000)

            delegate: Rectangle {
                id: row

                required property int index
                readonly property rect place: rows.rects[index] ?? Qt.rect(0, 0, 0, 0)
                readonly property real taken: rows.rects.length > index ? code.widthOf(index + 1) : 0
                readonly property bool failed: Workbench.playground.script.errorLine === index + 1 && !(Workbench.playground.script.running && Workbench.jobs.slow)
                readonly property bool selected: editor.selectedLines.includes(index + 1)
                readonly property color accent: failed ? Theme.red : Workbench.runner.goesBackward && Workbench.runner.paused ? Theme.orange : Theme.blue

                x: 1
                y: place.y
                width: rows.width - 2
                height: place.height
                color: failed || selected ? Theme.tinted(accent, 0.13) : "transparent"
                objectName: `line ${index + 1}`
                visible: index < rows.rects.length

                Figure {
                    width: editor.gutter - 10
                    height: editor.lineHeight
                    color: row.failed || row.selected ? row.accent : Theme.tinted(Theme.muted, 0.7)
                    font.pixelSize: Theme.codeSize - 1
                    horizontalAlignment: Text.AlignRight
                    text: row.failed ? "✕" : row.index + 1
                }
                Figure {
                    id: shape

                    anchors.right: parent.right
                    anchors.rightMargin: 7
                    width: Math.min(implicitWidth, editor.width - editor.gutter - row.taken - 14)
                    height: editor.lineHeight
                    elide: Text.ElideLeft
                    font.pixelSize: Theme.smallSize - 1
                    objectName: `shape ${row.index + 1}`
                    text: editor.shapes[row.index + 1] ?? ""
                }
            }
        }
    }
    MouseArea {
        anchors.fill: parent
        cursorShape: Qt.IBeamCursor
        onPressed: mouse => {
            edit.cursorPosition = edit.positionAt(mouse.x - edit.x, mouse.y - edit.y);
            editor.begin();
            Workbench.playground.trace.selectLine(editor.cursorLine);
        }
    }
    TextEdit {
        id: edit

        x: editor.gutter
        y: editor.inset
        width: editor.width - x - Math.round(46 * Theme.scale)
        activeFocusOnTab: true
        color: Theme.text
        font.family: Theme.figureFamily
        font.pixelSize: Theme.codeSize
        objectName: "editor"
        persistentSelection: true
        selectByMouse: true
        selectedTextColor: Theme.text
        selectionColor: Theme.textSelection
        tabStopDistance: 4 * metrics.averageCharacterWidth
        textFormat: TextEdit.PlainText
        wrapMode: TextEdit.Wrap
        Accessible.role: Accessible.EditableText
        Accessible.name: [qsTr("Formulas"), qsTr("Script"), qsTr("Python")][editor.scriptDocument.notation]
        Keys.onPressed: event => editor.press(event)
        Keys.onShortcutOverride: event => event.accepted = event.key === Qt.Key_Escape && completer.visible
        onActiveFocusChanged: {
            completer.close();
            if (activeFocus)
                editor.entered();
        }
        onCursorPositionChanged: {
            completer.follow();
            if (activeFocus && !editor.loading)
                editor.reached(y + cursorRectangle.y, cursorRectangle.height);
        }
        onTextChanged: {
            // New colours announce themselves as a change of the text.
            const before = editor.known;
            editor.known = text;
            if (editor.loading || text === before)
                return;
            editor.touched = true;
            const grew = length > before.length;
            editor.scriptDocument.edit(text);
            if (activeFocus && (grew || completer.visible))
                suggesting.restart();
        }
        TapHandler {
            onTapped: Workbench.playground.trace.selectLine(editor.cursorLine)
        }
        Completer {
            id: completer

            highlighter: code
            target: edit
        }
    }
}
