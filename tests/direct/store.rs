//! What reaches `.testsift/`, and what damage to it can prove.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use rusqlite::Connection;

use crate::project::{Project, files_in, write};
use crate::tools::assert_says;

pub const DATABASE: &str = ".testsift/store.db";
/// How many places in a trace file are damaged, one at a time.
const PLACES: usize = 24;

pub fn trials() -> Vec<Trial> {
    trials![
        a_store_with_a_newer_format_is_left_untouched,
        a_damaged_store_starts_anew,
        no_value_of_a_variable_or_property_reaches_the_store,
        a_truncated_trace_file_proves_nothing,
        a_trace_file_with_a_flipped_bit_proves_nothing,
        a_garbled_method_name_in_a_trace_file_hides_no_failure,
    ]
}

fn a_store_with_a_newer_format_is_left_untouched() {
    let project = Project::recorded_sample();
    Connection::open(project.path(DATABASE)).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(project.path(DATABASE)).unwrap();
    for printed in [project.try_select(), project.testsift(&["status"]), project.testsift(&["why", "totals"])]
    {
        assert_says(&printed.error(), "it has format 999");
    }
    assert!(fs::read(project.path(DATABASE)).unwrap() == before, "the store changed");
}

fn a_damaged_store_starts_anew() {
    let project = Project::recorded_sample();
    project.write(DATABASE, "not a database ".repeat(100));
    assert_says(&project.select().lines.concat(), "running all tests: the store was damaged");
    project.build().assert(2, &[]);
    project.build().assert(0, &[]);
    Connection::open(project.path(DATABASE)).unwrap().pragma_update(None, "user_version", 1).unwrap();
    project.build().assert(2, &[]);
    project.build().assert(0, &[]);
}

/// Every file and blob of the store as text, also decompressed.
pub fn stored_text(project: &Project) -> String {
    let files = files_in(&project.path(".testsift"));
    let mut parts: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
    let database = Connection::open(project.path(DATABASE)).unwrap();
    let columns = "SELECT format('SELECT \"%w\" FROM \"%w\"', c.name, t.name)
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    for query in database.prepare(columns).unwrap().query_map([], |row| row.get::<_, String>(0)).unwrap() {
        let mut query = database.prepare(&query.unwrap()).unwrap();
        parts.extend(query.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap().flatten());
    }
    let unpacked: Vec<_> = parts.iter().filter_map(|part| zstd::decode_all(&part[..]).ok()).collect();
    assert!(!unpacked.is_empty(), "nothing in the store is zstd, so this test may be blind");
    String::from_utf8_lossy(&[parts, unpacked].concat().concat()).into_owned()
}

fn no_value_of_a_variable_or_property_reaches_the_store() {
    let mut project = Project::sample_with(
        r#"@Test public void logsIn() {
            assertEquals(System.getenv("SHOP_TOKEN"), System.getProperty("shop.token"));
        }"#,
        "",
    );
    let value = "made-up-value";
    project.environment.extend([("SHOP_TOKEN", value.into()), ("UNREAD", value.into())]);
    let keys = ["shop.token", "unread", "javax.net.ssl.keyStorePassword"];
    project.jvm_args = keys.map(|key| format!("-D{key}={value}")).into();
    let (report, run) = project.run_unrecorded();
    report.assert(3, &[]);
    let during = stored_text(&project);
    project.record(&run.unwrap(), &report).success();
    for text in [during, stored_text(&project)] {
        assert!(text.contains("SHOP_TOKEN") && text.contains("shop.token"), "the names are stored");
        assert!(!text.contains(value), "a value is stored");
    }
    assert!(!stored_text(&project).contains("UNREAD"), "an unread variable is stored");
    project.environment.insert("SHOP_TOKEN", "another".into());
    project.build().assert(1, &["logsIn"]);
}

fn trace_file(run: &Path) -> PathBuf {
    let is_trace = |file: &Path| file.extension().is_some_and(|it| it == testsift_trace::TRACE_EXTENSION);
    files_in(run).into_iter().find(|file| is_trace(file)).expect("the JVM left a trace file")
}

/// Records one passing run again and again, each time into an empty store and damaged at another place.
fn assert_proves_nothing(damage: fn(&mut Vec<u8>, usize)) {
    let project = Project::sample();
    let (report, run) = project.run_unrecorded();
    let (run, store) = (run.unwrap(), project.path(".testsift"));
    let saved: Vec<_> = files_in(&store).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    let file = trace_file(&run);
    let trace = fs::read(&file).unwrap();
    let skips_after = |trace: &[u8]| {
        fs::remove_dir_all(&store).unwrap();
        saved.iter().for_each(|(bytes, file)| write(file, bytes));
        write(&file, trace);
        project.record(&run, &report).success();
        project.select().narrowed
    };
    assert!(skips_after(&trace), "the whole file is proof");
    let places = (0..PLACES).map(|step| step * (trace.len() - 1) / (PLACES - 1));
    let trusted = Vec::from_iter(places.filter(|&at| {
        let mut damaged = trace.clone();
        damage(&mut damaged, at);
        skips_after(&damaged)
    }));
    assert!(trusted.is_empty(), "tests are skipped after damage at {trusted:?} of {} bytes", trace.len());
}

fn a_truncated_trace_file_proves_nothing() {
    assert_proves_nothing(Vec::truncate);
}

fn a_trace_file_with_a_flipped_bit_proves_nothing() {
    assert_proves_nothing(|trace, at| trace[at] ^= 1);
}

fn a_garbled_method_name_in_a_trace_file_hides_no_failure() {
    let project = Project::sample();
    let (report, run) = project.run_unrecorded();
    let run = run.unwrap();
    let mut trace = fs::read(trace_file(&run)).unwrap();
    let name = b"total(I)I";
    let at = trace.windows(name.len()).position(|bytes| bytes == name).expect("the trace names the method");
    trace[at] ^= 1;
    write(&trace_file(&run), trace);
    project.record(&run, &report).success();
    project.break_total();
    project.build().assert(2, &["totals"]);
}
