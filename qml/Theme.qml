pragma Singleton

import QtQuick
import Tensorscope.App

// Colours, spacing and type. The colours are app/media/Palette's, which C++ draws with too.
QtObject {
    readonly property themeColours colours: Workbench.preferences.colours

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
    readonly property color textSelection: tinted(blue, 0.35)
    readonly property color shade: "black"

    // Above 1 in a presentation.
    readonly property real scale: Workbench.preferences.typeScale
    readonly property int radius: 6
    readonly property int panelRadius: 8
    readonly property int cardRadius: 10
    readonly property int gap: 8
    readonly property int margin: 14
    readonly property int controlHeight: Math.round(28 * scale)
    readonly property int rowHeight: Math.round(26 * scale)

    readonly property string textFamily: "Inter"
    readonly property string figureFamily: "JetBrains Mono"
    readonly property int smallSize: Math.round(11 * scale)
    readonly property int figureSize: Math.round(12 * scale)
    readonly property int textSize: Math.round(13 * scale)
    readonly property int codeSize: Math.round(13 * scale)
    readonly property int leadSize: Math.round(14 * scale)
    readonly property int titleSize: Math.round(16 * scale)
    readonly property int displaySize: Math.round(26 * scale)

    function tinted(colour: color, alpha: real): color {
        return Qt.rgba(colour.r, colour.g, colour.b, alpha);
    }
}
