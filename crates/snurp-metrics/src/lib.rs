//! Confusion counts, curves, top-k accuracy and calibration
