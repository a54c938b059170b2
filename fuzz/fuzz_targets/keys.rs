//! A chord is a key with modifiers, or an error on one line.
#![no_main]

use reins_shared::keys::{Chord, Key};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Chord>() {
        Ok(chord) => {
            assert!(!chord.key.key.is_empty());
            assert!(chord.held.iter().all(|key| key.modifier != 0));
        }
        Err(failure) => assert!(!failure.message.contains('\n')),
    }
    text.chars().map(Key::typing).for_each(drop);
});
