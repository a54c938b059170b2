//! The URL that the browser is given leads to the place that was judged.
#![no_main]

use reins_shared::policy::{Destination, Place};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(destination) = text.parse::<Destination>() {
        let url = &destination.url;
        assert!(url.starts_with("http://") || url.starts_with("https://") || url == "about:blank");
        assert_eq!(Place::of(url), destination.place);
        assert_eq!(url.parse::<Destination>().as_ref(), Ok(&destination));
    }
});
