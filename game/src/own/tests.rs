//! Tests of the game on its own assets.
