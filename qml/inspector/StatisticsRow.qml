pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.Views

RowLayout {
    id: statistics

    // {name, value, alarming}
    property var figures: []
    // The same for the gradient, if there is one.
    property var gradients: []

    Layout.fillHeight: false
    Layout.topMargin: -4
    spacing: 6

    Repeater {
        model: statistics.figures

        delegate: ColumnLayout {
            id: figure

            required property int index
            required property var modelData

            spacing: 0

            Label {
                Layout.fillWidth: true
                color: Theme.muted
                font.pixelSize: Theme.smallSize
                text: figure.modelData.name
            }
            Figure {
                Layout.fillWidth: true
                color: figure.modelData.alarming ? Theme.red : Theme.text
                objectName: `statistic ${figure.modelData.name}`
                text: figure.modelData.value
            }
            Figure {
                Layout.fillWidth: true
                color: Theme.orange
                text: statistics.gradients[figure.index] ? statistics.gradients[figure.index].value : ""
                visible: statistics.gradients.length > 0
            }
        }
    }
}
