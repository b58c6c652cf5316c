pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the script has drawn, side by side.
Flickable {
    id: plots

    required property PlotActions actions
    readonly property real room: width - enlarge.width
    // They shrink to fit, until they would be too small to read. One alone may grow.
    property real squeeze: 1

    function fit(): void {
        let natural = 0;
        for (let i = 0; i < items.count; i++)
            natural += items.itemAt(i)?.implicitWidth ?? 0;
        squeeze = Math.max(0.6, Math.min(items.count === 1 ? 1.4 : 1, (room - row.spacing * (items.count - 1)) / natural));
    }

    boundsBehavior: Flickable.StopAtBounds
    clip: true
    contentWidth: row.width
    onWidthChanged: fit()

    T.ScrollBar.horizontal: ScrollBar {}

    IconButton {
        id: enlarge

        x: plots.contentX + plots.room
        z: 1
        action: plots.actions.enlarge
        glyph: "fit"
    }
    Later {
        id: fitting

        onTriggered: plots.fit()
    }
    Row {
        id: row

        spacing: Theme.margin

        Repeater {
            id: items

            model: Workbench.playground.player.enlarged || Workbench.playground.player.large ? 0 : Workbench.playground.player.plots.length
            onCountChanged: fitting.restart()

            delegate: PlotCard {
                width: Math.floor(implicitWidth * plots.squeeze)
                height: plots.height - 6
                files: plots.actions.files
                onImplicitWidthChanged: fitting.restart()
            }
        }
    }
}
