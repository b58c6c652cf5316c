import QtQuick

// Acts once, when the changes that are under way have all been made, however often it is restarted before.
Timer {
    interval: 0
}
