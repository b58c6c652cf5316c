import QtQuick
import Tensorscope.Views

Field {
    font.family: Theme.figureFamily
    font.pixelSize: Theme.figureSize
}
