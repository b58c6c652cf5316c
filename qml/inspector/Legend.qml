import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The colour scale of a heatmap.
RowLayout {
    id: legend

    // {low, high, ramp, nan, infinity}
    required property var colourScale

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
        text: legend.colourScale.low
    }
    PictureItem {
        Layout.fillWidth: true
        Layout.preferredHeight: 8
        picture: legend.colourScale.ramp
        radius: 4
        stretched: true
    }
    Figure {
        font.pixelSize: Theme.smallSize
        text: legend.colourScale.high
    }
    Swatch {
        colour: legend.colourScale.nan
        name: "NaN"
    }
    Swatch {
        colour: legend.colourScale.infinity
        name: "∞"
    }
}
