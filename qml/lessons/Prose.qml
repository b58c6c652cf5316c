import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A lesson's Markdown.
Item {
    id: prose

    property alias markdown: sheet.markdown
    readonly property alias text: sheet.text
    // Of a long text only the part that this shows is drawn, as the whole would outgrow a texture.
    property Flickable view: null
    readonly property int stride: 1000

    implicitHeight: sheet.implicitHeight
    visible: markdown.trim() !== ""
    Accessible.role: Accessible.StaticText
    Accessible.name: text

    ProseItem {
        id: sheet

        y: prose.view ? Math.max(0, Math.floor((prose.view.contentY - prose.y) / prose.stride)) * prose.stride : 0
        width: prose.width
        height: Math.max(0, Math.min(implicitHeight - y, prose.view ? prose.view.height + prose.stride : Infinity))
        colour: Theme.text
        offset: y
        pixelSize: Theme.textSize

        PointerTip {
            drawing: sheet
        }
    }
}
