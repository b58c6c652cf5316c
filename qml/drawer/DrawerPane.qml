import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    property int page: 0
    readonly property bool backward: Workbench.runner.goesBackward

    clip: true
    color: Theme.panel
    onBackwardChanged: page = page === 1 ? 1 : backward ? 2 : 0

    Tabs {
        id: tabs

        x: Theme.margin
        y: 2
        accent: pane.backward ? Theme.orange : Theme.blue
        current: pane.page
        titles: ["Timeline", "Profile", "Gradient flow"]
        onPicked: index => pane.page = index
    }
    Scrubber {
        x: tabs.x + tabs.width + 24
        y: 4
        width: pane.width - x - Theme.margin
        objectName: "scrubber"
        place: Workbench.runner.stepsTaken
        to: Workbench.runner.stepCount
        visible: Workbench.runner.goesBackward
        Accessible.name: "Backward steps"
        onPicked: place => Workbench.runner.seek(place)
    }
    StackLayout {
        anchors.fill: parent
        anchors.leftMargin: Theme.margin
        anchors.rightMargin: Theme.margin
        anchors.topMargin: tabs.height + 6
        currentIndex: pane.page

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
        ProfileTable {}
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
    }
}
