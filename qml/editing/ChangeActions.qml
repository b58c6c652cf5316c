import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do to change a model.
QtObject {
    id: actions

    required property FilePrompt files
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
}
