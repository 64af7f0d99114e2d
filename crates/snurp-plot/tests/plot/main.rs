//! Figures and reports, read back as XML and opened in a browser.

#[path = "../support/browser.rs"]
mod browser;
mod drawing;
mod gallery;
mod quality;
mod report;
mod site;
mod track;
