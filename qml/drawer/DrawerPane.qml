import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    required property Actions actions
    readonly property TrainingActions training: actions.training
    property string page: hasPlots ? "Plots" : "Timeline"
    // Whether the person has picked a tab; in a presentation an empty console stays shut until then.
    property bool wanted: false
    readonly property bool trains: page === "Train" || page === "Parameters"
    readonly property var tallPages: ["Transcript", "Lens", "Heads", "Patching", "Profile", "Train", "Parameters", "Compare", "Changes", "Pictures"]
    readonly property bool tall: tallPages.indexOf(page) >= 0
    readonly property bool isIdle: page === "Console" && Workbench.playground.script.output.length === 0
    readonly property real idleHeight: Workbench.preferences.presenting && !wanted ? tabs.height + 4 : 2 * Theme.controlHeight + 26
    readonly property bool backward: Workbench.runner.goesBackward
    readonly property bool inPlayground: Workbench.playground.document.active
    readonly property bool teaches: Workbench.playground.document.mode === ScriptDocument.Lessons || Workbench.preferences.presenting
    readonly property bool hasPlots: Workbench.playground.script.plots.length > 0 && !Workbench.playground.player.large
    readonly property bool transcribes: Workbench.next.transcribes
    readonly property bool hasChanges: Workbench.changes.items.length > 0
    readonly property bool hasWatches: Workbench.watches.items.length > 0
    readonly property bool compares: Workbench.comparison.against !== ""
    readonly property bool hasNan: Workbench.summary.nonFiniteEntry >= 0
    readonly property var mapPages: inPlayground ? [] : Array.from(Workbench.maps.pages)
    readonly property bool showsMap: mapPages.indexOf(page) >= 0
    // The pages that have tabs, in their order. The passing ones have theirs only while they hold something.
    readonly property var usualPages: inPlayground ? (teaches ? ["Console", "Gradient flow"] : ["Console", "Gradient flow", "Timeline", "Profile"]) : mapPages.concat(transcribes ? ["Transcript"] : [], ["Timeline", "Profile"], backward ? ["Gradient flow"] : [], ["Problems", "Compare"], Workbench.revisions.trainable ? ["Train", "Parameters"] : [])
    readonly property var passingPages: ["Transcript", "Lens", "Heads", "Patching", "Train", "Parameters", "Changes", "Watch", "Pictures"]
    readonly property var pages: inPlayground ? (hasPlots || Workbench.playground.player.large ? ["Plots"] : []).concat(usualPages) : usualPages.concat(hasChanges ? ["Changes"] : [], hasWatches ? ["Watch"] : [], Workbench.pictures.active ? ["Pictures"] : [])
    // The order of the stack below.
    readonly property var sheets: ["Timeline", "Profile", "Gradient flow", "Console", "Plots", "Train", "Problems", "Compare", "Changes", "Watch", "Pictures", "Lens", "Transcript"]
    readonly property var titles: ({"Timeline": qsTr("Timeline"), "Profile": qsTr("Profile"), "Gradient flow": qsTr("Gradient flow"), "Console": qsTr("Console"), "Plots": qsTr("Plots"), "Train": qsTr("Train"), "Parameters": qsTr("Parameters"), "Problems": qsTr("Problems"), "Compare": qsTr("Compare"), "Changes": qsTr("Changes"), "Watch": qsTr("Watch"), "Pictures": qsTr("Pictures"), "Lens": qsTr("Lens"), "Heads": qsTr("Heads"), "Patching": qsTr("Patching"), "Transcript": qsTr("Transcript")})
    readonly property bool crowded: width < (64 * pages.length + 70) * Theme.scale

    function show(name: string): void {
        page = pages.indexOf(name) < 0 ? page : name;
    }
    function titleOf(name: string): string {
        if (name === "Problems" && Workbench.problems.alarms > 0)
            return qsTr("Problems (%1)").arg(Workbench.problems.alarms);
        return name === "Gradient flow" && crowded ? qsTr("Flow") : titles[name];
    }

    clip: true
    color: Theme.panel
    onBackwardChanged: {
        if (!inPlayground && (page === "Timeline" || page === "Gradient flow"))
            page = backward ? "Gradient flow" : "Timeline";
    }
    onHasPlotsChanged: page = hasPlots ? "Plots" : page !== "Plots" ? page : inPlayground ? "Console" : "Timeline"
    onTranscribesChanged: page = transcribes ? "Transcript" : page
    onHasNanChanged: page = hasNan && page === "Timeline" && !inPlayground ? "Problems" : page
    onComparesChanged: page = compares && !inPlayground ? "Compare" : page
    onHasChangesChanged: page = hasChanges && page !== "Compare" && !showsMap ? "Changes" : page
    onPagesChanged: page = passingPages.indexOf(page) >= 0 && pages.indexOf(page) < 0 ? "Timeline" : page
    onTeachesChanged: page = inPlayground && teaches && (page === "Timeline" || page === "Profile") ? "Console" : page
    onInPlaygroundChanged: page = hasPlots ? "Plots" : inPlayground ? "Console" : "Timeline"

    Binding {
        property: "page"
        restoreMode: Binding.RestoreNone
        target: Workbench.maps
        value: pane.visible && pane.showsMap ? pane.page : ""
    }
    Connections {
        function onAdopted(): void {
            if (!Workbench.document.revises && pane.mapPages[0] === "Lens")
                pane.page = "Lens";
        }

        target: Workbench.document
    }
    Connections {
        function onUsed(): void {
            pane.page = pane.trains ? pane.page : "Train";
        }

        target: pane.training
    }
    Connections {
        function onAdded(): void {
            pane.page = "Watch";
        }

        target: Workbench.watches
    }
    Connections {
        function onFound(): void {
            pane.page = "Pictures";
        }

        target: Workbench.pictures
    }
    Connections {
        function onPageRequested(name: string): void {
            profile.showsRoofline = name === "Roofline";
            pane.show(profile.showsRoofline ? "Profile" : name);
            // So that the arrow keys walk the layers from the slowest down.
            if (name === "Profile")
                profile.takeFocus();
        }

        target: pane.actions
    }
    Tabs {
        id: tabs

        x: Theme.margin
        y: 2
        accent: pane.backward ? Theme.orange : Theme.blue
        current: pane.pages.indexOf(pane.page)
        padding: pane.width < 760 * Theme.scale ? 6 : 10
        room: pane.width - x - (pane.inPlayground && pane.backward ? 160 * Theme.scale : 6)
        titles: pane.pages.map(name => pane.titleOf(name))
        onPicked: index => {
            // Large plots take the graph's place, and not the drawer's.
            if (pane.pages[index] === "Plots" && !pane.hasPlots) {
                Workbench.playground.player.enlarged = true;
                return;
            }
            pane.wanted = true;
            pane.page = pane.pages[index];
        }
    }
    SmallFigure {
        id: progress

        x: tabs.x + tabs.width + 14
        width: implicitWidth + 8
        height: scrubber.height + 8
        objectName: "stepsTaken"
        text: (pane.width - x > 170 * Theme.scale || pane.inPlayground ? qsTr("%1 of %2 done") : "%1/%2").arg(String(Workbench.runner.stepsTaken).padStart(String(Workbench.runner.stepCount).length)).arg(Workbench.runner.stepCount)
        visible: scrubber.visible
    }
    Scrubber {
        id: scrubber

        x: progress.x + progress.width
        y: 4
        width: pane.width - x - Theme.margin
        objectName: "scrubber"
        shown: Workbench.runner.stepsTaken
        to: Workbench.runner.stepCount
        visible: Workbench.runner.goesBackward && width > 40
        Accessible.name: qsTr("Backward steps")
        onPicked: place => Workbench.runner.seek(place)
    }
    StackLayout {
        anchors.fill: parent
        anchors.leftMargin: Theme.margin
        anchors.rightMargin: Theme.margin
        anchors.topMargin: tabs.height + 6
        currentIndex: pane.sheets.indexOf(pane.trains ? "Train" : pane.showsMap ? "Lens" : pane.page)

        Item {
            TimelineItem {
                id: timeline

                anchors.fill: parent
                anchors.topMargin: 4
                objectName: "timeline"
                Accessible.role: Accessible.Chart
                Accessible.name: qsTr("Timeline")
            }
            PointerTip {
                drawing: timeline
            }
            Hint {
                anchors.centerIn: parent
                text: qsTr("Run the model (F5) to see where its time goes.")
                visible: !Workbench.runner.started
            }
        }
        ProfilePanel {
            id: profile

            files: pane.actions.files
        }
        Item {
            FlowItem {
                id: flow

                anchors.fill: parent
                objectName: "flow"
                Accessible.role: Accessible.Chart
                Accessible.name: qsTr("Gradient norm by depth")
            }
            PointerTip {
                drawing: flow
            }
            Hint {
                anchors.centerIn: parent
                text: qsTr("Go backward (Shift+F5) to see how the gradient grows or fades with depth.")
                visible: !Workbench.runner.goesBackward
            }
        }
        Console {}
        Plots {
            actions: pane.actions.playground.plots
        }
        TrainingPanel {
            actions: pane.training
            roomy: pane.width > 620 * Theme.scale
            showsParameters: pane.page === "Parameters"
        }
        ProblemsPanel {}
        ComparePanel {
            changing: pane.actions.changing
            files: pane.actions.files
        }
        ChangesPanel {
            actions: pane.actions
        }
        WatchPanel {}
        PicturesPanel {}
        BlockMapPanel {}
        TranscriptPanel {}
    }
}
