//! Generates class hierarchies and edits, and checks selection against a real full run.
//!
//! `HIERARCHY_SEEDS=2,3,4` tries other seeds, and `HIERARCHY_ROUNDS=20` more edits for each.

mod dice;
mod hierarchy;
mod members;
mod terms;

use std::collections::BTreeSet;
use std::env;

use libtest_mimic::Trial;

use crate::project::Project;
use dice::Dice;
use hierarchy::{Hierarchy, TEST_CLASSES};

/// They share a project, so that few JVMs start.
const HIERARCHIES: usize = 30;

pub fn trials() -> Vec<Trial> {
    let rounds = env::var("HIERARCHY_ROUNDS").map_or(4, |n| n.parse().expect("HIERARCHY_ROUNDS is a number"));
    let seeds = env::var("HIERARCHY_SEEDS").unwrap_or("1".into());
    let trial = |seed: &str| {
        let seed = seed.parse().expect("HIERARCHY_SEEDS lists numbers");
        Trial::test(
            format!("hierarchies::every_test_that_an_edit_breaks_is_selected::seed_{seed}"),
            move || {
                play(seed, rounds);
                Ok(())
            },
        )
    };
    seeds.split(',').map(trial).collect()
}

fn play(seed: u64, rounds: usize) {
    let dice = &mut Dice::new(seed);
    let originals: Vec<_> = (0..HIERARCHIES).map(|n| Hierarchy::new(dice, format!("h{n}"))).collect();
    let classes: Vec<_> =
        originals.iter().flat_map(|it| TEST_CLASSES.map(|class| format!("{}.{class}", it.package))).collect();
    let project = Project::new();
    project.write("src/Check.java", include_str!("Check.java"));
    compile(&project, &originals);
    let tests = save_first_values(&project, &originals, &classes);
    project.build().assert(tests, &[]);
    project.build().assert(0, &[]);

    let (mut breaking_edits, mut ran, mut faults) = (0, 0, Vec::new());
    for round in 0..rounds {
        let edited: Vec<_> = originals.iter().map(|original| original.edited(dice)).collect();
        compile(&project, &edited);
        let (full, selected) = (project.junit(&[], &classes), project.build());
        assert_eq!(full.ran, tests);
        for (original, edited) in originals.iter().zip(&edited) {
            let is_here = |test: &&String| test.contains(&format!("({}.", original.package));
            breaking_edits += usize::from(full.failed.iter().any(|test| is_here(&test)));
            let hidden: Vec<_> = full.failed.difference(&selected.failed).filter(is_here).collect();
            if !hidden.is_empty() {
                faults.push(format!("round {round} hid {hidden:?} after{}", difference(original, edited)));
            }
        }
        assert!(selected.failed.is_subset(&full.failed), "selection broke a test:\n{}", selected.output);
        ran += selected.ran;
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let (edits, decisions) = (rounds * HIERARCHIES, rounds * tests);
    let tally = format!("{breaking_edits} of {edits} edits broke a test, and {ran} of {decisions} tests ran");
    assert!(breaking_edits * 4 >= edits && ran * 2 <= decisions, "this shows too little: {tally}");
    println!("seed {seed}: {tally}");
}

fn compile(project: &Project, hierarchies: &[Hierarchy]) {
    for hierarchy in hierarchies {
        for (name, text) in hierarchy.sources() {
            project.write(&format!("src/{}/{name}.java", hierarchy.package), text);
        }
    }
    project.compile();
}

/// Writes the files that `Check` compares with, which never change again. Gives the number of tests.
fn save_first_values(project: &Project, hierarchies: &[Hierarchy], classes: &[String]) -> usize {
    let file = |hierarchy: &Hierarchy| format!("{}.properties", hierarchy.package);
    hierarchies.iter().for_each(|hierarchy| project.write(&file(hierarchy), ""));
    let first = project.junit(&[], classes);
    assert!(first.failed.is_empty(), "{}", first.output);
    for hierarchy in hierarchies {
        let values = first.output.lines().filter(|line| line.starts_with(&format!("{}.", hierarchy.package)));
        project.write(&file(hierarchy), Vec::from_iter(values).join("\n"));
    }
    first.ran
}

fn difference(old: &Hierarchy, new: &Hierarchy) -> String {
    let lines = |hierarchy: &Hierarchy| {
        let mut header = String::new();
        let mut lines = BTreeSet::new();
        for line in hierarchy.sources().iter().flat_map(|(_, text)| text.lines()) {
            if line.starts_with(' ') {
                lines.insert(format!("{header}{line}"));
            } else {
                header = line.split(" extends").next().unwrap_or(line).to_owned();
                lines.insert(line.to_owned());
            }
        }
        lines
    };
    let (old, new) = (lines(old), lines(new));
    let removed = old.difference(&new).map(|line| format!("\n  - {line}"));
    let changes: String = removed.chain(new.difference(&old).map(|line| format!("\n  + {line}"))).collect();
    if changes.is_empty() { " members were reordered".into() } else { changes }
}
