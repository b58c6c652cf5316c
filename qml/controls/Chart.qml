import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A plot that says what is under the pointer.
PlotItem {
    id: chart

    Accessible.role: Accessible.Chart
    Accessible.name: title

    PointerTip {
        drawing: chart
    }
}
