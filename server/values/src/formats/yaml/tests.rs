//! What Helm does with these inputs, and where each value is found.

mod reading;
mod writing;
