import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

Flickable {
    boundsBehavior: Flickable.StopAtBounds
    clip: true

    T.ScrollBar.vertical: ScrollBar {}
}
