import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.Popup {
    y: (parent?.height ?? 0) + 4
    implicitWidth: contentWidth + leftPadding + rightPadding
    implicitHeight: contentHeight + topPadding + bottomPadding
    closePolicy: T.Popup.CloseOnEscape | T.Popup.CloseOnPressOutsideParent
    focus: true
    margins: 6
    padding: Theme.margin

    background: Surface {}

    function toggle(): void {
        visible = !visible;
    }
}
