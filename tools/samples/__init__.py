"""The networks, data and training behind the bundled samples."""
