import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.ApplicationWindow {
    id: root

    // Whether the picture is still changing by itself.
    readonly property bool moving: graphPane.canvas.moving
    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    readonly property bool inPlayground: scriptDocument.active
    readonly property bool inLesson: scriptDocument.mode === ScriptDocument.Lessons
    readonly property bool working: windowActions.isWorking
    readonly property bool isUnsaved: scriptDocument.active ? scriptDocument.modified : Workbench.document.unsaved
    // One plot fits under the graph, and leaves the inspector its height.
    readonly property bool hasWidePlots: Workbench.playground.script.plots.length > 1 && !Workbench.playground.player.large

    width: Math.min(Workbench.preferences.recall("width", 1500), Screen.desktopAvailableWidth)
    height: Math.min(Workbench.preferences.recall("height", 900), Screen.desktopAvailableHeight)
    minimumWidth: 1000
    minimumHeight: 600
    color: Theme.background
    title: working ? (isUnsaved ? qsTr("%1 • — Tensorscope") : qsTr("%1 — Tensorscope")).arg(scriptDocument.active ? scriptDocument.name : Workbench.document.name) : "Tensorscope"
    // A hidden editor would keep the keys.
    onInPlaygroundChanged: {
        if (!inPlayground)
            graphPane.canvas.forceActiveFocus();
    }
    // The passes are watched in the graph.
    Component.onCompleted: {
        for (const action of [windowActions.forward, windowActions.backward, windowActions.step, windowActions.stepBack])
            action.triggered.connect(() => Workbench.playground.player.enlarged = false);
    }
    onClosing: event => {
        if (visibility !== Window.FullScreen) {
            Workbench.preferences.keep("width", width);
            Workbench.preferences.keep("height", height);
        }
        event.accepted = !Workbench.document.unsaved;
        if (!event.accepted)
            Workbench.document.abandon(() => root.close());
    }

    header: TopBar {
        id: topBar

        actions: windowActions
    }
    footer: StatusBar {
        visible: root.working
    }

    Actions {
        id: windowActions

        canvas: graphPane.canvas
        files: fileChooser
        pages: drawer.pages
        onCommandsRequested: commands.start()
        onHelpRequested: help.toggle()
        onManualRequested: manual.toggle()
        onWalkthroughRequested: anchor => {
            manual.page.follow(`qrc:/manual/docs/walkthroughs.md#${anchor}`);
            manual.open();
        }
        onQuitRequested: root.close()
        onSearchRequested: sidePane.startSearch()
        onShowsDrawerChanged: graphPane.canvas.forceActiveFocus()
        onShowsSideChanged: graphPane.canvas.forceActiveFocus()
    }
    FileChooser {
        id: fileChooser

        window: root
    }
    Connections {
        function onReplaced(): void {
            if (!root.scriptDocument.active && !Workbench.document.unsaved && !Workbench.training.walking)
                graphPane.canvas.forceActiveFocus();
        }

        target: Workbench.document
    }
    ColumnLayout {
        anchors.fill: parent
        spacing: 0
        visible: !root.working

        Notice {
            Layout.alignment: Qt.AlignHCenter
            Layout.fillWidth: false
            Layout.preferredWidth: 760
            Layout.topMargin: Theme.margin
            objectName: "startProblem"
            text: Workbench.problem
            onDismissed: Workbench.problem = ""
        }
        StartPage {
            Layout.fillHeight: true
            Layout.fillWidth: true
            actions: windowActions
        }
    }
    Splitter {
        anchors.fill: parent
        visible: root.working

        onDragged: root.scriptDocument.active ? Workbench.preferences.keep("code", codePane.width) : Workbench.preferences.keep("side", sidePane.width)

        SidePane {
            id: sidePane

            T.SplitView.maximumWidth: 480
            T.SplitView.minimumWidth: 200
            T.SplitView.preferredWidth: Workbench.preferences.recall("side", 250)
            files: fileChooser
            onHeadsWanted: windowActions.pageRequested("Heads")
            visible: !root.scriptDocument.active && windowActions.showsSide
            onSearchLeft: graphPane.canvas.forceActiveFocus()
        }
        // One at a time, as each has an editor of the same text.
        Loader {
            id: codePane

            readonly property bool inLesson: root.inLesson

            function load(): void {
                if (inLesson)
                    setSource("lessons/LessonPane.qml", {actions: windowActions.playground});
                else
                    setSource("playground/CodePane.qml", {actions: windowActions});
            }

            T.SplitView.minimumWidth: 300
            T.SplitView.preferredWidth: Workbench.preferences.recall("code", Math.round(Math.min(root.width * (Workbench.preferences.presenting && !root.scriptDocument.isScript ? 0.32 : 0.37), (root.inLesson ? 460 : root.scriptDocument.isScript ? 520 : 380) * Theme.scale)))
            visible: root.scriptDocument.active && windowActions.showsSide
            Component.onCompleted: load()
            onInLessonChanged: load()
        }
        Item {
            T.SplitView.fillWidth: true
            T.SplitView.minimumWidth: 300 + inspectorPane.leastWidth

            Splitter {
                anchors.fill: parent
                // It keeps its layout behind enlarged plots.
                enabled: !stage.active
                opacity: enabled ? 1 : 0
                orientation: Qt.Vertical

                Splitter {
                    T.SplitView.fillHeight: true
                    T.SplitView.minimumHeight: 240

                    onDragged: Workbench.preferences.keep("inspector", inspectorPane.width)

                    Splitter {
                        T.SplitView.fillWidth: true
                        T.SplitView.minimumWidth: 300
                        orientation: Qt.Vertical

                        onDragged: drawer.keepHeight()

                        GraphPane {
                            id: graphPane

                            T.SplitView.fillHeight: true
                            T.SplitView.minimumHeight: 200
                            actions: windowActions
                        }
                        DrawerPane {
                            id: drawer

                            // A drag undoes the binding, and each kind of page has a height of its own.
                            function keepHeight(): void {
                                Workbench.preferences.keep(tall ? "tallDrawer" : "drawer", height);
                                T.SplitView.preferredHeight = Qt.binding(() => drawer.wantedHeight());
                            }
                            function wantedHeight(): real {
                                if (tall)
                                    return Workbench.preferences.recall("tallDrawer", Math.round(root.height * 0.38));
                                if (page === "Plots")
                                    return Math.round(root.height * 0.32);
                                return isIdle ? idleHeight : Workbench.preferences.recall("drawer", root.height < 800 ? 140 : 168);
                            }

                            T.SplitView.minimumHeight: 36
                            T.SplitView.preferredHeight: wantedHeight()
                            actions: windowActions
                            visible: !root.hasWidePlots && windowActions.showsDrawer && windowActions.runs
                        }
                    }
                    InspectorPane {
                        id: inspectorPane

                        T.SplitView.minimumWidth: leastWidth
                        T.SplitView.preferredWidth: Workbench.preferences.recall("inspector", Math.max(370, Math.round(Math.min(root.width * 0.27, 640))))
                        actions: windowActions
                    }
                }
                // Several plots need the inspector's width too.
                Loader {
                    T.SplitView.minimumHeight: 36
                    T.SplitView.preferredHeight: Math.round(root.height * 0.35)
                    active: visible
                    visible: root.hasWidePlots && windowActions.showsDrawer
                    Component.onCompleted: setSource("drawer/DrawerPane.qml", {actions: windowActions})
                }
            }
            Loader {
                id: stage

                anchors.fill: parent
                active: Workbench.playground.player.enlarged
                Component.onCompleted: setSource("playground/PlotStage.qml", {actions: windowActions.playground.plots})
            }
        }
    }
    Activity {
        anchors.bottom: parent.bottom
        anchors.bottomMargin: Theme.margin
        anchors.horizontalCenter: parent.horizontalCenter
    }
    Help {
        id: help
    }
    Manual {
        id: manual
    }
    FunctionList {
        actions: windowActions.playground
    }
    CommandPalette {
        id: commands

        menus: topBar.menus
    }
    QuestionDialog {
        saving: windowActions.training
    }
    DropArea {
        id: dropArea

        anchors.fill: parent
        onDropped: drop => Workbench.take(drop.hasUrls ? Workbench.pathOf(drop.urls[0]) : "")

        Rectangle {
            anchors.fill: parent
            anchors.margins: 6
            border.color: Theme.blue
            border.width: 2
            color: Theme.tinted(Theme.background, 0.8)
            radius: Theme.cardRadius
            visible: dropArea.containsDrag

            Label {
                anchors.centerIn: parent
                font.pixelSize: Theme.titleSize
                text: Workbench.document.isOpen && !root.scriptDocument.active ? qsTr("Drop a model, weights, an input or class names") : qsTr("Drop a model, a script, a lesson or a course")
            }
        }
    }
}
