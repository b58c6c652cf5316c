import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.ToolTip {
    id: tip

    x: ((parent?.width ?? 0) - implicitWidth) / 2
    y: (parent?.height ?? 0) + 6
    implicitWidth: Math.min(implicitContentWidth, 420) + leftPadding + rightPadding
    implicitHeight: implicitContentHeight + topPadding + bottomPadding
    closePolicy: T.Popup.NoAutoClose
    delay: 600
    horizontalPadding: 10
    margins: 6
    verticalPadding: 6

    background: Surface {}
    contentItem: Label {
        font.pixelSize: Theme.figureSize
        text: tip.text
        wrapMode: Text.Wrap
    }
}
