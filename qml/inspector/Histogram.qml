pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ColumnLayout {
    id: histogram

    // From the least value to the greatest.
    property list<histogramBin> bins
    property color accent: Theme.blue
    readonly property int pointed: area.containsMouse ? Math.min(bins.length - 1, Math.floor(area.mouseX / area.width * bins.length)) : -1

    Layout.fillHeight: false
    spacing: 6

    RowLayout {
        Heading {
            Layout.fillWidth: true
            text: qsTr("Distribution")
        }
        SmallFigure {
            color: histogram.pointed < 0 ? Theme.muted : Theme.text
            text: histogram.bins.length === 0 ? qsTr("no finite values") : histogram.pointed < 0 ? qsTr("log counts") : histogram.bins[histogram.pointed].text
        }
    }
    MouseArea {
        id: area

        Layout.fillWidth: true
        Layout.preferredHeight: Window.height < 800 ? 44 : 68
        hoverEnabled: true
        Accessible.role: Accessible.Chart
        Accessible.name: qsTr("Distribution")

        Repeater {
            model: histogram.bins

            delegate: Rectangle {
                required property int index
                required property histogramBin modelData

                x: Math.round(index * area.width / histogram.bins.length)
                y: area.height - height
                width: Math.round((index + 1) * area.width / histogram.bins.length) - x - 1
                height: Math.max(1, Math.round(modelData.height * area.height))
                color: modelData.height === 0 ? Theme.line : index === histogram.pointed ? Theme.text : histogram.accent
            }
        }
    }
}
