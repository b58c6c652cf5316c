import QtQuick
import Tensorscope.Views

Figure {
    font.pixelSize: Theme.smallSize
}
