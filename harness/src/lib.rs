//! Runs DOS programs on an exact 8086 and compares them with their rewrites.
