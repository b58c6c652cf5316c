import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The colour scale of a probe's heatmaps.
RowLayout {
    id: legend

    required property TensorProbe probe
    readonly property var scaleOfProbe: probe.legend

    component Swatch: RowLayout {
        id: swatch

        property var colour
        property string name

        spacing: 4
        visible: colour !== undefined

        Rectangle {
            implicitWidth: 9
            implicitHeight: 9
            color: swatch.colour ?? "transparent"
            radius: 2
        }
        Figure {
            font.pixelSize: Theme.smallSize
            text: swatch.name
        }
    }

    spacing: Theme.gap

    Figure {
        font.pixelSize: Theme.smallSize
        text: legend.scaleOfProbe.low
    }
    PictureItem {
        Layout.fillWidth: true
        Layout.preferredHeight: 8
        picture: legend.scaleOfProbe.ramp
        radius: 4
        stretched: true
    }
    Figure {
        font.pixelSize: Theme.smallSize
        text: legend.scaleOfProbe.high
    }
    Swatch {
        colour: legend.scaleOfProbe.nan
        name: "NaN"
    }
    Swatch {
        colour: legend.scaleOfProbe.infinity
        name: "∞"
    }
}
