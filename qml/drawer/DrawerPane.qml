import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    required property Actions actions
    readonly property TrainingActions training: actions.training
    property int page: hasPlots ? 4 : 0
    readonly property bool trains: page === 5 || page === 6
    readonly property bool tall: page === 1 || (page >= 5 && page !== 7 && page !== 10)
    readonly property bool isIdle: page === 3 && Workbench.playground.script.output.length === 0
    readonly property bool backward: Workbench.runner.goesBackward
    readonly property bool inPlayground: Workbench.playground.sheet.active
    readonly property bool hasPlots: Workbench.playground.script.plots.length > 0
    readonly property bool hasChanges: Workbench.changes.items.length > 0
    readonly property bool hasWatches: Workbench.watches.items.length > 0
    // The pages that have tabs, in their order.
    readonly property var usualPages: [0, 1, 2, 7, 8, 5, 6]
    readonly property var pages: inPlayground ? (hasPlots ? [4] : []).concat([3, 2], width > 440 * Theme.scale ? [0, 1] : []) : usualPages.concat(hasChanges ? [9] : [], hasWatches ? [10] : [], Workbench.pictures.active ? [11] : [])

    readonly property bool crowded: !inPlayground && width < (64 * pages.length + 70) * Theme.scale

    clip: true
    color: Theme.panel
    onBackwardChanged: page = page === 1 || inPlayground || page >= 5 ? page : backward ? 2 : 0
    onHasPlotsChanged: page = hasPlots ? 4 : page === 4 ? 3 : page
    onHasChangesChanged: page = hasChanges && page !== 8 ? 9 : page
    onPagesChanged: page = page >= 9 && pages.indexOf(page) < 0 ? 0 : page
    onInPlaygroundChanged: page = hasPlots ? 4 : inPlayground ? 3 : 0

    Connections {
        function onUsed(): void {
            pane.page = pane.trains ? pane.page : 5;
        }

        target: pane.training
    }
    Connections {
        function onAdded(): void {
            pane.page = 10;
        }

        target: Workbench.watches
    }
    Connections {
        function onFound(): void {
            pane.page = 11;
        }

        target: Workbench.pictures
    }
    Connections {
        // -1 is the profile's roofline.
        function onPageRequested(wanted: int): void {
            profile.showsRoofline = wanted < 0;
            pane.page = pane.pages.indexOf(Math.abs(wanted)) < 0 ? pane.page : Math.abs(wanted);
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
        titles: pane.pages.map(each => ["Timeline", "Profile", pane.crowded ? "Flow" : "Gradient flow", "Console", "Plots", "Train", "Parameters", Workbench.problems.alarms > 0 ? `Problems (${Workbench.problems.alarms})` : "Problems", "Compare", "Changes", "Watch", "Pictures"][each])
        onPicked: index => pane.page = pane.pages[index]
    }
    Scrubber {
        x: tabs.x + tabs.width + 14
        y: 4
        width: pane.width - x - Theme.margin
        objectName: "scrubber"
        place: Workbench.runner.stepsTaken
        to: Workbench.runner.stepCount
        visible: Workbench.runner.goesBackward && width > 60
        Accessible.name: "Backward steps"
        onPicked: place => Workbench.runner.seek(place)
    }
    StackLayout {
        anchors.fill: parent
        anchors.leftMargin: Theme.margin
        anchors.rightMargin: Theme.margin
        anchors.topMargin: tabs.height + 6
        currentIndex: pane.page > 5 ? pane.page - 1 : pane.page

        Item {
            TimelineItem {
                id: timeline

                anchors.fill: parent
                anchors.topMargin: 4
                objectName: "timeline"
                Accessible.role: Accessible.Chart
                Accessible.name: "Timeline"
            }
            PointerTip {
                drawing: timeline
            }
            Hint {
                anchors.centerIn: parent
                text: "Run the model (F5) to see where its time goes."
                visible: !Workbench.runner.started
            }
        }
        ProfilePanel {
            id: profile
        }
        Item {
            FlowItem {
                id: flow

                anchors.fill: parent
                objectName: "flow"
                Accessible.role: Accessible.Chart
                Accessible.name: "Gradient norm by depth"
            }
            PointerTip {
                drawing: flow
            }
            Hint {
                anchors.centerIn: parent
                text: "Go backward (Shift+F5) to see how the gradient grows or fades with depth."
                visible: !Workbench.runner.goesBackward
            }
        }
        Console {}
        Plots {}
        TrainingPanel {
            actions: pane.training
            roomy: pane.width > 620 * Theme.scale
            showsParameters: pane.page === 6
        }
        ProblemsPanel {}
        ComparePanel {
            files: pane.actions.files
        }
        ChangesPanel {
            actions: pane.actions
        }
        WatchPanel {}
        PicturesPanel {}
    }
}
