import QtQuick
import QtQuick.Templates as T
import Tensorscope.App

// What the menus, the buttons and the keys can do with a script's plots.
QtObject {
    id: actions

    required property FilePrompt files
    readonly property PlotPlayer player: Workbench.playground.player
    readonly property T.Action enlarge: T.Action {
        enabled: actions.player.plots.length > 0
        shortcut: "F3"
        text: actions.player.enlarged ? qsTr("Show the graph") : qsTr("Enlarge the plots")
        onTriggered: actions.player.enlarged = !actions.player.enlarged
    }
    readonly property T.Action play: T.Action {
        enabled: actions.player.count > 1
        shortcut: "Shift+F3"
        text: actions.player.playing ? qsTr("Pause the plots") : qsTr("Play the plots")
        onTriggered: {
            actions.player.enlarged = true;
            actions.player.playing = !actions.player.playing;
        }
    }
}
