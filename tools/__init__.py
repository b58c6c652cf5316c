"""The project's Python tools. Run one as a module, from the project's root: `python3 -m tools.FOLDER.NAME`."""
