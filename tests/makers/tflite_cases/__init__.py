"""The cases that record_tflite_cases.py has LiteRT answer."""
