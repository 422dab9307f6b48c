//! A made-up report of any size, on a change that is hard on every format: all of a large suite's tests
//! but a tenth are selected, and nearly every one covers another set of methods.

use testsift::report::model::{Change, Group, Method, Report, SelectionTotals, Share, Status, Test};

const METHODS: usize = 2000;
const PER_CLASS: usize = 8;
const PER_PACKAGE: usize = 80;
const PER_TEST: usize = 40;

pub fn report(total: usize) -> Report {
    let selected = total - total / 10;
    let mut methods: Vec<_> = (0..METHODS).map(method).collect();
    let mut covered = 0;
    let mut tests = Vec::new();
    for index in 0..total {
        let mut test = test(index, index < selected);
        for &method in &test.covers {
            let count = &mut methods[method as usize].tests;
            test.essential |= *count == 0;
            covered += usize::from(*count == 0);
            *count += 1;
        }
        test.cumulative = (index < selected).then_some(covered);
        tests.push(test);
    }
    let micros = |tests: &[Test]| tests.iter().map(|test| test.micros).sum();
    Report {
        baseline: Some("main".into()),
        change_coverage: Share { covered, total: METHODS },
        method_coverage: Share { covered: 61_000, total: 80_000 },
        selection: SelectionTotals {
            selected,
            total,
            selected_micros: micros(&tests[..selected]),
            skipped_micros: micros(&tests[selected..]),
        },
        packages: methods.chunks(PER_PACKAGE).map(|methods| group(methods, None)).collect(),
        classes: methods.chunks(PER_CLASS).map(|methods| group(methods, Some(&methods[0].class))).collect(),
        methods,
        tests,
        ..Report::default()
    }
}

/// The same on every run, but without a pattern.
fn scatter(seed: usize, below: usize) -> usize {
    let hash = blake3::hash(&(seed as u64).to_le_bytes());
    u32::from_le_bytes(*hash.as_bytes().first_chunk().unwrap()) as usize % below
}

fn method(index: usize) -> Method {
    let class = format!("Service{:03}", index / PER_CLASS);
    let package = format!("com.example.feature{:02}", index / PER_PACKAGE);
    Method {
        change: Change::Changed,
        module: String::new(),
        signature: format!("{class}.handle{index}(Request, int)"),
        file: Some(format!("{}/{class}.java", package.replace('.', "/"))),
        line: Some(20 + 15 * (index % PER_CLASS) as u32),
        size: 5 + scatter(index, 20).pow(2) as u32,
        tests: 0,
        package,
        class,
    }
}

fn test(index: usize, selected: bool) -> Test {
    let reached = (0..PER_TEST).map(|n| scatter(index * PER_TEST + n, METHODS));
    let mut covers: Vec<_> = reached.filter(|method| selected && method % 7 > 0).map(|m| m as u32).collect();
    covers.sort_unstable();
    covers.dedup();
    let class = format!("com.example.feature{:02}.Scenario{}Test", index / 20 % 25, index / 20);
    Test {
        invocations: 1,
        owner: String::new(),
        name: format!("{class}#answersARequestOfKind{index}()"),
        task: "test".into(),
        status: if selected { Status::Passed } else { Status::Skipped },
        reason: match covers.first() {
            Some(&first) => format!("{} changed", method(first as usize).signature),
            None => "nothing that it uses has changed".into(),
        },
        micros: scatter(index, 900_000) as u64,
        covers,
        cumulative: None,
        essential: false,
    }
}

fn group(methods: &[Method], class: Option<&str>) -> Group {
    let covered = methods.iter().filter(|method| method.tests > 0).count();
    Group {
        module: String::new(),
        package: methods[0].package.clone(),
        class: class.map(Into::into),
        coverage: Share { covered, total: methods.len() },
    }
}
