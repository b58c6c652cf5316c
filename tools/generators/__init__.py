"""Writers of the generated files in docs and resources."""
