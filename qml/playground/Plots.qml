pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the script has drawn, side by side.
Flickable {
    id: plots

    readonly property var all: Workbench.playground.script.plots
    // They shrink to fit, until they would be too small to read. One alone may grow.
    property real squeeze: 1

    function fit(): void {
        let natural = 0;
        for (let i = 0; i < items.count; i++)
            natural += items.itemAt(i)?.implicitWidth ?? 0;
        squeeze = Math.max(0.6, Math.min(items.count === 1 ? 1.4 : 1, (width - row.spacing * (items.count - 1)) / natural));
    }

    boundsBehavior: Flickable.StopAtBounds
    clip: true
    contentWidth: row.width
    onWidthChanged: fit()

    T.ScrollBar.horizontal: ScrollBar {}

    Later {
        id: fitting

        onTriggered: plots.fit()
    }
    Row {
        id: row

        spacing: Theme.margin

        Repeater {
            id: items

            model: plots.all.length
            onCountChanged: fitting.restart()

            delegate: Chart {
                required property int index

                width: Math.floor(implicitWidth * plots.squeeze)
                height: plots.height - 6
                objectName: `plot ${index}`
                plot: plots.all[index]
                onImplicitWidthChanged: fitting.restart()
            }
        }
    }
}
