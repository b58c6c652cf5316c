import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

ListView {
    boundsBehavior: Flickable.StopAtBounds
    clip: true
    highlightMoveDuration: 0
    T.ScrollBar.vertical: ScrollBar {}
}
