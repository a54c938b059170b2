//! A pattern's stored form reads back as itself, and matches something.
#![no_main]

use reins_shared::policy::{Entry, Pattern};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(pattern) = text.parse::<Pattern>() {
        assert!(pattern.as_str().is_ascii());
        assert_eq!(pattern.as_str().parse().as_ref(), Ok(&pattern));
        assert!(pattern.covers(&pattern));
    }
    if let Ok(entry) = Entry::allowed(text) {
        assert_eq!(Entry::allowed(&entry.to_string()), Ok(entry));
    }
});
