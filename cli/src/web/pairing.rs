//! Pairing: the person at the terminal vouches for the page that shows a code.

use std::{
    collections::HashSet,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use base64::prelude::*;
use serde_json::json;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep_until, timeout},
};

use crate::output;

const LIFETIME: Duration = Duration::from_secs(60);
/// How long no code is shown after one is withdrawn, so that a late `y` cannot pair the next page.
const LULL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("The terminal answered no.")]
    Declined,
    #[error("The code was not confirmed within a minute.")]
    Expired,
    #[error("Two pages asked to be paired at once, so both were cancelled.")]
    Contested,
    #[error("`reins web` has no standard input to ask on. Run it in a terminal.")]
    NoTerminal,
    #[error("This page was paired with a `reins web` that has ended.")]
    Unknown,
    #[error("The system gave no random numbers.")]
    NoRandomness,
}

/// A page's credential, or why it gets none.
pub type Verdict = Result<String, Refusal>;

#[derive(Default)]
struct Desk {
    pending: Option<oneshot::Sender<Result<(), Refusal>>>,
    quiet_until: Option<Instant>,
    credentials: HashSet<String>,
    is_input_closed: bool,
}

impl Desk {
    /// Returns whether a pairing was waiting for this answer.
    fn settle(&mut self, answer: Result<(), Refusal>) -> bool {
        self.pending.take().is_some_and(|page| page.send(answer).is_ok())
    }

    fn withdraw(&mut self, warning: &str) {
        self.pending = None;
        self.quiet_until = Some(Instant::now() + LULL);
        output::warn(warning);
    }
}

pub struct Pairer {
    desk: Mutex<Desk>,
    json: bool,
}

impl Pairer {
    /// Takes its answers from standard input.
    pub fn at_terminal(json: bool) -> Arc<Self> {
        let pairer = Arc::new(Self { desk: Mutex::default(), json });
        let listener = pairer.clone();
        thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).for_each(|line| listener.hear(&line));
            let mut desk = listener.desk();
            desk.is_input_closed = true;
            desk.settle(Err(Refusal::NoTerminal));
            output::warn("standard input is closed, so no more pages can be paired");
        });
        pairer
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A line typed while no code is shown answers nothing, now or later.
    fn hear(&self, line: &str) {
        let is_yes = ["y", "yes"].contains(&line.trim().to_lowercase().as_str());
        if self.desk().settle(if is_yes { Ok(()) } else { Err(Refusal::Declined) }) {
            self.say(&json!({ "paired": is_yes }), if is_yes { "Paired." } else { "Not paired." });
        }
    }

    fn say(&self, value: &serde_json::Value, words: &str) {
        // A question that cannot be shown goes unanswered, and so pairs nothing.
        output::emit(self.json, value, |out| writeln!(out, "{words}")).ok();
    }

    pub fn recognise(&self, credential: String) -> Verdict {
        self.desk().credentials.get(&credential).cloned().ok_or(Refusal::Unknown)
    }

    /// Asks the terminal about a new code.
    pub async fn begin(&self) -> Result<Attempt<'_>, Refusal> {
        let lull = || self.desk().quiet_until.filter(|end| *end > Instant::now());
        while let Some(end) = lull() {
            sleep_until(end).await;
        }
        let mut desk = self.desk();
        if desk.is_input_closed {
            return Err(Refusal::NoTerminal);
        }
        if desk.settle(Err(Refusal::Contested)) {
            desk.withdraw(
                "a second page asked to be paired, so both were cancelled — if you opened only \
                 one, something else on this machine is trying to pair",
            );
            return Err(Refusal::Contested);
        }
        let number = u64::from_le_bytes(random()?) % 1_000_000;
        let code = format!("{:03} {:03}", number / 1000, number % 1000);
        let (sender, answer) = oneshot::channel();
        desk.pending = Some(sender);
        self.say(&json!({ "code": code }), &format!("Pair the browser showing {code}? [y/n]"));
        Ok(Attempt { pairer: self, code, answer })
    }
}

/// A pairing that waits for the terminal. Dropping it withdraws the question.
pub struct Attempt<'a> {
    pairer: &'a Pairer,
    pub code: String,
    answer: oneshot::Receiver<Result<(), Refusal>>,
}

impl Attempt<'_> {
    pub async fn verdict(mut self) -> Verdict {
        let answer = timeout(LIFETIME, &mut self.answer).await;
        answer.ok().and_then(Result::ok).unwrap_or(Err(Refusal::Expired))?;
        let credential = BASE64_URL_SAFE_NO_PAD.encode(random::<32>()?);
        self.pairer.desk().credentials.insert(credential.clone());
        Ok(credential)
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let mut desk = self.pairer.desk();
        self.answer.close();
        if desk.pending.as_ref().is_some_and(oneshot::Sender::is_closed) {
            desk.withdraw(&format!("code {} has expired — ask for another in the page", self.code));
        }
    }
}

fn random<const BYTES: usize>() -> Result<[u8; BYTES], Refusal> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|_| Refusal::NoRandomness)?;
    Ok(bytes)
}
