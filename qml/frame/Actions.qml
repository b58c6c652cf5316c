import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// Everything that the menus, the buttons and the keys can do.
QtObject {
    id: actions

    required property FileChooser files
    required property GraphItem canvas
    readonly property bool hasModel: Workbench.document.isOpen && !Workbench.playground.document.active
    readonly property bool isWorking: Workbench.document.isOpen || Workbench.playground.document.active
    // A set of weights has nothing to run.
    readonly property bool runs: isWorking && (!Workbench.revisions.available || Workbench.revisions.hasGraph)
    readonly property bool runsModel: hasModel && runs
    // Those that the drawer has tabs for.
    property var pages: []
    property bool showsSide: true
    property bool showsDrawer: true
    readonly property PlaygroundActions playground: PlaygroundActions {
        files: actions.files
        lessons.onQuestionWanted: actions.showsSide = true
    }
    readonly property ChangeActions changing: ChangeActions {
        files: actions.files
    }
    readonly property ExportActions exporting: ExportActions {
        canvas: actions.canvas
        files: actions.files
        hasModel: actions.hasModel
        isWorking: actions.isWorking
        runs: actions.runs
        runsModel: actions.runsModel
    }
    readonly property TrainingActions training: TrainingActions {
        files: actions.files
    }

    readonly property T.Action open: T.Action {
        shortcut: "Ctrl+O"
        text: qsTr("Open…")
        onTriggered: actions.files.model()
    }
    readonly property T.Action openFolder: T.Action {
        text: qsTr("Open a folder…")
        onTriggered: actions.files.modelFolder()
    }
    readonly property Command reload: Command {
        applies: actions.hasModel
        shortcut: "Ctrl+R"
        text: qsTr("Reload model")
        onTriggered: Workbench.document.reload()
    }
    readonly property Command chooseInput: Command {
        applies: actions.runsModel
        shortcut: "Ctrl+I"
        text: qsTr("Choose input…")
        onTriggered: actions.files.input(-1)
    }
    readonly property Command chooseClassNames: Command {
        applies: actions.runsModel && !Workbench.next.available
        shortcut: "Ctrl+L"
        text: qsTr("Choose class names…")
        onTriggered: actions.files.classNames()
    }
    readonly property Command close: Command {
        applies: actions.hasModel
        shortcut: "Ctrl+W"
        text: qsTr("Close model")
        onTriggered: Workbench.document.abandon()
    }
    readonly property T.Action quit: T.Action {
        shortcut: "Ctrl+Q"
        text: qsTr("Quit")
        onTriggered: actions.quitRequested()
    }
    readonly property Command forward: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        shortcut: "F5"
        text: qsTr("Forward")
        onTriggered: Workbench.runner.forward()
    }
    readonly property Command backward: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        shortcut: "Shift+F5"
        text: qsTr("Backward")
        onTriggered: Workbench.runner.backward()
    }
    readonly property Command differentiate: Command {
        applies: actions.runs
        ready: Workbench.inspector.probe.ready && Workbench.inspector.tab !== Inspector.Attention
        shortcut: "Ctrl+D"
        text: qsTr("Go backward from the picked cell or channel")
        onTriggered: Workbench.target.chooseInspected()
    }
    readonly property Command check: Command {
        applies: actions.runs
        ready: Workbench.check.possible
        shortcut: "Ctrl+K"
        text: qsTr("Check numerically")
        onTriggered: Workbench.check.run()
    }
    readonly property Command gradCam: Command {
        applies: actions.runsModel && !Workbench.next.available
        ready: Workbench.check.possible
        shortcut: "Ctrl+M"
        text: qsTr("Grad-CAM here")
        onTriggered: Workbench.explanation.gradCamHere()
    }
    readonly property Command step: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        shortcut: "F10"
        text: qsTr("Step")
        onTriggered: Workbench.card.step()
    }
    readonly property Command stepBack: Command {
        applies: actions.runs
        ready: Workbench.runner.started
        shortcut: "Shift+F10"
        text: qsTr("Undo step")
        onTriggered: Workbench.card.stepBack()
    }
    readonly property Command stepInto: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        shortcut: "F11"
        text: qsTr("Step into")
        onTriggered: Workbench.card.stepInto()
    }
    readonly property Command stop: Command {
        applies: actions.runs
        ready: Workbench.runner.started
        shortcut: "Ctrl+F5"
        text: qsTr("Reset")
        onTriggered: Workbench.runner.stop()
    }
    readonly property Command nextToken: Command {
        applies: Workbench.next.available
        ready: Workbench.text.chosen
        shortcut: "Ctrl+N"
        text: qsTr("Generate tokens")
        onTriggered: Workbench.next.goOnAWhile()
    }
    readonly property Command cancel: Command {
        applies: actions.isWorking || ready
        ready: Workbench.jobs.busy || Workbench.changes.painting
        shortcut: "Esc"
        text: qsTr("Cancel")
        onTriggered: Workbench.jobs.cancel()
    }
    readonly property Command breakpoint: Command {
        applies: actions.runs
        ready: Workbench.selection.entry >= 0
        shortcut: "F9"
        text: qsTr("Toggle breakpoint")
        onTriggered: Workbench.runner.toggleBreakpoint(Workbench.selection.entry)
    }
    readonly property Command clearBreakpoints: Command {
        applies: actions.runs
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+Shift+F9"
        text: qsTr("Clear breakpoints")
        onTriggered: Workbench.runner.clearBreakpoints()
    }
    readonly property Command compare: Command {
        applies: actions.runsModel
        text: qsTr("Compare with a file…")

        onTriggered: {
            actions.pageRequested("Compare");
            actions.files.reference();
        }
    }
    readonly property Command compareWithFolder: Command {
        applies: actions.runsModel
        text: qsTr("Compare with a folder…")

        onTriggered: {
            actions.pageRequested("Compare");
            actions.files.referenceFolder();
        }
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
    readonly property Command search: Command {
        applies: actions.hasModel
        shortcut: "Ctrl+F"
        text: qsTr("Search layers")
        onTriggered: actions.searchRequested()
    }
    readonly property Command fit: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "F"
        text: qsTr("Fit graph")
        onTriggered: actions.canvas.fit()
    }
    readonly property Command zoomIn: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+="
        text: qsTr("Zoom in")
        onTriggered: actions.canvas.zoomBy(1.25)
    }
    readonly property Command zoomOut: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+-"
        text: qsTr("Zoom out")
        onTriggered: actions.canvas.zoomBy(0.8)
    }
    readonly property Command actualSize: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+0"
        text: qsTr("Actual size")
        onTriggered: actions.canvas.zoomBy(1 / actions.canvas.zoom)
    }
    readonly property Command toggleGroup: Command {
        applies: actions.isWorking
        ready: Workbench.selection.entry >= 0
        shortcut: "E"
        text: qsTr("Open or close group or body")
        onTriggered: Workbench.folding.toggle(Workbench.selection.entry)
    }
    readonly property Command leave: Command {
        applies: Workbench.trail.inside
        shortcut: "Shift+F11"
        text: qsTr("Leave the body")
        onTriggered: Workbench.trail.leave()
    }
    readonly property Command expandAll: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+]"
        text: qsTr("Expand all groups")
        onTriggered: Workbench.folding.setAllExpanded(true)
    }
    readonly property Command foldAlike: Command {
        applies: Workbench.graph.simplifies
        text: Workbench.graph.foldsAlike ? qsTr("Show each of the blocks alike") : qsTr("Fold blocks alike")
        onTriggered: Workbench.graph.foldsAlike = !Workbench.graph.foldsAlike
    }
    readonly property Command auxiliaryEdges: Command {
        applies: Workbench.graph.simplifies
        text: Workbench.graph.hidesAuxiliary ? qsTr("Show the edges of shapes and masks") : qsTr("Hide the edges of shapes and masks")
        onTriggered: Workbench.graph.hidesAuxiliary = !Workbench.graph.hidesAuxiliary
    }
    readonly property Command collapseAll: Command {
        applies: actions.isWorking
        ready: Workbench.document.isOpen
        shortcut: "Ctrl+["
        text: qsTr("Collapse all groups")
        onTriggered: Workbench.folding.setAllExpanded(false)
    }
    readonly property Command previousChannel: Command {
        applies: actions.isWorking
        ready: Workbench.inspector.probe.planeCount > 1
        shortcut: "["
        text: qsTr("Previous channel")
        onTriggered: Workbench.inspector.probe.turn(-1)
    }
    readonly property Command nextChannel: Command {
        applies: actions.isWorking
        ready: Workbench.inspector.probe.planeCount > 1
        shortcut: "]"
        text: qsTr("Next channel")
        onTriggered: Workbench.inspector.probe.turn(1)
    }
    readonly property Command allChannels: Command {
        applies: actions.isWorking
        ready: Workbench.inspector.probe.planeCount > 1
        shortcut: "Backspace"
        text: qsTr("All channels")
        onTriggered: Workbench.inspector.probe.plane = -1
    }
    readonly property Command toggleSide: Command {
        applies: actions.isWorking
        shortcut: "Ctrl+B"
        text: actions.showsSide ? qsTr("Hide the left pane") : qsTr("Show the left pane")
        onTriggered: actions.showsSide = !actions.showsSide
    }
    readonly property Command toggleDrawer: Command {
        applies: actions.runs
        shortcut: "Ctrl+J"
        text: actions.showsDrawer ? qsTr("Hide the drawer") : qsTr("Show the drawer")
        onTriggered: actions.showsDrawer = !actions.showsDrawer
    }
    readonly property T.Action theme: T.Action {
        shortcut: "Ctrl+T"
        text: Workbench.preferences.dark ? qsTr("Light theme") : qsTr("Dark theme")
        onTriggered: Workbench.preferences.dark = !Workbench.preferences.dark
    }
    readonly property T.Action commands: T.Action {
        shortcut: "Ctrl+P"
        text: qsTr("Find a command…")

        onTriggered: actions.commandsRequested()
    }
    readonly property T.Action manual: T.Action {
        shortcut: "Ctrl+F1"
        text: qsTr("Manual")
        onTriggered: actions.manualRequested()
    }
    readonly property T.Action help: T.Action {
        shortcut: "F1"
        text: qsTr("Mouse and keys")
        onTriggered: actions.helpRequested()
    }

    signal searchRequested
    signal helpRequested
    signal manualRequested
    // A heading of the walkthroughs, as in a link.
    signal walkthroughRequested(string anchor)
    signal commandsRequested
    signal quitRequested
    // One of DrawerPane's pages, or "Roofline".
    signal pageRequested(string page)

    onPageRequested: showsDrawer = true
    onSearchRequested: showsSide = true
}
