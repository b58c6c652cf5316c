import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do to change a model, and to keep and share the work.
QtObject {
    id: actions

    required property FilePrompt files
    required property GraphItem canvas
    required property bool hasModel
    required property bool runsModel
    readonly property ChangeList changes: Workbench.changes
    readonly property layerFix suggestion: Workbench.comparison.fix
    readonly property bool inModel: !Workbench.playground.document.active

    // The editor should open.
    signal editingWanted

    readonly property T.Action undo: T.Action {
        enabled: actions.changes.canUndo
        shortcut: actions.inModel ? "Ctrl+Z" : ""
        text: qsTr("Undo")
        onTriggered: actions.changes.undo()
    }
    readonly property T.Action redo: T.Action {
        enabled: actions.changes.canRedo
        shortcut: actions.inModel ? "Ctrl+Shift+Z" : ""
        text: qsTr("Redo")
        onTriggered: actions.changes.redo()
    }
    readonly property T.Action undoAll: T.Action {
        enabled: actions.changes.canUndo
        text: qsTr("Undo all changes")
        onTriggered: actions.changes.undoAll()
    }
    readonly property T.Action edit: T.Action {
        enabled: actions.changes.canChangeTensor || actions.changes.canChangeLayer
        shortcut: "F2"
        text: qsTr("Change the tensor or attributes…")
        onTriggered: actions.editingWanted()
    }
    readonly property T.Action zero: T.Action {
        enabled: actions.changes.canChangeTensor
        shortcut: "Delete"
        text: qsTr("Zero the channel or tensor")
        onTriggered: actions.changes.zero()
    }
    readonly property T.Action paint: T.Action {
        enabled: actions.changes.canChangeTensor
        shortcut: "B"
        text: actions.changes.painting ? qsTr("Stop painting") : qsTr("Paint the channel")
        onTriggered: actions.changes.painting = !actions.changes.painting
    }
    readonly property T.Action replace: T.Action {
        enabled: actions.changes.canChangeTensor
        text: qsTr("Replace the tensor from a file…")
        onTriggered: actions.files.ask(qsTr("Replace the tensor"), [qsTr("Arrays and models (*.npy *.npz *.pb *.onnx)")], "", file => actions.changes.replace(file))
    }
    readonly property Command fix: Command {
        applies: actions.changes.canChangeLayer && (actions.suggestion.attribute !== "" || actions.suggestion.weight !== "")
        shortcut: "Shift+F2"
        text: actions.suggestion.attribute ? qsTr("Set %1 to %2").arg(actions.suggestion.attribute).arg(actions.suggestion.text) : qsTr("Take the reference's weight")
        onTriggered: actions.suggestion.attribute ? actions.changes.setAttribute(actions.suggestion.attribute, actions.suggestion.text) : actions.changes.replaceWeight(actions.suggestion.weight, actions.suggestion.file)
    }
    readonly property Command mark: Command {
        applies: actions.runsModel
        ready: Workbench.selection.entry >= 0
        shortcut: "M"
        text: qsTr("Mark for cutting out")
        onTriggered: Workbench.exports.toggleMark()
    }
    readonly property Command cut: Command {
        applies: actions.runsModel
        ready: Workbench.exports.canCut
        shortcut: "Ctrl+Shift+X"
        text: qsTr("Cut out as ONNX…")
        onTriggered: actions.files.ask(qsTr("Save the part, with its inputs and outputs beside it"), [qsTr("ONNX models (*.onnx)")], `${Workbench.revisions.stem}-part.onnx`, file => Workbench.exports.saveCut(file))
    }
    readonly property Command watch: Command {
        applies: actions.runsModel
        ready: Workbench.watches.possible
        shortcut: "W"
        text: Workbench.watches.pinned ? qsTr("Stop watching") : qsTr("Watch the tensor or cell")
        onTriggered: Workbench.watches.toggle()
    }
    readonly property Command searchPictures: Command {
        applies: Workbench.pictures.possible
        shortcut: "Ctrl+Shift+I"
        text: qsTr("Find the pictures that most activate a channel…")
        onTriggered: actions.files.askFolder(qsTr("Choose a folder of pictures"), folder => Workbench.pictures.search(folder))
    }
    readonly property Command field: Command {
        applies: actions.runsModel
        text: Workbench.origin.enabled ? qsTr("Hide receptive fields") : qsTr("Show receptive fields")
        onTriggered: Workbench.origin.enabled = !Workbench.origin.enabled
    }
    readonly property Command saveWorkspace: Command {
        applies: actions.hasModel
        ready: Workbench.workspace.possible
        shortcut: actions.inModel ? "Ctrl+Shift+S" : ""
        text: qsTr("Save workspace…")
        onTriggered: actions.files.ask(qsTr("Save the workspace"), [qsTr("Workspaces (*.tensorscope)")], Workbench.workspace.suggestion, file => Workbench.workspace.save(file, Qt.point(actions.canvas.view.x, actions.canvas.view.y), actions.canvas.zoom))
    }
    readonly property Command exportTable: Command {
        applies: Workbench.document.isOpen
        text: qsTr("Export table as CSV…")
        onTriggered: actions.files.ask(qsTr("Export the table"), [qsTr("Tables (*.csv)")], "layers.csv", file => Workbench.exports.saveTable(file))
    }
    readonly property Command exportTimeline: Command {
        applies: Workbench.document.isOpen
        ready: Workbench.runner.started
        text: qsTr("Export timeline as Chrome trace…")
        onTriggered: actions.files.ask(qsTr("Export the timeline"), [qsTr("Chrome traces (*.json)")], "trace.json", file => Workbench.exports.saveTimeline(file))
    }
}
