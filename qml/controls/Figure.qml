import QtQuick
import Tensorscope.Views

Label {
    color: Theme.muted
    font.family: Theme.figureFamily
    font.pixelSize: Theme.figureSize
}
