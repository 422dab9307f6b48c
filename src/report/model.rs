//! What a report says, whatever its format. As JSON this is a contract: see `docs/reports.md`.

use serde::Serialize;

pub const VERSION: u32 = 1;

/// A position in [`Report::methods`].
pub type MethodIndex = u32;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    /// What the build is compared with, in words. `None` after a first build, which has no changes.
    pub baseline: Option<String>,
    /// The selected tests have not run on this code yet, so coverage comes from their earlier traces.
    pub predicted: bool,
    /// Of the changed and added methods.
    pub change_coverage: Share,
    /// Of all the project's methods.
    pub method_coverage: Share,
    pub selection: SelectionTotals,
    /// Sorted by module, package, class and signature.
    pub methods: Vec<Method>,
    /// The change coverage of each package that has a changed or added method.
    pub packages: Vec<Group>,
    /// The same for each class.
    pub classes: Vec<Group>,
    /// The selected tests in their order of running, then the skipped ones by name.
    pub tests: Vec<Test>,
    /// What the comparison had to leave out or assume.
    pub notes: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SelectionTotals {
    pub selected: usize,
    pub total: usize,
    /// Recorded durations.
    pub selected_micros: u64,
    pub skipped_micros: u64,
}

/// A method of the source that differs from the baseline.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    pub change: Change,
    /// The module's folder, relative to the root. Empty for the root itself.
    pub module: String,
    /// `com.example`
    pub package: String,
    /// `Order.Line`
    pub class: String,
    /// `Order.Line.add(int, Money)`
    pub signature: String,
    /// `com/example/Order.java`
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The size of its code in bytes.
    pub size: u32,
    /// How many passing tests execute it in its current form. 0 for a removed method.
    pub tests: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Serialize)]
pub struct Group {
    pub module: String,
    pub package: String,
    /// `None` for a package.
    pub class: Option<String>,
    pub coverage: Share,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Test {
    /// `com.example.OrderTest#adds(int)`
    pub name: String,
    /// The top-level class that the build runs it with, which for a suite's member is the suite.
    pub owner: String,
    /// The test task, after its module's folder.
    pub task: String,
    pub status: Status,
    /// Why it was selected or skipped, in words that tests with the same cause share.
    pub reason: String,
    pub micros: u64,
    /// How many tests the build's own report counts it as: one for each set of arguments or dynamic test.
    pub invocations: u32,
    /// The changed methods that it covers.
    pub covers: Vec<MethodIndex>,
    /// For a selected test: how many changed methods it and those before it cover.
    pub cumulative: Option<usize>,
    /// It is one of the fewest tests that cover every covered change.
    pub essential: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// Selected, and not run yet.
    Pending,
    Passed,
    Failed,
    /// Selected, but disabled or assumed away.
    Disabled,
    /// Not selected.
    Skipped,
}
