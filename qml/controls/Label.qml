import QtQuick
import Tensorscope.Views

// Every text in the window. It is never markup, as much of it comes from a model's file.
Text {
    color: Theme.text
    elide: wrapMode === Text.NoWrap ? Text.ElideRight : Text.ElideNone
    font.family: Theme.textFamily
    font.pixelSize: Theme.textSize
    textFormat: Text.PlainText
    verticalAlignment: Text.AlignVCenter
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
