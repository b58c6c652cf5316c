import QtQuick
import Tensorscope.App

// Makes a property follow `value`, but not through the half-way states of a script's new trace, so that what is built of
// it is not torn down and built again at every key.
Binding {
    restoreMode: Binding.RestoreNone
    when: !Workbench.playground.trace.settling
}
