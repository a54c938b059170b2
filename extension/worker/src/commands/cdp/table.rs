//! What each DevTools method can reach, and so what it takes to use it.

use reins_shared::{command::Params, policy::Tier};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// The tab alone, or what its parameters name.
    Confined,
    /// The top page's own scripts.
    Script,
    /// Any of the tab's frames, which must all have this tier.
    Frames(Tier),
    Cookies,
    History,
    /// One recorded request.
    Request,
    Dialog,
    Navigate,
    Revisit,
    NewTab,
    /// Not known to be confined. It passes only while nothing is restricted.
    Anywhere,
    Never(&'static str),
}

const LOCAL_FILES: Reach =
    Reach::Never("names a local file — use `reins upload` or `reins download`");
const OTHER_WORLDS: Reach =
    Reach::Never("can reach an extension's scripts or other targets — use `reins eval`");

const PROTECTED_PAGES: Reach =
    Reach::Never("could put code in a protected page — use `reins eval`");

pub fn reach(method: &str, params: &Params) -> Reach {
    let has = |keys: &[&str]| keys.iter().any(|key| params.contains_key(*key));
    if has(&["contextId", "uniqueContextId", "executionContextId", "worldName", "targetId"]) {
        return OTHER_WORLDS;
    }
    match method.split_once('.').unwrap_or_default() {
        ("DOM", "setFileInputFiles" | "getFileInfo") | (_, "setDownloadBehavior") => LOCAL_FILES,
        ("Input", "dispatchDragEvent") => Reach::Never("can drop local files — use `reins drag`"),
        ("Input", _) if has(&["nativeVirtualKeyCode"]) => Reach::Never(
            "can press the browser's own shortcuts with nativeVirtualKeyCode — leave that out",
        ),
        ("Target", "createTarget") => Reach::NewTab,
        ("Target", "getTargetInfo") => Reach::Confined,
        ("Debugger" | "DOMDebugger" | "Target", _) | ("Runtime", "queryObjects") => OTHER_WORLDS,
        ("Page" | "Runtime" | "Network" | "Log", "disable") => {
            Reach::Never("would blind reins to the page — `reins kill` detaches")
        }

        ("Fetch", _) | ("Page", "setDocumentContent" | "addScriptToEvaluateOnLoad") => {
            PROTECTED_PAGES
        }
        ("Network", name) if name.contains("Intercept") => PROTECTED_PAGES,
        ("Page", "reload") if has(&["scriptToEvaluateOnLoad"]) => PROTECTED_PAGES,

        ("Runtime", "evaluate") => Reach::Script,
        ("Page", "navigate") => Reach::Navigate,
        ("Page", "navigateToHistoryEntry") => Reach::Revisit,
        ("Page", "getNavigationHistory") => Reach::History,
        ("Page", "handleJavaScriptDialog") => Reach::Dialog,
        ("Network", "getResponseBody" | "getRequestPostData") => Reach::Request,
        ("Network", "getAllCookies" | "getCookies") | ("Storage", "getCookies") => Reach::Cookies,

        ("Page", "captureScreenshot" | "printToPDF" | "getFrameTree")
        | ("Accessibility" | "DOMSnapshot", _) => Reach::Frames(Tier::Read),
        ("DOM", name) if ["get", "query", "describe"].iter().any(|verb| name.starts_with(verb)) => {
            Reach::Frames(Tier::Read)
        }
        // A gesture lasts long enough for a frame to be put under it.
        ("Input", name) if name.starts_with("synthesize") => Reach::Anywhere,
        ("DOM" | "Input", _)
        | ("CSS", "getComputedStyleForNode")
        | ("Runtime", "callFunctionOn" | "getProperties" | "awaitPromise") => {
            Reach::Frames(Tier::Full)
        }

        // These would shift the picture or the pointer against the page's own coordinates.
        ("Emulation", name) if name == "setPageScaleFactor" || has(&["viewport", "scale"]) => {
            Reach::Anywhere
        }
        ("Emulation" | "Performance", _)
        | ("Page" | "Runtime" | "Network" | "Log" | "CSS", "enable")
        | ("Page", "getLayoutMetrics" | "reload" | "stopLoading" | "bringToFront")
        | ("Runtime", "releaseObject" | "releaseObjectGroup" | "getHeapUsage")
        | (
            "Network",
            "emulateNetworkConditions"
            | "setCacheDisabled"
            | "setUserAgentOverride"
            | "setBlockedURLs",
        ) => Reach::Confined,
        ("Network", "setCookie" | "setCookies" | "deleteCookies")
        | ("Storage", "setCookies" | "clearDataForOrigin" | "getUsageAndQuota") => Reach::Confined,
        _ => Reach::Anywhere,
    }
}
