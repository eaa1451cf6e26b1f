//! A rewrite of F.Godmom that reads its assets from the user's copy.
