pragma Singleton

import QtQuick
import Tensorscope.App

// Colours, spacing and type. The colours are app/media/Palette's, which C++ draws with too.
QtObject {
    readonly property var colours: Workbench.preferences.colours

    readonly property color background: colours.background
    readonly property color panel: colours.panel
    readonly property color raised: colours.raised
    readonly property color line: colours.line
    readonly property color edge: colours.edge
    readonly property color text: colours.text
    readonly property color muted: colours.muted
    readonly property color blue: colours.blue
    readonly property color orange: colours.orange
    readonly property color green: colours.green
    readonly property color red: colours.red
    readonly property color hover: tinted(text, 0.06)
    readonly property color selection: tinted(blue, 0.16)

    readonly property int radius: 6
    readonly property int gap: 8
    readonly property int margin: 14
    readonly property int controlHeight: 28
    readonly property int rowHeight: 26

    readonly property string textFamily: "Inter"
    readonly property string figureFamily: "JetBrains Mono"
    readonly property int smallSize: 11
    readonly property int figureSize: 12
    readonly property int textSize: 13
    readonly property int titleSize: 16

    function tinted(colour: color, alpha: real): color {
        return Qt.rgba(colour.r, colour.g, colour.b, alpha);
    }
}
