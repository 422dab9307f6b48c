//! The binary's cost on a made-up project of any size, without a build tool.

mod module;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::module::Module;
use crate::checkout::remove_folder;
use crate::overhead::spread;

const REPEATS: usize = 5;
const JVM_STARTS: usize = 21;

#[derive(clap::Args)]
pub struct Options {
    /// Where the project goes. Another run with the same sizes reuses its classes
    folder: PathBuf,
    #[arg(long, default_value_t = 200, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    modules: usize,
    /// In each module. Each has 20 tests, and comes with 3 main classes
    #[arg(long, default_value_t = 25, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    test_classes: usize,
    #[arg(long, env = "JAVA_HOME", value_name = "DIR")]
    java_home: PathBuf,
    /// The jars of JUnit 4 and Hamcrest
    #[arg(long, required = true, num_args = 1.., value_name = "JAR")]
    junit: Vec<PathBuf>,
}

pub fn run(testsift: &Path, options: &Options) -> Result<bool> {
    let root = options.folder.join(format!("{}x{}", options.modules, options.test_classes));
    fs::create_dir_all(&root)?;
    let root = root.canonicalize()?;
    remove_folder(&root.join(".testsift"))?;
    let modules = (0..options.modules).map(|number| Module::prepare(&root, number, options));
    let modules = modules.collect::<Result<Vec<_>>>()?;
    let test_classes = options.modules * options.test_classes;
    let (tests, classes) =
        (test_classes * sources::TESTS_A_CLASS, test_classes * (1 + sources::MAIN_CLASSES));
    println!("project            {tests} tests, {classes} classes, {} modules", modules.len());

    start_jvms(testsift, &modules[0])?;
    remove_folder(&root.join(".testsift"))?;
    let (select, record, _) = build(testsift, &modules)?;
    println!("first build, s     select {select:.3}, record {record:.3}");
    let unchanged = (0..REPEATS).map(|_| build(testsift, &modules)).collect::<Result<Vec<_>>>()?;
    println!("unchanged, s       select {}", spread(unchanged.iter().map(|&(select, ..)| select)));

    let change = |version| {
        let source = sources::main_class(0, sources::MAIN_CLASSES - 1, version);
        fs::write(
            modules[0].folder.join(format!("src/main/java/C{}.java", sources::MAIN_CLASSES - 1)),
            source,
        )?;
        modules[0].compile("main", "classes")
    };
    let changed = change(1).and_then(|()| build(testsift, &modules));
    change(0)?;
    let (select, record, ran) = changed?;
    println!("one change, s      select {select:.3}, record {record:.3}; {ran} classes ran");
    println!(
        "store              {:.1} MB",
        fs::metadata(root.join(".testsift/store.db"))?.len() as f64 / 1e6
    );
    Ok(ran > 0 && unchanged.iter().all(|&(.., ran)| ran == 0))
}

/// The seconds in `select` and in `record` over all modules, and how many test classes ran.
fn build(testsift: &Path, modules: &[Module]) -> Result<(f64, f64, usize)> {
    let (mut select, mut record, mut ran) = (0.0, 0.0, 0);
    for module in modules {
        let answer = module.request.start_run(testsift)?;
        (select, ran) = (select + answer.seconds, ran + answer.run_classes.len());
        if let Some(run) = &answer.run {
            module.run_tests(&answer)?;
            record += seconds(Command::new(testsift).arg("record").arg(run).args(["--outcome", "passed"]))?;
        }
    }
    Ok((select, record, ran))
}

/// Starts and ends JUnit with no test, with the agent and without in turn.
fn start_jvms(testsift: &Path, module: &Module) -> Result<()> {
    let agent = module.request.start_run(testsift)?.jvm_arg.context("select gave no agent")?;
    let start =
        |agent: Option<&String>| seconds(module.tool("java")?.args(agent).arg("org.junit.runner.JUnitCore"));
    let added = (0..JVM_STARTS).map(|_| Ok(1000.0 * (start(Some(&agent))? - start(None)?)));
    println!("JVM start, ms more {}", spread(added.collect::<Result<Vec<_>>>()?.into_iter()));
    Ok(())
}

fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    ensure!(command.stdout(Stdio::null()).status()?.success(), "{} failed", command.get_program().display());
    Ok(start.elapsed().as_secs_f64())
}
