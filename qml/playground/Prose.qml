import QtQuick
import Tensorscope.Views

// A lesson's words, as Quiz has made them safe.
Label {
    lineHeight: 1.15
    textFormat: Text.RichText
    visible: text !== ""
    wrapMode: Text.Wrap
}
