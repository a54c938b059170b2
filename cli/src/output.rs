//! The one printer.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anstyle::{AnsiColor, Style};
use reins_shared::{
    failure::{Code, Failure, Outcome},
    reply::Reply,
    text::one_line,
};
use serde::Serialize;
use serde_json::ser::Formatter;

use crate::render;

/// Writes to standard output. Returns false if its reader has gone, which is no error.
pub fn write(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<bool> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    unless_closed(content(&mut out).and_then(|()| out.flush()))
}

pub fn unless_closed(written: io::Result<()>) -> Outcome<bool> {
    match written {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Code::Io.because(format!("cannot write the output: {error}"))),
    }
}

/// Prints a value as a line of JSON, or else as `human` words it.
pub fn emit(
    json: bool,
    value: &impl Serialize,
    human: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome<()> {
    write(|out| if json { json_line(out, value) } else { human(out) }).map(drop)
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

pub fn print(reply: &Reply, json: bool) -> Outcome<()> {
    if json {
        let content = |out: &mut dyn Write| {
            let formatter = Untagged { depth: 0, in_tag: false };
            reply.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, formatter))?;
            writeln!(out)
        };
        return write(content).map(drop);
    }
    if write(|out| render::reply(out, reply))? {
        render::asides(reply)
            .iter()
            .for_each(|aside| remark("note: ", Style::new().dimmed(), aside));
    }
    Ok(())
}

pub fn warn(message: &str) {
    remark("warning: ", AnsiColor::Yellow.on_default(), message);
}

/// Reports a failure, and returns its exit status.
pub fn fail(failure: &Failure, json: bool) -> ExitCode {
    #[derive(Serialize)]
    struct Wrapped<'a> {
        error: &'a Failure,
    }
    if !json || write(|out| json_line(out, &Wrapped { error: failure })).is_err() {
        remark("", AnsiColor::Red.on_default(), &failure.message);
    }
    failure.code.exit_status().into()
}

/// One line on standard error, in colour only on a terminal that wants it.
fn remark(label: &str, style: Style, message: &str) {
    let line = format!("{style}{label}{}{style:#}\n", one_line(message));
    let choice = anstream::AutoStream::choice(&io::stderr());
    let line = match choice {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(&line).to_string(),
        _ => line,
    };
    // There is nowhere left to report a failure of this.
    drop(anstream::AutoStream::new(io::stderr(), choice).write_all(line.as_bytes()));
}

/// Writes an enum's `{"variant": content}` as just the content, without copying it.
struct Untagged {
    depth: usize,
    in_tag: bool,
}

impl Untagged {
    fn put<W: ?Sized + Write>(&self, out: &mut W, text: &str) -> io::Result<()> {
        if self.in_tag { Ok(()) } else { out.write_all(text.as_bytes()) }
    }
}

impl Formatter for Untagged {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.in_tag = self.depth == 0;
        self.depth += 1;
        self.put(out, "{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        self.in_tag = self.depth == 0;
        self.put(out, "}")
    }

    fn begin_string<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.put(out, "\"")
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        self.put(out, text)
    }

    fn end_string<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.put(out, "\"")
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.put(out, ":")?;
        self.in_tag = false;
        Ok(())
    }
}
