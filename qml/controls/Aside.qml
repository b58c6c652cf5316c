import QtQuick
import Tensorscope.Views

// A few quiet words beside something.
Label {
    color: Theme.muted
    font.pixelSize: Theme.figureSize
}
