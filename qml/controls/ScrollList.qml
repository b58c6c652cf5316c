import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

ListView {
    boundsBehavior: Flickable.StopAtBounds
    // Qt makes rows beyond the ends in the background, and complains if the model changes meanwhile.
    cacheBuffer: 0
    clip: true
    highlightMoveDuration: 0
    T.ScrollBar.vertical: ScrollBar {}
}
