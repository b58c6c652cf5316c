import QtQuick
import Tensorscope.Views

Label {
    color: Theme.muted
    font.capitalization: Font.AllUppercase
    font.letterSpacing: 0.6
    font.pixelSize: Theme.smallSize
    font.weight: Font.DemiBold
}
