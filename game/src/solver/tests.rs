//! Small levels of our own.
