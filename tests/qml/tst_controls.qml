import QtQuick
import QtTest
import Tensorscope.Views

Item {
    width: 500
    height: 400

    Column {
        spacing: 8

        Picker {
            id: picker

            titles: ["One", "Two", "Three"]

            onPicked: index => current = index
        }
        Stepper {
            id: stepper

            maximum: 5
            name: "Count"

            onPicked: number => value = number
        }
        Tabs {
            id: tabs

            titles: ["First", "Second"]

            onPicked: index => current = index
        }
        Notice {
            id: notice

            width: 400

            onDismissed: text = ""
        }
        Label {
            id: label
        }
    }
    TestCase {
        function test_pickerWorksFromTheKeyboard() {
            picker.forceActiveFocus();
            keyClick(Qt.Key_Space);
            keyClick(Qt.Key_Down);
            keyClick(Qt.Key_Return);
            compare(picker.text, "Two");

            picker.forceActiveFocus();
            keyClick(Qt.Key_Space);
            keyClick(Qt.Key_Down);
            keyClick(Qt.Key_Escape);
            compare(picker.text, "Two");
        }
        function test_stepperStaysInItsRange() {
            mouseClick(stepper, stepper.width - 10, stepper.height / 2);
            compare(stepper.value, 1);
            mouseClick(stepper);
            keyClick(Qt.Key_9);
            keyClick(Qt.Key_Return);
            compare(stepper.value, 5);
            keyClick(Qt.Key_Up);
            compare(stepper.value, 5);
            keyClick(Qt.Key_Down);
            compare(stepper.value, 4);
        }
        function test_aClickPicksATab() {
            mouseClick(tabs, tabs.width - 10, tabs.height / 2);
            compare(tabs.current, 1);
        }
        function test_aNoticeStaysUntilItIsDismissed() {
            verify(!notice.visible);
            notice.text = "Something went wrong.";
            waitForRendering(notice);
            verify(notice.visible);
            mouseClick(notice, notice.width - 20, 20);
            verify(!notice.visible);
        }
        function test_markupStaysText() {
            label.text = "x";
            const plain = label.implicitWidth;
            label.text = "<i>x</i>";
            verify(label.implicitWidth > 4 * plain);
        }

        name: "Controls"
        when: windowShown
    }
}
