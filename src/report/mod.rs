//! What changed, which tests cover it, and what no test covers.

pub mod html;
pub mod junit;
pub mod markdown;
pub mod model;
pub mod summary;
