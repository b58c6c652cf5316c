"""The makers of tests/data. Run one as a module, from the project's root: `python3 -m tests.makers.NAME`."""
