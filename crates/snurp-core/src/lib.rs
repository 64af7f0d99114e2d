//! Devices and sequence layers for snurp, over burn's CPU and GPU backends
