import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The colour scale of a heatmap.
RowLayout {
    id: legend

    required property colourLegend colourScale

    component Swatch: RowLayout {
        id: swatch

        property color colour
        property string name

        spacing: 4
        visible: colour.valid

        Rectangle {
            implicitWidth: 9
            implicitHeight: 9
            color: swatch.colour
            radius: 2
        }
        SmallFigure {
            text: swatch.name
        }
    }

    spacing: Theme.gap

    SmallFigure {
        text: legend.colourScale.low
    }
    PictureItem {
        Layout.fillWidth: true
        Layout.preferredHeight: 8
        picture: legend.colourScale.ramp
        radius: 4
        stretched: true
    }
    SmallFigure {
        text: legend.colourScale.high
    }
    Swatch {
        colour: legend.colourScale.nan
        name: qsTr("NaN")
    }
    Swatch {
        colour: legend.colourScale.infinity
        name: "∞"
    }
}
