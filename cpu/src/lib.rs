//! An Intel 8086 that is exact to the clock.
