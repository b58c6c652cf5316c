pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Item {
    id: statistics

    property list<namedValue> figures
    // The same for the gradient, if there is one.
    property list<namedValue> gradients
    // The room that each column needs, in letters.
    readonly property var lengths: Array.from(figures, (each, index) => 2 + Math.max(each.name.length, each.value.length, gradients[index]?.value.length ?? 0))
    readonly property real length: lengths.reduce((sum, each) => sum + each, 0)

    Layout.fillWidth: true
    Layout.topMargin: -4
    implicitHeight: row.implicitHeight

    Row {
        id: row

        Repeater {
            model: statistics.figures

            delegate: Column {
                id: figure

                required property int index
                required property namedValue modelData

                width: statistics.width * (statistics.lengths[index] ?? 0) / statistics.length

                Label {
                    width: figure.width
                    color: Theme.muted
                    font.pixelSize: Theme.smallSize
                    text: figure.modelData.name
                }
                Figure {
                    width: figure.width
                    color: figure.modelData.alarming ? Theme.red : Theme.text
                    objectName: `statistic ${figure.modelData.name}`
                    text: figure.modelData.value
                }
                Figure {
                    width: figure.width
                    color: Theme.orange
                    text: statistics.gradients[figure.index] ? statistics.gradients[figure.index].value : ""
                    visible: statistics.gradients.length > 0
                }
            }
        }
    }
}
