//! The Chromium-family browsers, and where each keeps its things.

use std::path::{Path, PathBuf};

pub struct Browser {
    pub name: &'static str,
    /// Its data folder, below the platform's folder for settings. Empty if it has none there.
    data: &'static str,
    /// Where it looks for hosts whatever its data folder is, on a system without a registry.
    fixed_hosts: Option<&'static str>,
    /// Its part of the Windows registry.
    pub vendor_key: &'static str,
    programs: &'static [&'static str],
    /// Its program, below a folder of applications on macOS or Windows.
    application: &'static str,
    snap: Option<&'static str>,
    flatpak: Option<&'static str>,
}

const fn by_system(
    linux: &'static str,
    macos: &'static str,
    windows: &'static str,
) -> &'static str {
    if cfg!(windows) {
        windows
    } else if cfg!(target_os = "macos") {
        macos
    } else {
        linux
    }
}

pub const CHROME: Browser = Browser {
    name: "Chrome",
    data: by_system("google-chrome", "Google/Chrome", r"Google\Chrome\User Data"),
    fixed_hosts: None,
    vendor_key: r"Google\Chrome",
    programs: &["google-chrome", "google-chrome-stable"],
    application: by_system(
        "",
        "Google Chrome.app/Contents/MacOS/Google Chrome",
        r"Google\Chrome\Application\chrome.exe",
    ),
    snap: None,
    flatpak: Some("com.google.Chrome"),
};

const OTHER: Browser = Browser { programs: &[], application: "", flatpak: None, ..CHROME };

/// In the order that `launch` prefers them.
pub const BROWSERS: &[Browser] = &[
    Browser {
        name: "Chromium",
        data: by_system("chromium", "Chromium", r"Chromium\User Data"),
        vendor_key: "Chromium",
        programs: &["chromium", "chromium-browser"],
        application: by_system(
            "",
            "Chromium.app/Contents/MacOS/Chromium",
            r"Chromium\Application\chrome.exe",
        ),
        snap: Some("chromium"),
        flatpak: Some("org.chromium.Chromium"),
        ..OTHER
    },
    CHROME,
    Browser {
        name: "Edge",
        data: by_system("microsoft-edge", "Microsoft Edge", r"Microsoft\Edge\User Data"),
        vendor_key: r"Microsoft\Edge",
        programs: &["microsoft-edge", "microsoft-edge-stable"],
        application: by_system(
            "",
            "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            r"Microsoft\Edge\Application\msedge.exe",
        ),
        flatpak: Some("com.microsoft.Edge"),
        ..OTHER
    },
    Browser {
        name: "Brave",
        data: by_system(
            "BraveSoftware/Brave-Browser",
            "BraveSoftware/Brave-Browser",
            r"BraveSoftware\Brave-Browser\User Data",
        ),
        fixed_hosts: Some(by_system("BraveSoftware/Brave-Browser", "Google/Chrome", "")),
        programs: &["brave-browser", "brave"],
        application: by_system(
            "",
            "Brave Browser.app/Contents/MacOS/Brave Browser",
            r"BraveSoftware\Brave-Browser\Application\brave.exe",
        ),
        snap: Some("brave"),
        flatpak: Some("com.brave.Browser"),
        ..OTHER
    },
    Browser {
        name: "Vivaldi",
        data: by_system("vivaldi", "Vivaldi", r"Vivaldi\User Data"),
        programs: &["vivaldi", "vivaldi-stable"],
        snap: Some("vivaldi"),
        flatpak: Some("com.vivaldi.Vivaldi"),
        ..OTHER
    },
    Browser {
        name: "Opera",
        data: by_system("opera", "com.operasoftware.Opera", ""),
        programs: &["opera"],
        snap: Some("opera"),
        flatpak: Some("com.opera.Opera"),
        ..OTHER
    },
    Browser { name: "Arc", data: by_system("", "Arc/User Data", ""), ..OTHER },
];

fn in_settings(folder: &str) -> Option<PathBuf> {
    Some(dirs::config_local_dir().filter(|_| !folder.is_empty())?.join(folder))
}

impl Browser {
    /// The browser that a program is, going by its name.
    pub fn of(program: &Path) -> Option<&'static Self> {
        BROWSERS.iter().find(|browser| {
            browser.programs.iter().any(|name| program.ends_with(name))
                || (!browser.application.is_empty() && program.ends_with(browser.application))
        })
    }

    pub fn data_folder(&self) -> Option<PathBuf> {
        in_settings(self.data)
    }

    pub fn fixed_hosts_folder(&self) -> Option<PathBuf> {
        in_settings(self.fixed_hosts?)
    }

    /// Its program, unless that is missing or confined.
    pub fn program(&self) -> Option<PathBuf> {
        let on_path = self.programs.iter().filter_map(|name| which::which(name).ok());
        let applications = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
            .into_iter()
            .filter_map(|name| std::env::var_os(name).map(PathBuf::from))
            .chain([PathBuf::from("/Applications")])
            .map(|folder| folder.join(self.application));
        on_path.chain(applications).find(|program| program.is_file() && !is_confined(program))
    }
}

/// Every Snap program is a link to `snap`, and Flatpak exports its programs from its own tree.
pub fn is_confined(program: &Path) -> bool {
    program.canonicalize().is_ok_and(|real| {
        real.ends_with("snap") || real.components().any(|part| part.as_os_str() == "flatpak")
    })
}

pub const CONFINED_ADVICE: &str = "its sandbox cannot start the reins host — install the browser \
                                   from its maker's or your distribution's own package";

/// Explains each browser that this user has run from a Snap or a Flatpak.
pub fn confined_browsers() -> Vec<String> {
    let Some(home) = dirs::home_dir() else { return Vec::new() };
    let mut found = Vec::new();
    for browser in BROWSERS {
        let packagings = [("Snap", "snap", browser.snap), ("Flatpak", ".var/app", browser.flatpak)];
        for (kind, folder, package) in packagings {
            if package.is_some_and(|package| home.join(folder).join(package).is_dir()) {
                found.push(format!("{} is a {kind}: {CONFINED_ADVICE}", browser.name));
            }
        }
    }
    found
}
