import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do in the playground and the lessons.
QtObject {
    id: actions

    required property FilePrompt files
    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    // Of gradient descent on the variables.
    property real rate: 0.1
    readonly property T.Action showModel: T.Action {
        shortcut: "Ctrl+1"
        text: qsTr("Model")
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Model
    }
    readonly property T.Action showPlayground: T.Action {
        shortcut: "Ctrl+2"
        text: qsTr("Playground")
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Playground
    }
    readonly property T.Action showLessons: T.Action {
        shortcut: "Ctrl+3"
        text: qsTr("Lessons")
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Lessons
    }
    readonly property T.Action open: T.Action {
        shortcut: "Ctrl+Shift+O"
        text: qsTr("Open Python, script, formulas or lesson…")
        onTriggered: actions.files.ask(qsTr("Open Python, a script, formulas or a lesson"), [qsTr("Programs, formulas and lessons (%1)").arg("*.py *.js *.mjs *.formula *.md")], "", file => actions.scriptDocument.open(file))
    }
    readonly property T.Action save: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: actions.scriptDocument.active ? "Ctrl+S" : ""
        text: qsTr("Save")
        onTriggered: actions.scriptDocument.hasFile ? actions.scriptDocument.save() : actions.saveAs.trigger()
    }
    readonly property T.Action saveAs: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: actions.scriptDocument.active ? "Ctrl+Shift+S" : ""
        text: qsTr("Save as…")
        onTriggered: {
            const extension = actions.scriptDocument.extension;
            const filter = [qsTr("Formulas (*.%1)"), qsTr("Scripts (*.%1)"), qsTr("Python (*.%1)")][actions.scriptDocument.notation];
            actions.files.ask(qsTr("Save the text"), [filter.arg(extension)], `untitled.${extension}`, file => actions.scriptDocument.save(file));
        }
    }
    readonly property T.Action saveTrace: T.Action {
        enabled: actions.scriptDocument.active && Workbench.document.isOpen
        text: qsTr("Export trace as ONNX…")
        onTriggered: actions.files.ask(qsTr("Export the trace"), [qsTr("ONNX models (*.onnx)")], "trace.onnx", file => Workbench.playground.script.saveTrace(file))
    }
    readonly property T.Action revert: T.Action {
        enabled: actions.scriptDocument.active
        text: qsTr("Drop my changes")
        onTriggered: actions.scriptDocument.revert()
    }
    readonly property Command close: Command {
        applies: actions.scriptDocument.active && actions.scriptDocument.hasFile
        text: qsTr("Close the file")
        onTriggered: actions.scriptDocument.close()
    }
    readonly property Command allow: Command {
        applies: actions.scriptDocument.active && actions.scriptDocument.notation !== ScriptDocument.Python
        text: qsTr("Allow scripts a folder…")
        onTriggered: actions.files.askFolder(qsTr("Let scripts read and write in a folder"), folder => Workbench.playground.script.allow(folder))
    }
    readonly property T.Action run: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: "Ctrl+Return"
        text: actions.scriptDocument.notation === ScriptDocument.Python ? qsTr("Run in your Python") : qsTr("Run, and let it write files")
        onTriggered: Workbench.playground.script.run()
    }
    readonly property T.Action stop: T.Action {
        enabled: Workbench.playground.script.running
        text: qsTr("Stop the script")
        onTriggered: Workbench.jobs.cancel()
    }
    readonly property T.Action descend: T.Action {
        enabled: actions.scriptDocument.active && Workbench.playground.controls.canLearn
        shortcut: "Ctrl+Shift+G"
        text: qsTr("Take a gradient step")
        onTriggered: Workbench.playground.script.descend(actions.rate)
    }
    readonly property PlotActions plots: PlotActions {
        files: actions.files
    }
    readonly property LessonActions lessons: LessonActions {
        files: actions.files
    }
    readonly property T.Action present: T.Action {
        shortcut: "F8"
        text: Workbench.preferences.presenting ? qsTr("End the presentation") : qsTr("Present in large type")
        onTriggered: Workbench.preferences.presenting = !Workbench.preferences.presenting
    }
    readonly property T.Action functions: T.Action {
        objectName: "listFunctions"
        shortcut: "Shift+F1"
        text: qsTr("Functions of formulas and scripts")
        onTriggered: actions.functionsWanted()
    }

    signal functionsWanted
}
