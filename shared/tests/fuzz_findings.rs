//! Inputs that the fuzzer found.

use reins_shared::policy::{Entry, Pattern};

#[test]
fn a_url_with_a_slash_missing_is_not_read_as_another_host() {
    assert!("https:/bank.com".parse::<Pattern>().is_err());
    for text in ["https:/*./sX8", "https:80"] {
        assert!(Entry::allowed(text).is_err(), "{text}");
    }
    assert!(Entry::allowed("https://bank.com").is_ok());
}
