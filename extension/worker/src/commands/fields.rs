//! Commands that use the keyboard, or that the page script carries out itself.

use reins_shared::{
    command::{Fill, Press, Scroll, Select, Target, Type, Upload},
    failure::{Code, Outcome, within_limit},
    keys::{Chord, Key},
    reply::Report,
};

use super::{
    aftermath::{Watch, is_interruption},
    aim::{Aim, aim},
    input::Input,
};
use crate::{
    debugger,
    gate::Permit,
    page::{
        self,
        protocol::{Action, Locator, Next, Settle},
    },
};

const MAX_TYPED_CHARS: usize = 20_000;
/// The page waits this long at most, and only if the keys made it schedule work.
const BEFORE_ENTER_MS: u32 = 20;

/// Aims, sends whatever keys the page leaves to us, and reports.
async fn perform(
    top: &Permit,
    (verb, target, action): (&str, Aim, Action<'_>),
    keys: impl AsyncFnOnce(&mut Input, &Permit) -> Outcome<()>,
) -> Outcome<Report> {
    // What the page script does by itself also works where no debugger is allowed.
    let attached = debugger::attach_for_input(top).await;
    if !action.is_done_in_page()
        || attached.as_ref().is_err_and(|f| f.code != Code::DebuggerUnavailable)
    {
        attached.clone()?;
    }
    let watch = Watch::start(top);
    let mut aimed = aim(top, &target, &action).await?;
    if aimed.next != Next::Done {
        attached?;
        let mut input = Input::begin(top).await?;
        let sent = keys(&mut input, &aimed.permit).await;
        input.end(sent).await?;
        if input.is_cut_short && matches!(action, Action::Type { .. }) {
            aimed.note =
                Some("the page left or showed a dialog, and any later keys were lost".into());
        }
    }
    let settled = match aimed.settled.take() {
        Some(settled) => settled,
        None => watch.settle(&aimed.permit).await?,
    };
    watch.report(aimed.did(verb), &aimed.permit, settled).await
}

fn target_or(target: &Target, otherwise: Locator) -> Outcome<Aim> {
    Ok(target.locator()?.map_or(Aim::Top(otherwise), Aim::At))
}

async fn no_keys(_: &mut Input<'_>, _: &Permit) -> Outcome<()> {
    Ok(())
}

pub async fn type_text(top: &Permit, args: &Type) -> Outcome<Report> {
    let text = &args.text.replace("\r\n", "\n").replace('\r', "\n");
    within_limit(text.chars().count(), MAX_TYPED_CHARS, "characters to type (use `reins fill`)")?;
    let what = ("typed into", target_or(&args.target, Locator::Focused)?, Action::Type { text });
    perform(top, what, async |input, typed_in| {
        for c in text.chars() {
            match Key::typing(c) {
                // A key for these would move the focus, or is more than one event can carry.
                _ if c == '\t' || c.len_utf16() > 1 => input.insert(&c.to_string()).await?,
                key => input.chord(&key.into()).await?,
            }
        }
        if args.enter {
            let_text_sink_in(input, typed_in).await?;
            input.chord(&Key::typing('\n').into()).await?;
        }
        Ok(())
    })
    .await
}

/// Enter must not submit text that did not arrive, or that the app has yet to take in.
async fn let_text_sink_in(input: &mut Input<'_>, typed_in: &Permit) -> Outcome<()> {
    input.flush().await?;
    if input.is_cut_short {
        return Ok(());
    }
    match page::call(typed_in, &Settle { patience: BEFORE_ENTER_MS }).await {
        Err(failure) if is_interruption(&failure) => {
            input.is_cut_short = true;
            Ok(())
        }
        settled => settled?.failure.map_or(Ok(()), |failure| Err(page::explain(typed_in, failure))),
    }
}

pub async fn press(top: &Permit, args: &Press) -> Outcome<Report> {
    let chord: Chord = args.key.parse()?;
    let verb = format!("pressed {} in", args.key);
    let what = (verb.as_str(), target_or(&args.target, Locator::Focused)?, Action::Press);
    perform(top, what, async |input, _| input.chord(&chord).await).await
}

pub async fn fill(top: &Permit, Fill { target, value }: &Fill) -> Outcome<Report> {
    let what = ("filled", Aim::At(target.required()?), Action::Fill { value });
    perform(top, what, async |input, _| match value.as_str() {
        "" => input.chord(&"Delete".parse()?).await,
        value => input.insert(value).await,
    })
    .await
}

pub async fn select(top: &Permit, Select { target, value }: &Select) -> Outcome<Report> {
    perform(
        top,
        ("selected in", Aim::At(target.required()?), Action::Select { values: value }),
        no_keys,
    )
    .await
}

pub async fn upload(top: &Permit, Upload { target, contents, .. }: &Upload) -> Outcome<Report> {
    if contents.is_empty() {
        return Err(Code::Usage.because("no file came with the command — name one with --file"));
    }
    perform(
        top,
        ("uploaded to", Aim::At(target.required()?), Action::Upload { files: contents }),
        no_keys,
    )
    .await
}

pub async fn scroll(top: &Permit, Scroll { target, by, to }: &Scroll) -> Outcome<Report> {
    let verb = match (by, to) {
        (None, None) if target.locator()?.is_some() => "scrolled to",
        (Some(_), None) | (None, Some(_)) => "scrolled",
        _ => {
            return Err(
                Code::Usage.because("say how to scroll: a target, --by DX,DY or --to top|bottom")
            );
        }
    };
    perform(
        top,
        (verb, target_or(target, Locator::Page)?, Action::Scroll { by: *by, to: *to }),
        no_keys,
    )
    .await
}
