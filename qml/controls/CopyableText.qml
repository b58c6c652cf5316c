import QtQuick
import Tensorscope.Views

TextEdit {
    color: Theme.text
    font.family: Theme.textFamily
    font.pixelSize: Theme.textSize
    readOnly: true
    selectByMouse: true
    selectedTextColor: Theme.text
    selectionColor: Theme.textSelection
    textFormat: TextEdit.PlainText
    wrapMode: TextEdit.Wrap
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
