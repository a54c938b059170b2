//! Patterns and destinations as people type them.

use reins_shared::{
    failure::Code,
    policy::{Destination, Pattern, Place},
};

#[test]
fn patterns_have_one_stored_form() {
    for (typed, stored) in [
        ("  MyBank.COM. ", "mybank.com"),
        ("*.Bücher.example", "*.xn--bcher-kva.example"),
        ("https://user:pw@a.com/x?y#z", "a.com"),
        ("https://a.com:443/", "a.com:443"),
        ("HTTP://*.a.com/login", "*.a.com"),
        ("a.com/login?next=https://b.com", "a.com"),
        ("localhost:03000", "localhost:3000"),
        ("0x7f.1", "127.0.0.1"),
        ("1.2.3.4..", "1.2.3.4"),
        ("0:0::1", "[::1]"),
        ("[::FFFF:10.0.0.1]:80", "10.0.0.1:80"),
        ("\u{feff}a。com", "a.com"),
    ] {
        assert_eq!(
            typed.parse::<Pattern>().map(|p| p.to_string()).as_deref(),
            Ok(stored),
            "{typed}"
        );
    }
}

#[test]
fn what_would_match_nothing_or_too_much_is_refused() {
    for typed in [
        "",
        "*",
        "*.",
        "*bank.com",
        "a.*.com",
        ".a.com",
        "a..com",
        "*.a.com:80",
        "*.1.2.3.4",
        "a.com:0",
        "a.com:99999",
        "a.com b.com",
        "a.com\nb.com",
        "a.com,b.com",
        "me@a.com",
        "10.0.0.0/8",
        "ftp://a.com",
        "file:///etc",
        "about:blank",
        "a.b.c.d.e.f.g.h.i.j.k.l.m",
    ] {
        assert!(typed.parse::<Pattern>().is_err(), "{typed:?}");
    }
}

#[test]
fn destinations_get_the_scheme_that_was_meant() {
    for (typed, url) in [
        ("example.com/x", "https://example.com/x"),
        ("example.com:8443", "https://example.com:8443/"),
        ("localhost:3000", "http://localhost:3000/"),
        ("localhost:3000?q=1", "http://localhost:3000/?q=1"),
        ("app.localhost:3000/a#b", "http://app.localhost:3000/a#b"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        (" HTTP://A.com\\@d.com ", "http://a.com/@d.com"),
        ("about:blank", "about:blank"),
    ] {
        assert_eq!(typed.parse::<Destination>().map(|d| d.url).as_deref(), Ok(url), "{typed}");
    }
}

#[test]
fn other_destinations_are_refused() {
    for (typed, code) in [
        ("data:text/html,x", Code::PolicyDenied),
        ("java\nscript:1", Code::PolicyDenied),
        ("file:///etc/passwd", Code::PolicyDenied),
        ("view-source:https://a.com", Code::PolicyDenied),
        ("chrome://settings", Code::PolicyDenied),
        ("http://a.com:x@d.com/", Code::PolicyDenied),
        ("", Code::Usage),
        ("/etc/passwd", Code::Usage),
        ("not a url", Code::Usage),
    ] {
        assert_eq!(
            typed.parse::<Destination>().map_err(|failure| failure.code),
            Err(code),
            "{typed}"
        );
    }
}

#[test]
fn wrapped_urls_belong_to_the_site_inside() {
    for url in
        ["blob:https://d.com/1", "view-source:https://D.com./x", "filesystem:https://d.com/t/"]
    {
        assert_eq!(Place::of(url).host(), Some("d.com"), "{url}");
    }
    assert_eq!(Place::of("view-source:file:///etc"), Place::Protected);
    assert_eq!(Place::of("blob:chrome-extension://abc/1"), Place::Protected);
    assert_eq!(Place::of("blob:null/1"), Place::Unknown);
    assert_eq!(Place::of("chrome://version"), Place::Hostless);
}
