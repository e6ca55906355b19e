//! What a reader must be told, in a form that a program can branch on.
//!
//! No text names a flag. Backticks mark what each front end spells its own way, and nothing else:
//!
//! | In the text | Means | The program says |
//! |---|---|---|
//! | `` `partial_credit` `` | an option | `--partial-credit` |
//! | `` `method = pairwise` `` | an option with a value | `--method pairwise` |
//! | `` `intervals()` ``, `` `intervals(contrast)` `` | a command, with any options | `` `mfrm intervals --contrast` `` |
//!
//! The user's own text stands in double quotes.

use crate::Label;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;
use std::ops::Deref;

/// How much a note matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It holds of every such result, whatever the ratings.
    Advice,
    /// It says how something in these ratings was handled.
    Remark,
    /// The result may mislead unless it is heeded.
    Caution,
    /// The request was refused.
    Error,
}

/// A note or an error. It reads as its text. [`note!`](crate::note!) makes one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct Note {
    /// A snake_case name for its kind, which stays when the wording changes.
    pub code: Label,
    /// How much it matters.
    pub severity: Severity,
    /// The labels and numbers that it is about.
    pub fields: Map<String, Value>,
    /// The whole of it, in words.
    pub text: String,
}

/// A [`Note`] from its severity, code, text and fields. The text may name the fields, and any other variable.
///
/// ```
/// let note = mfrm_table::note!(Remark, "omitted", "Left out {count} ratings.", count = 3);
/// assert_eq!((&*note, &note.fields["count"]), ("Left out 3 ratings.", &3.into()));
/// ```
#[macro_export]
macro_rules! note {
    ($severity:ident, $code:literal, $text:literal $(, $field:ident $(= $value:expr)?)* $(,)?) => {{
        $($(let $field = &$value;)?)*
        $crate::Note::new($crate::Severity::$severity, $code, format!($text))$(.with(stringify!($field), &$field))*
    }};
}

impl Note {
    /// A note without fields.
    pub fn new(severity: Severity, code: &str, text: String) -> Self {
        Self { code: code.into(), severity, fields: Map::new(), text }
    }

    /// An error whose enum has `#[serde(tag = "code", rename_all = "snake_case")]`.
    pub fn of_error(error: &(impl fmt::Display + Serialize)) -> Self {
        let mut fields =
            if let Ok(Value::Object(fields)) = serde_json::to_value(error) { fields } else { Map::new() };
        let code = fields.remove("code");
        Self {
            fields,
            ..Self::new(
                Severity::Error,
                code.as_ref().and_then(Value::as_str).unwrap_or("error"),
                error.to_string(),
            )
        }
    }

    /// Adds a field.
    #[must_use]
    pub fn with(mut self, field: &str, value: &impl Serialize) -> Self {
        self.fields.insert(field.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }
}

impl Deref for Note {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// So that a list of notes can be joined.
impl std::borrow::Borrow<str> for Note {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Serialize for Note {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Note {
    /// Format 1 saved the text alone.
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self::new(Severity::Caution, "saved", text)),
            whole => Self::deserialize(whole).map_err(serde::de::Error::custom),
        }
    }
}
