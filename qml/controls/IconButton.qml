import QtQuick
import Tensorscope.Views

// Its text is its tip and its accessible name.
Button {
    flat: true
    label: ""
}
