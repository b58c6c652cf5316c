import QtQuick.Templates as T

// An action that only some models or modes have. Menus leave it out unless it applies, and dim it until it is ready.
T.Action {
    property bool applies: true
    property bool ready: true

    enabled: applies && ready
}
