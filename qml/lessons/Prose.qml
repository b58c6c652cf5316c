import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A lesson's Markdown.
ProseItem {
    id: prose

    colour: Theme.text
    pixelSize: Theme.textSize
    visible: markdown.trim() !== ""
    Accessible.role: Accessible.StaticText
    Accessible.name: text

    PointerTip {
        drawing: prose
    }
}
