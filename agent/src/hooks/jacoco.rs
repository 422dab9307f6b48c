//! Finds the arrays in which JaCoCo marks what has run.

use super::{Event, Hook};

/// Stands for a class whose package has another suffix in each release.
pub const RUNTIME: &str = "JaCoCo's RuntimeData";

pub const HOOKS: &[Hook] = &[Hook::new(&[RUNTIME], &["getExecutionData"], &[]).on_return(add_array)];

pub fn is_runtime(class: &str) -> bool {
    class.starts_with("org/jacoco/agent/rt/") && class.ends_with("/core/runtime/RuntimeData")
}

fn add_array(event: &Event) -> Option<()> {
    let data = event.first.filter(|_| !event.agent.brief.covered_classes.is_empty())?;
    let class = data.get(c"name", c"Ljava/lang/String;")?.text();
    event.agent.brief.covered_classes.contains(&class).then_some(())?;
    let (id, array) = (data.get_long(c"id")?, data.get(c"probes", c"[Z")?);
    event.recorder().coverage().add_array(class, id as u64, array);
    Some(())
}
