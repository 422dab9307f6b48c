//! Tells a class loader's search of its folders from other questions about files, without the cost
//! of a look at the stack. A loader asks each folder about every class that is not the JDK's.

use std::cell::RefCell;

#[derive(Default)]
struct Searches {
    /// The relative path that this thread last asked a loader for.
    wanted: String,
    /// Those in which a loader has been seen to search.
    folders: Vec<String>,
}

thread_local! {
    static SEARCHES: RefCell<Searches> = RefCell::default();
}

pub fn begin(name: &str, extension: &str) {
    SEARCHES.with_borrow_mut(|searches| {
        searches.wanted.clear();
        searches.wanted.extend([name, extension]);
    });
}

/// If so, the look-up that began the search says all that this file's presence could.
pub fn includes(path: &str) -> bool {
    SEARCHES.with_borrow(|Searches { wanted, folders }| {
        path.strip_suffix(wanted).is_some_and(|folder| folders.iter().any(|known| known == folder))
    })
}

/// A loader was seen to ask about this path.
pub fn learn_from(path: &str) {
    SEARCHES.with_borrow_mut(|Searches { wanted, folders }| {
        folders.extend(path.strip_suffix(&*wanted).filter(|folder| folder.ends_with('/')).map(String::from));
    });
}
