import QtQuick
import Tensorscope.Views

// A quiet sentence, such as what would fill an empty panel.
Label {
    color: Theme.muted
    font.pixelSize: Theme.figureSize
    lineHeight: 1.15
    wrapMode: Text.Wrap
}
