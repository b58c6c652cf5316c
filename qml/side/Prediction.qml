import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ColumnLayout {
    id: prediction

    required property FileChooser files

    spacing: 2

    RowLayout {
        Heading {
            Layout.fillWidth: true
            text: qsTr("Prediction")
        }
        IconButton {
            implicitHeight: 22
            glyph: "tag"
            text: qsTr("Choose class names…")
            onClicked: prediction.files.classNames()
        }
    }
    ShareList {
        Layout.fillWidth: true
        chosen: Workbench.target.chosenClass
        name: "class"
        rows: Workbench.classes.top
        tip: qsTr("Go backward from this class")
        onPicked: number => Workbench.target.chooseClass(number)
    }
    Hint {
        Layout.fillWidth: true
        text: Workbench.classes.note
        visible: text !== ""
    }
}
