import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    property int page: 0

    clip: true
    color: Theme.panel

    Tabs {
        id: tabs

        x: Theme.margin
        y: 2
        current: pane.page
        titles: ["Timeline", "Profile"]
        onPicked: index => pane.page = index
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
    }
}
