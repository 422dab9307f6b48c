//! A bucket as the remote.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};
use std::{fs, thread};

use libtest_mimic::Trial;

use super::s3_server::{READER, Server, WRITER};
use crate::project::Project;
use crate::store::stored_text;
use crate::tools::{assert_says, needing};

pub fn trials() -> Vec<Trial> {
    let real = trials![a_real_server_serves_clones_and_concurrent_writers];
    let made_up =
        trials![a_dead_or_silent_server_costs_seconds_and_a_line, a_servers_answer_is_never_printed];
    needing("WEED", real).into_iter().chain(made_up).collect()
}

/// One trial, because the server is slow to start.
fn a_real_server_serves_clones_and_concurrent_writers() {
    let server = Server::start();
    two_clones_behave_as_one_and_only_a_writer_plants_a_pass(&server);
    concurrent_writers_lose_nothing(&server);
}

fn two_clones_behave_as_one_and_only_a_writer_plants_a_pass(server: &Server) {
    let test = r#"@Test public void reads() { assertNotNull(System.getenv("AWS_SECRET_ACCESS_KEY")); }"#;
    let first = Project::sample_with(test, "").on_s3("shop", server.port(), WRITER).pushing();
    let second = first.fresh_clone();
    let report = first.build();
    report.assert(3, &[]);
    second.build().assert(0, &[]);
    second.rewrite_total();
    second.build().assert(1, &[]);
    first.rewrite_total();
    first.build().assert(0, &[]);

    let untrusted = first.fresh_clone().on_s3("shop", server.port(), READER);
    untrusted.edit(crate::sample::CART, "price + price", "2 * price");
    let answer = untrusted.select();
    assert_eq!(answer.skip_tests, ["shop.CartTest#labels"]);
    untrusted
        .record(&answer.run.unwrap(), &untrusted.junit(&[&answer.jvm_arg.unwrap()], &answer.run_classes))
        .success();
    let refusal = untrusted.testsift(&["finish"]).error();
    assert_says(&refusal, "cannot push to s3://traces/shop: access is denied");
    untrusted.fresh_clone().on_s3("shop", server.port(), WRITER).build().assert(1, &[]);

    // A pushed file is an export.
    let export = fs::read(second.export()).unwrap();
    let unpacked = zstd::decode_all(export.splitn(2, |&byte| byte == b'\n').nth(1).unwrap()).unwrap();
    let exported = String::from_utf8_lossy(&unpacked).into_owned();
    assert_says(&exported, "AWS_SECRET_ACCESS_KEY");
    let report_json = second.report(&[]).to_string();
    for text in [exported, stored_text(&first), stored_text(&untrusted), report.output, report_json, refusal]
    {
        assert!(!text.contains("made-up-") && !text.contains("127.0.0.1"), "a value shows");
    }
}

fn concurrent_writers_lose_nothing(server: &Server) {
    const WRITERS: usize = 8;
    let project = Project::recorded_sample().on_s3("", server.port(), WRITER);
    let writers = [(); WRITERS].map(|()| project.fresh_clone());
    thread::scope(|scope| {
        for (number, writer) in writers.iter().enumerate() {
            writer.copy_store_of(&project);
            scope.spawn(move || {
                for round in 0..4 {
                    writer.testsift(&["baseline", "save", &format!("kept-{number}-{round}")]).success();
                    writer.testsift(&["push"]).success();
                }
            });
        }
    });
    let last = project.fresh_clone();
    assert_says(&last.testsift(&["push"]).success(), "2 tests, and 32 baselines");
    assert_says(&project.fresh_clone().testsift(&["pull"]).success(), "pulled 1 file");
}

fn a_dead_or_silent_server_costs_seconds_and_a_line() {
    let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
    let (silent, mut project) = (listen(), Project::recorded_sample().pushing());
    let [silent_port, dead_port] = [&silent, &listen()].map(|it| it.local_addr().unwrap().port());
    for (port, cause) in
        [(dead_port, "no connection could be made"), (silent_port, "it gave no answer in 4s")]
    {
        project = project.on_s3("shop", port, WRITER);
        project.request.insert("build", cause.into());
        let started = Instant::now();
        let answers = [(); 5].map(|()| project.select());
        assert!(started.elapsed() < Duration::from_secs(16), "more than one module waited");
        let lines: Vec<_> =
            answers.iter().flat_map(|it| &it.lines).filter(|it| it.contains("s3://")).collect();
        assert!(lines.len() == 1 && lines[0].contains(cause), "{lines:?}");
        assert!(answers.iter().all(|answer| answer.run_classes.is_empty() && !answer.push));
    }
    project.variables.insert("AWS_ENDPOINT_URL", format!("127.0.0.1:{dead_port}"));
    assert_says(&project.testsift(&["pull"]).error(), "AWS_ENDPOINT_URL is no address");
}

/// S3 answers a bad signature with the request that it saw, key and token included.
fn a_servers_answer_is_never_printed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut project = Project::new().on_s3("shop", listener.local_addr().unwrap().port(), WRITER);
    project.variables.insert("AWS_SESSION_TOKEN", "made-up-token".into());
    let echo = thread::spawn(move || {
        let ((mut stream, _), mut request) = (listener.accept().unwrap(), [0; 4096]);
        let length = stream.read(&mut request).unwrap();
        let request = String::from_utf8_lossy(&request[..length]).into_owned();
        write!(stream, "HTTP/1.1 400 Bad Request\r\nContent-Length: {length}\r\n\r\n{request}").unwrap();
        request
    });
    let error = project.testsift(&["pull"]).error();
    assert_eq!(error, "error: cannot pull from s3://traces/shop: the server answered with status 400\n");
    assert_says(&echo.join().unwrap(), "made-up-token");
}
