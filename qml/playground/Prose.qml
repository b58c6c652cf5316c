import QtQuick
import QtQuick.Layouts
import Tensorscope.Views

// A lesson's words, as Quiz has made them safe.
Label {
    Layout.fillWidth: true
    lineHeight: 1.15
    textFormat: Text.RichText
    visible: text !== ""
    wrapMode: Text.Wrap
}
