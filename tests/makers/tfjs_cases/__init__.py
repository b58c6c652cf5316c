"""Cases for TensorFlow.js models, which record_tfjs_cases.py has TensorFlow and Keras answer."""
