//! The one command type. Flags, help, the wire form and MCP schemas all derive from it.

mod acting;
mod managing;
mod reading;
mod target;

pub use acting::*;
use clap::Subcommand;
pub use managing::*;
pub use reading::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use target::{Locator, Point, Ref, Target};

use crate::{policy::Tier, wire::DEFAULT_TIMEOUT_MS};

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[command(defer = true)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
pub enum Command {
    /// List open tabs
    Tabs,
    /// Open a URL in a new tab, and show the start of the page
    Open(Open),
    /// Go to a URL, or back, forward or reload
    Nav(Nav),
    /// Close a tab
    Close,
    /// Bring a tab to the front
    Focus,

    /// Show a page's controls and text, each with a ref to act on
    Snapshot(Snapshot),
    /// Read a page's text
    Text(Text),
    /// Take a picture of a page or an element
    Screenshot(Screenshot),
    /// Print a page to PDF
    Pdf(Pdf),
    /// Show console messages and page errors
    Console(Console),
    /// Show network requests
    Network(Network),
    /// Wait for an element, a text, an address or a quiet network
    Wait(Wait),

    /// Click an element or a position
    Click(Click),
    /// Type text with real keys, after what a field holds
    Type(Type),
    /// Replace a field's value
    Fill(Fill),
    /// Choose options of a select
    Select(Select),
    /// Tick a checkbox, radio button or switch
    Check(Target),
    /// Untick a checkbox or switch
    Uncheck(Target),
    /// Press a key or a chord
    Press(Press),
    /// Move the pointer over an element
    Hover(Target),
    /// Drag an element onto another, or by a distance
    Drag(Drag),
    /// Scroll to an element, by a distance, or to an end
    Scroll(Scroll),
    /// Give files to a file input
    Upload(Upload),
    /// Click an element, and wait for the file that it downloads
    Download(Target),
    /// Answer an alert, confirm, prompt or beforeunload dialog
    Dialog(Dialog),
    /// Set the size of a page's viewport
    Resize(Resize),
    /// Run JavaScript in a page
    Eval(Eval),
    /// Send a Chrome DevTools Protocol method to a tab
    Cdp(Cdp),

    /// Show the policy, or tighten it
    Policy {
        #[command(subcommand)]
        action: Option<PolicyCommand>,
    },
    /// Ask the person for access to a site
    Request(AccessRequest),
    /// List the requests that wait for the person
    Requests,
    /// Work within limits of your own
    Session {
        #[command(subcommand)]
        action: SessionCommand,
    },
    /// Manage named agents and their tokens
    Agent {
        #[command(subcommand)]
        action: AgentCommand,
    },
    /// Show who you are, and your limits
    Whoami,
    /// Refuse every page command until the person resumes in the popup
    Pause,
    /// Detach from every tab and restart the host
    Kill,

    /// Which browser this is.
    #[command(skip)]
    Identify,
    /// The state that a dashboard shows, once its revision is no longer `after`. A dashboard that
    /// says it has the focus gets no desktop notifications while this waits.
    #[command(skip)]
    Overview { after: Option<u64>, focused: bool },
    /// Puts a local port out of every agent's reach for as long as this connection lasts.
    #[command(skip)]
    Protect { port: u16 },
    #[command(skip)]
    DenyRequest { id: u64 },
}

impl Command {
    /// The tier that the command needs on its page or its destination, if it has one.
    pub fn tier(&self) -> Option<Tier> {
        use Command::*;
        match self {
            Snapshot(_) | Text(_) | Screenshot(_) | Pdf(_) | Console(_) | Network(_) | Wait(_) => {
                Some(Tier::Read)
            }
            Open(_) | Nav(_) | Close | Focus | Click(_) | Type(_) | Fill(_) | Select(_)
            | Check(_) | Uncheck(_) | Press(_) | Hover(_) | Drag(_) | Scroll(_) | Upload(_)
            | Download(_) | Dialog(_) | Resize(_) | Eval(_) | Cdp(_) => Some(Tier::Full),
            Tabs
            | Policy { .. }
            | Request(_)
            | Requests
            | Session { .. }
            | Agent { .. }
            | Whoami
            | Pause
            | Kill
            | Identify
            | Overview { .. }
            | Protect { .. }
            | DenyRequest { .. } => None,
        }
    }

    /// Whether it runs the caller's own code.
    pub fn runs_scripts(&self) -> bool {
        matches!(self, Self::Eval(_) | Self::Cdp(_))
    }

    /// The element that it concerns, if it can concern one.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Check(target)
            | Self::Uncheck(target)
            | Self::Hover(target)
            | Self::Download(target)
            | Self::Snapshot(Snapshot { target, .. })
            | Self::Text(Text { target, .. })
            | Self::Screenshot(Screenshot { target, .. })
            | Self::Wait(Wait { target, .. })
            | Self::Click(Click { target, .. })
            | Self::Type(Type { target, .. })
            | Self::Fill(Fill { target, .. })
            | Self::Select(Select { target, .. })
            | Self::Press(Press { target, .. })
            | Self::Drag(Drag { target, .. })
            | Self::Scroll(Scroll { target, .. })
            | Self::Upload(Upload { target, .. }) => Some(target),
            _ => None,
        }
    }

    /// The ref that decides which tab it goes to.
    pub fn anchor(&self) -> Option<Ref> {
        match self {
            Self::Snapshot(Snapshot { from: Some(from), .. }) => Some(*from),
            _ => self.target()?.r#ref,
        }
    }

    /// Its words on the command line, such as `policy deny`.
    pub fn name(&self) -> String {
        let action: &str = match self {
            Self::Policy { action: Some(action) } => action.into(),
            Self::Session { action } => action.into(),
            Self::Agent { action } => action.into(),
            _ => return <&str>::from(self).into(),
        };
        format!("{} {action}", <&str>::from(self))
    }

    pub fn default_timeout_ms(&self) -> u32 {
        match self {
            // These wait for a person, or for a transfer.
            Self::Request(_) | Self::Download(_) => 4 * DEFAULT_TIMEOUT_MS,
            _ => DEFAULT_TIMEOUT_MS,
        }
    }
}
