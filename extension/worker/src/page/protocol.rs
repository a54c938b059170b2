//! The page script's operations. `extension/page/protocol.d.ts` says what each one means.

use reins_shared::{
    command::{Edge, FileContent, Point},
    failure::Code,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub type Id = u32;

pub trait Op: Serialize {
    const NAME: &str;
    type Answer: DeserializeOwned;
}

macro_rules! ops {
    ($($name:literal $op:ident$(<$life:lifetime>)? { $($field:ident: $type:ty),* } -> $answer:ty;)*) => {$(
        #[derive(Clone, Serialize)]
        pub struct $op$(<$life>)? { $(pub $field: $type),* }

        impl$(<$life>)? Op for $op$(<$life>)? {
            const NAME: &'static str = $name;
            type Answer = $answer;
        }
    )*};
}

ops! {
    "about" About {} -> AboutPage;
    "snapshot" Snapshot<'a> {
        root: Option<Id>, from: Option<Id>, budget: Option<usize>, all: bool, interactive: bool,
        find: Option<&'a str>
    } -> Lines;
    "text" Text { root: Option<Id> } -> Vec<Part>;
    "outline" Outline { root: Option<Id> } -> Vec<Part>;
    "find" Find<'a> { locator: &'a Locator } -> Matches;
    "act" Act<'a> { locator: &'a Locator, action: &'a Action<'a>, patience: u32, watch: bool } -> Acted;
    "settle" Settle { patience: u32 } -> Settled;
    "wait" Wait<'a> { until: &'a Until, patience: u32 } -> Option<Line>;
    "cancel" Cancel { call: u32 } -> ();
    "frames" Frames {} -> Vec<(Id, String)>;
    "slot" Slot {} -> Option<String>;
    "lift" Lift { frame: Id, point: Point } -> Point;
    "layout" Layout { target: Option<Id>, marks: Marks } -> Geometry;
    "shield" Shield { raised: bool, patience: u32 } -> bool;
}

#[derive(Clone, Deserialize)]
pub struct Line {
    pub id: Id,
    pub depth: usize,
    pub role: String,
    pub name: String,
    #[serde(default)]
    pub state: Option<Box<LineState>>,
}

impl Line {
    pub fn is_frame(&self) -> bool {
        self.role == "iframe"
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LineState {
    pub value: Option<String>,
    pub masked: bool,
    /// `true`, `false` or `"mixed"`.
    pub checked: Option<serde_json::Value>,
    pub pressed: Option<serde_json::Value>,
    pub expanded: Option<bool>,
    pub level: Option<f64>,
    pub options: Vec<String>,
    pub option_count: usize,
    pub near: Option<String>,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Locator {
    Id(Id),
    Selector(String),
    Role { role: String, name: Option<String> },
    Label(String),
    Point(Point),
    Focused,
    Page,
}

#[derive(Deserialize)]
pub struct PageFailure {
    pub code: Code,
    pub message: String,
    #[serde(default)]
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Action<'a> {
    Click,
    Hover,
    Drag,
    Drop,
    Check { checked: bool },
    Type { text: &'a str },
    Press,
    Fill { value: &'a str },
    Select { values: &'a [String] },
    Upload { files: &'a [FileContent] },
    Scroll { by: Option<Point>, to: Option<Edge> },
}

impl Action<'_> {
    /// Whether the page script does it itself, with no input from the debugger.
    pub fn is_done_in_page(&self) -> bool {
        matches!(
            self,
            Self::Fill { .. } | Self::Select { .. } | Self::Upload { .. } | Self::Scroll { .. }
        )
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Next {
    Pointer,
    Keys,
    Insert,
    Frame,
    Done,
}

#[derive(Deserialize)]
pub struct Acted {
    pub target: Line,
    pub next: Next,
    pub point: Option<Point>,
    pub note: Option<String>,
    pub settled: Option<Settled>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settled {
    pub before: Vec<Line>,
    pub after: Vec<Line>,
    pub missed: bool,
    pub failure: Option<PageFailure>,
    pub invalid: Vec<(Line, String)>,
    pub leaving: bool,
    pub busy: bool,
    pub url: Option<String>,
}

#[derive(Deserialize)]
pub struct AboutPage {
    pub url: String,
    pub title: String,
    pub status: u16,
}

#[derive(Default, Deserialize)]
pub struct Lines {
    pub lines: Vec<Line>,
    pub next: Option<Id>,
    pub url: String,
    pub title: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Part {
    Text(String),
    Frame(Id),
    /// A tag, and its address or alternative text if it has one.
    Open(Vec<String>),
    Close,
}

#[derive(Deserialize)]
pub struct Matches {
    pub matches: Vec<Line>,
    pub count: usize,
    pub partial: bool,
    pub nearest: Vec<Line>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Until {
    Visible(Locator),
    Present(Locator),
    Hidden(Locator),
    Text(String),
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Marks {
    None,
    View,
    Page,
}

/// x, y, width and height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Rect(pub f64, pub f64, pub f64, pub f64);

impl Rect {
    pub fn corner(self) -> Point {
        Point(self.0, self.1)
    }

    pub fn moved(self, Point(x, y): Point) -> Self {
        Self(self.0 + x, self.1 + y, self.2, self.3)
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Geometry {
    pub viewport: Rect,
    pub page: Point,
    pub pixel_ratio: f64,
    pub target: Option<Rect>,
    pub frames: Vec<(Id, Rect, Point)>,
    pub secrets: Vec<Rect>,
    pub marks: Vec<(Line, Rect)>,
}
