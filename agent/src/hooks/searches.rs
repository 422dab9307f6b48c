//! Tells a class loader's search of its folders from other questions about files, without the cost
//! of a look at the stack. A loader asks each folder about every class that is not the JDK's.

use std::cell::RefCell;

#[derive(Default)]
struct Searches {
    /// The relative path of the class that this thread is loading, or empty.
    wanted: String,
    /// Those in which a loader has been seen to search.
    folders: Vec<String>,
}

thread_local! {
    static SEARCHES: RefCell<Searches> = RefCell::default();
}

pub fn begin(class: &str) {
    end();
    SEARCHES.with_borrow_mut(|searches| searches.wanted.extend([class, ".class"]));
}

pub fn end() {
    SEARCHES.with_borrow_mut(|searches| searches.wanted.clear());
}

/// If so, the look-up that began the search says all that this file's presence could.
pub fn includes(path: &str) -> bool {
    SEARCHES.with_borrow(|Searches { wanted, folders }| {
        !wanted.is_empty()
            && path.strip_suffix(wanted).is_some_and(|folder| folders.iter().any(|known| known == folder))
    })
}

/// A loader was seen to ask about this path.
pub fn learn_from(path: &str) {
    SEARCHES.with_borrow_mut(|Searches { wanted, folders }| {
        folders.extend(
            path.strip_suffix(&*wanted)
                .filter(|folder| folder.ends_with('/') && folder.len() < path.len())
                .map(String::from),
        );
    });
}
