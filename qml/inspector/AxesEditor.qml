pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Chooses which axes make the tiles, the rows and the columns, and where along the others to slice.
Popover {
    id: editor

    required property TensorProbe probe
    property tensorAxis blank

    contentItem: Column {
        spacing: 6

        Heading {
            text: qsTr("Axes and slice")
        }
        Hint {
            text: qsTr("A scalar has no axes.")
            visible: rows.count === 0
        }
        Repeater {
            id: rows

            model: editor.probe.axes.length

            delegate: RowLayout {
                id: row

                required property int index
                readonly property tensorAxis axis: editor.probe.axes[index] ?? editor.blank

                spacing: Theme.gap

                Label {
                    Layout.preferredWidth: 46
                    text: qsTr("Axis %1").arg(row.index)
                }
                Figure {
                    Layout.preferredWidth: 48
                    horizontalAlignment: Text.AlignRight
                    text: row.axis.size
                }
                Picker {
                    Layout.preferredWidth: 100
                    titles: [qsTr("Tiles"), qsTr("Rows"), qsTr("Columns"), qsTr("Slice at")]
                    current: row.axis.role
                    objectName: `role ${row.index}`
                    Accessible.name: qsTr("Axis %1: %2").arg(row.index).arg(text)
                    onPicked: role => editor.probe.setRole(row.index, role)
                }
                Stepper {
                    enabled: row.axis.role === TensorProbe.Fixed
                    maximum: row.axis.size - 1
                    name: qsTr("Position along axis %1").arg(row.index)
                    opacity: enabled ? 1 : 0
                    value: row.axis.position
                    onPicked: position => editor.probe.setPosition(row.index, position)
                }
            }
        }
    }
}
