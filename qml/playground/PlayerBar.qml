import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Plays, pauses and scrubs the plots' steps.
RowLayout {
    id: bar

    required property PlotActions actions
    readonly property PlotPlayer player: Workbench.playground.player

    spacing: Theme.gap
    visible: player.count > 1

    Button {
        Layout.preferredWidth: Math.round(78 * Theme.scale)
        action: bar.actions.play
        glyph: bar.player.playing ? "pause" : "play"
        highlighted: true
        label: bar.player.playing ? qsTr("Pause") : qsTr("Play")
        objectName: "playPlots"
    }
    Slider {
        Layout.fillWidth: true
        objectName: "plotStep"
        shown: bar.player.place
        stepSize: 1
        to: Math.max(1, bar.player.count - 1)
        Accessible.name: qsTr("The plots' step")
        onPicked: place => bar.player.place = place
    }
    Label {
        Layout.preferredWidth: widest.advanceWidth + 2
        font.family: Theme.figureFamily
        objectName: "plotStepText"
        text: qsTr("step %1 of %2").arg(bar.player.step).arg(bar.player.lastStep)

        TextMetrics {
            id: widest

            font.family: Theme.figureFamily
            font.pixelSize: Theme.textSize
            text: qsTr("step %1 of %2").arg(bar.player.lastStep).arg(bar.player.lastStep)
        }
    }
}
