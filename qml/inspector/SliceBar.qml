pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Where the heatmaps cut each axis that they cannot show, such as a kernel's input channels.
Flow {
    id: bar

    required property TensorProbe probe
    property tensorAxis blank
    readonly property list<tensorAxis> cut: Array.from(probe.axes).filter(axis => axis.role === TensorProbe.Fixed && axis.size > 1)

    spacing: Theme.gap
    visible: cut.length > 0

    Repeater {
        model: bar.cut.length

        delegate: RowLayout {
            id: row

            required property int index
            readonly property tensorAxis about: bar.cut[index] ?? bar.blank

            spacing: 2

            Hint {
                objectName: `slice ${row.about.axis}`
                text: qsTr("Axis %1, of %2").arg(row.about.axis).arg(String(row.about.size))
            }
            Stepper {
                maximum: row.about.size - 1
                name: qsTr("Position along axis %1").arg(row.about.axis)
                value: row.about.position
                onPicked: position => bar.probe.setPosition(row.about.axis, position)
            }
        }
    }
}
