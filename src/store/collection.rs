//! Keeps the store within its size.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Store;

impl Store {
    /// Past the limit, it frees a quarter of the limit. First go the caches, then all but the latest passes,
    /// and then the older half of what is left, again and again. Gives a line if traces had to go.
    pub fn collect_to(&self, megabytes: u32) -> Result<Option<String>> {
        let limit = u64::from(megabytes) * 1_000_000;
        if self.size()? <= limit {
            return Ok(None);
        }
        let dropped = self.exclusively(|| {
            self.cache().clear()?;
            let is_too_large = || anyhow::Ok(self.bytes_in_use()? > limit / 4 * 3);
            if !is_too_large()? {
                return Ok(false);
            }
            for task in self.tasks()? {
                self.update_history(&task, |history| {
                    history.forget_earlier_passes();
                    Ok(())
                })?;
            }
            while is_too_large()? && self.drop_older_traces()? | self.drop_older_baselines()? {}
            Ok(true)
        })?;
        // It needs room for a copy. Without it the file only stops growing.
        self.connection.execute_batch("VACUUM").ok();
        Ok(dropped.then(|| format!("dropped the oldest traces, to stay within `max-size-mb` ({megabytes})")))
    }

    fn bytes_in_use(&self) -> Result<u64> {
        let pragma = |name| self.connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        Ok(u64::from(pragma("page_count")? - pragma("freelist_count")?) * u64::from(pragma("page_size")?))
    }

    /// Says whether there were any.
    fn drop_older_traces(&self) -> Result<bool> {
        let (tasks, mut stamps) = (self.tasks()?, BTreeSet::new());
        for task in &tasks {
            let history = self.history(task)?;
            stamps.extend(history.traces().map(|trace| history.runs[&trace.run].stamp));
        }
        let Some(&middle) = stamps.iter().nth_back(stamps.len() / 2) else { return Ok(false) };
        for task in &tasks {
            let is_emptied = self.update_history(task, |history| {
                history.forget_until(middle);
                Ok(history.classes.is_empty())
            })?;
            if is_emptied {
                self.connection.execute("DELETE FROM last_plans WHERE target = ?", [task])?;
            }
        }
        Ok(true)
    }
}
