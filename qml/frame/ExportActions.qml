import QtQuick
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do to keep and share the work.
QtObject {
    id: actions

    required property FileChooser files
    required property GraphItem canvas
    // As in Actions.
    required property bool hasModel
    required property bool isWorking
    required property bool runs
    required property bool runsModel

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
    readonly property Command saveWorkspace: Command {
        applies: actions.hasModel
        ready: Workbench.workspace.possible
        shortcut: Workbench.playground.document.active ? "" : "Ctrl+Shift+S"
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
    readonly property Command exportValues: Command {
        applies: actions.isWorking
        ready: Workbench.inspector.probe.ready
        shortcut: "Ctrl+E"
        text: qsTr("Export tensor as .npy…")
        onTriggered: actions.files.saveValues(Workbench.inspector.probe)
    }
    readonly property Command exportPicture: Command {
        applies: actions.isWorking
        ready: Workbench.inspector.probe.ready
        shortcut: "Ctrl+Shift+E"
        text: qsTr("Export heatmap as PNG…")
        onTriggered: actions.files.savePicture(Workbench.inspector.probe)
    }
    readonly property Command exportGraph: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+G"
        text: qsTr("Export graph…")
        onTriggered: actions.files.saveGraph()
    }
    readonly property Command exportPage: Command {
        applies: actions.runs
        shortcut: "Ctrl+Shift+H"
        text: qsTr("Export as a web page…")
        onTriggered: actions.files.savePage()
    }
    readonly property Command exportAnimation: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        text: qsTr("Export the steps as an animation…")
        onTriggered: actions.files.saveAnimation()
    }
    readonly property Command exportCard: Command {
        applies: actions.runs
        ready: Workbench.card.ready
        text: qsTr("Export the step's card…")
        onTriggered: actions.files.saveCard()
    }
}
