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
    property bool showsSide: true
    property bool showsDrawer: true
    readonly property PlaygroundActions playground: PlaygroundActions {
        files: actions.files
        lessons.onQuestionWanted: actions.showsSide = true
    }
    readonly property ChangeActions changing: ChangeActions {
        canvas: actions.canvas
        files: actions.files
    }
    readonly property TrainingActions training: TrainingActions {
        files: actions.files
    }

    readonly property T.Action open: T.Action {
        shortcut: "Ctrl+O"
        text: qsTr("Open…")
        onTriggered: actions.files.model()
    }
    readonly property T.Action reload: T.Action {
        enabled: actions.hasModel
        shortcut: "Ctrl+R"
        text: qsTr("Reload model")
        onTriggered: Workbench.document.reload()
    }
    readonly property T.Action chooseInput: T.Action {
        enabled: actions.hasModel
        shortcut: "Ctrl+I"
        text: qsTr("Choose input…")
        onTriggered: actions.files.input(-1)
    }
    readonly property T.Action chooseClassNames: T.Action {
        enabled: actions.hasModel
        shortcut: "Ctrl+L"
        text: qsTr("Choose class names…")
        onTriggered: actions.files.classNames()
    }
    readonly property T.Action exportValues: T.Action {
        enabled: Workbench.inspector.probe.ready
        shortcut: "Ctrl+E"
        text: qsTr("Export tensor as .npy…")
        onTriggered: actions.files.saveValues(Workbench.inspector.probe)
    }
    readonly property T.Action exportPicture: T.Action {
        enabled: Workbench.inspector.probe.ready
        shortcut: "Ctrl+Shift+E"
        text: qsTr("Export heatmap as PNG…")
        onTriggered: actions.files.savePicture(Workbench.inspector.probe)
    }
    readonly property T.Action exportGraph: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+G"
        text: qsTr("Export graph…")
        onTriggered: actions.files.saveGraph()
    }
    readonly property T.Action exportPage: T.Action {
        enabled: Workbench.document.isOpen || Workbench.playground.document.active
        shortcut: "Ctrl+Shift+H"
        text: qsTr("Export as a web page…")
        onTriggered: actions.files.savePage()
    }
    readonly property T.Action exportAnimation: T.Action {
        enabled: Workbench.document.isOpen
        text: qsTr("Export the steps as an animation…")
        onTriggered: actions.files.saveAnimation()
    }
    readonly property T.Action exportCard: T.Action {
        enabled: Workbench.card.ready
        text: qsTr("Export the step's card…")
        onTriggered: actions.files.saveCard()
    }
    readonly property T.Action close: T.Action {
        enabled: actions.hasModel
        shortcut: "Ctrl+W"
        text: qsTr("Close model")
        onTriggered: Workbench.document.abandon()
    }
    readonly property T.Action quit: T.Action {
        shortcut: "Ctrl+Q"
        text: qsTr("Quit")
        onTriggered: actions.quitRequested()
    }
    readonly property T.Action forward: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "F5"
        text: qsTr("Forward")
        onTriggered: Workbench.runner.forward()
    }
    readonly property T.Action backward: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Shift+F5"
        text: qsTr("Backward")
        onTriggered: Workbench.runner.backward()
    }
    readonly property T.Action differentiate: T.Action {
        enabled: Workbench.inspector.probe.ready && Workbench.inspector.tab !== Inspector.Attention
        shortcut: "Ctrl+D"
        text: qsTr("Go backward from the picked cell or channel")
        onTriggered: Workbench.target.chooseInspected()
    }
    readonly property T.Action check: T.Action {
        enabled: Workbench.check.possible
        shortcut: "Ctrl+K"
        text: qsTr("Check numerically")
        onTriggered: Workbench.check.run()
    }
    readonly property T.Action gradCam: T.Action {
        enabled: Workbench.check.possible
        shortcut: "Ctrl+M"
        text: qsTr("Grad-CAM here")
        onTriggered: Workbench.explanation.gradCamHere()
    }
    readonly property T.Action step: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "F10"
        text: qsTr("Step")
        onTriggered: Workbench.card.step()
    }
    readonly property T.Action stepBack: T.Action {
        enabled: Workbench.runner.started
        shortcut: "Shift+F10"
        text: qsTr("Undo step")
        onTriggered: Workbench.card.stepBack()
    }
    readonly property T.Action stepInto: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "F11"
        text: qsTr("Step into")
        onTriggered: Workbench.card.stepInto()
    }
    readonly property T.Action stop: T.Action {
        enabled: Workbench.runner.started
        shortcut: "Ctrl+F5"
        text: qsTr("Reset")
        onTriggered: Workbench.runner.stop()
    }
    readonly property T.Action nextToken: T.Action {
        enabled: Workbench.next.available && Workbench.text.chosen
        shortcut: "Ctrl+N"
        text: qsTr("Generate tokens")
        onTriggered: Workbench.next.goOnAWhile()
    }
    readonly property T.Action cancel: T.Action {
        enabled: Workbench.jobs.busy || Workbench.changes.painting
        shortcut: "Esc"
        text: qsTr("Cancel")
        onTriggered: Workbench.jobs.cancel()
    }
    readonly property T.Action breakpoint: T.Action {
        enabled: Workbench.selection.entry >= 0
        shortcut: "F9"
        text: qsTr("Toggle breakpoint")
        onTriggered: Workbench.runner.toggleBreakpoint(Workbench.selection.entry)
    }
    readonly property T.Action clearBreakpoints: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+Shift+F9"
        text: qsTr("Clear breakpoints")
        onTriggered: Workbench.runner.clearBreakpoints()
    }
    readonly property T.Action compare: T.Action {
        enabled: actions.hasModel
        text: qsTr("Compare with a file…")

        onTriggered: {
            actions.pageRequested("Compare");
            actions.files.reference();
        }
    }
    readonly property T.Action search: T.Action {
        enabled: actions.hasModel
        shortcut: "Ctrl+F"
        text: qsTr("Search layers")
        onTriggered: actions.searchRequested()
    }
    readonly property T.Action fit: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "F"
        text: qsTr("Fit graph")
        onTriggered: actions.canvas.fit()
    }
    readonly property T.Action zoomIn: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+="
        text: qsTr("Zoom in")
        onTriggered: actions.canvas.zoomBy(1.25)
    }
    readonly property T.Action zoomOut: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+-"
        text: qsTr("Zoom out")
        onTriggered: actions.canvas.zoomBy(0.8)
    }
    readonly property T.Action actualSize: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+0"
        text: qsTr("Actual size")
        onTriggered: actions.canvas.zoomBy(1 / actions.canvas.zoom)
    }
    readonly property T.Action toggleGroup: T.Action {
        enabled: Workbench.selection.entry >= 0
        shortcut: "E"
        text: qsTr("Open or close group or body")
        onTriggered: Workbench.folding.toggle(Workbench.selection.entry)
    }
    readonly property T.Action leave: T.Action {
        enabled: Workbench.trail.inside
        shortcut: "Shift+F11"
        text: qsTr("Leave the body")
        onTriggered: Workbench.trail.leave()
    }
    readonly property T.Action expandAll: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+]"
        text: qsTr("Expand all groups")
        onTriggered: Workbench.folding.setAllExpanded(true)
    }
    readonly property T.Action foldAlike: T.Action {
        enabled: Workbench.document.isOpen
        text: Workbench.graph.foldsAlike ? qsTr("Show each of the blocks alike") : qsTr("Fold blocks alike")
        onTriggered: Workbench.graph.foldsAlike = !Workbench.graph.foldsAlike
    }
    readonly property T.Action auxiliaryEdges: T.Action {
        enabled: Workbench.document.isOpen
        text: Workbench.graph.hidesAuxiliary ? qsTr("Show the edges of shapes and masks") : qsTr("Hide the edges of shapes and masks")
        onTriggered: Workbench.graph.hidesAuxiliary = !Workbench.graph.hidesAuxiliary
    }
    readonly property T.Action collapseAll: T.Action {
        enabled: Workbench.document.isOpen
        shortcut: "Ctrl+["
        text: qsTr("Collapse all groups")
        onTriggered: Workbench.folding.setAllExpanded(false)
    }
    readonly property T.Action previousChannel: T.Action {
        enabled: Workbench.inspector.probe.planeCount > 1
        shortcut: "["
        text: qsTr("Previous channel")
        onTriggered: Workbench.inspector.probe.turn(-1)
    }
    readonly property T.Action nextChannel: T.Action {
        enabled: Workbench.inspector.probe.planeCount > 1
        shortcut: "]"
        text: qsTr("Next channel")
        onTriggered: Workbench.inspector.probe.turn(1)
    }
    readonly property T.Action allChannels: T.Action {
        enabled: Workbench.inspector.probe.planeCount > 1
        shortcut: "Backspace"
        text: qsTr("All channels")
        onTriggered: Workbench.inspector.probe.plane = -1
    }
    readonly property T.Action toggleSide: T.Action {
        shortcut: "Ctrl+B"
        text: actions.showsSide ? qsTr("Hide the left pane") : qsTr("Show the left pane")
        onTriggered: actions.showsSide = !actions.showsSide
    }
    readonly property T.Action toggleDrawer: T.Action {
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
    signal commandsRequested
    signal quitRequested
    // One of DrawerPane's pages, or "Roofline".
    signal pageRequested(string page)

    onPageRequested: showsDrawer = true
    onSearchRequested: showsSide = true
}
