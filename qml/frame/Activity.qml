import QtQuick
import Tensorscope.App
import Tensorscope.Views

// Says what is taking time, and offers to cancel it.
Surface {
    id: activity

    readonly property real progress: Workbench.jobs.progress
    property real sweep

    width: 360
    height: 44
    // Training shows its own progress.
    visible: Workbench.jobs.slow && !Workbench.training.running
    Accessible.role: Accessible.ProgressBar
    Accessible.name: Workbench.jobs.title

    NumberAnimation on sweep {
        from: -0.3
        to: 1
        duration: 1200
        loops: Animation.Infinite
        running: activity.visible && activity.progress < 0
    }

    Label {
        x: Theme.margin
        y: 7
        width: track.width
        elide: Text.ElideMiddle
        font.pixelSize: Theme.figureSize
        text: Workbench.jobs.title
    }
    Rectangle {
        id: track

        x: Theme.margin
        y: 29
        width: cancel.x - 2 * Theme.margin
        height: 4
        clip: true
        color: Theme.line
        radius: 2

        Rectangle {
            x: activity.progress < 0 ? activity.sweep * track.width : 0
            width: track.width * (activity.progress < 0 ? 0.3 : activity.progress)
            height: track.height
            color: Theme.blue
            radius: 2
        }
    }
    Button {
        id: cancel

        anchors.verticalCenter: parent.verticalCenter
        x: activity.width - width - Theme.gap
        text: qsTr("Cancel")
        tip: qsTr("Cancel (Esc)")
        onClicked: Workbench.jobs.cancel()
    }
}
