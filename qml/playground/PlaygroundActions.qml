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
        text: "Model"
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Model
    }
    readonly property T.Action showPlayground: T.Action {
        shortcut: "Ctrl+2"
        text: "Playground"
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Playground
    }
    readonly property T.Action showLessons: T.Action {
        shortcut: "Ctrl+3"
        text: "Lessons"
        onTriggered: actions.scriptDocument.mode = ScriptDocument.Lessons
    }
    readonly property T.Action open: T.Action {
        shortcut: "Ctrl+Shift+O"
        text: "Open script, formulas or lesson…"
        onTriggered: actions.files.ask("Open a script, formulas or a lesson", ["Scripts, formulas and lessons (*.js *.mjs *.formula *.md)"], "", file => actions.scriptDocument.open(file))
    }
    readonly property T.Action save: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: actions.scriptDocument.active ? "Ctrl+S" : ""
        text: "Save"
        onTriggered: actions.scriptDocument.hasFile ? actions.scriptDocument.save() : actions.saveAs.trigger()
    }
    readonly property T.Action saveAs: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: actions.scriptDocument.active ? "Ctrl+Shift+S" : ""
        text: "Save as…"
        onTriggered: {
            const extension = actions.scriptDocument.isScript ? "js" : "formula";
            actions.files.ask("Save the text", [`${actions.scriptDocument.isScript ? "Scripts" : "Formulas"} (*.${extension})`], `untitled.${extension}`, file => actions.scriptDocument.save(file));
        }
    }
    readonly property T.Action saveTrace: T.Action {
        enabled: actions.scriptDocument.active && Workbench.document.isOpen
        text: "Export trace as ONNX…"
        onTriggered: actions.files.ask("Export the trace", ["ONNX models (*.onnx)"], "trace.onnx", file => Workbench.playground.script.saveTrace(file))
    }
    readonly property T.Action revert: T.Action {
        enabled: actions.scriptDocument.active
        text: "Drop my changes"
        onTriggered: actions.scriptDocument.revert()
    }
    readonly property T.Action close: T.Action {
        enabled: actions.scriptDocument.active && actions.scriptDocument.hasFile
        text: "Close the file"
        onTriggered: actions.scriptDocument.close()
    }
    readonly property T.Action allow: T.Action {
        enabled: actions.scriptDocument.active
        text: "Allow scripts a folder…"
        onTriggered: actions.files.askFolder("Let scripts read and write in a folder", folder => Workbench.playground.script.allow(folder))
    }
    readonly property T.Action run: T.Action {
        enabled: actions.scriptDocument.active
        shortcut: "Ctrl+Return"
        text: "Run, and let it write files"
        onTriggered: Workbench.playground.script.run()
    }
    readonly property T.Action stop: T.Action {
        enabled: Workbench.playground.script.running
        text: "Stop the script"
        onTriggered: Workbench.jobs.cancel()
    }
    readonly property T.Action descend: T.Action {
        enabled: actions.scriptDocument.active && Workbench.playground.controls.canLearn
        shortcut: "Ctrl+Shift+G"
        text: "Take a gradient step"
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
        text: Workbench.preferences.presenting ? "End the presentation" : "Present in large type"
        onTriggered: Workbench.preferences.presenting = !Workbench.preferences.presenting
    }
}
