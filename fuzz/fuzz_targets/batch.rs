//! A batch is read whole, or refused briefly.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &str| {
    if let Err(failure) = reins::check_batch(script) {
        assert!(failure.message.chars().count() < 2000);
    }
});
