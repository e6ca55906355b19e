//! Reading the backtick markup that [`Note`](crate::Note) describes, and spelling it as the program does.

/// A command, some options, or both, as one pair of backticks names them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention<'a> {
    /// The command.
    pub command: Option<&'a str>,
    /// The id of each option, with any value. Within a command's brackets, a comma and a space part them.
    pub options: Vec<(&'a str, Option<&'a str>)>,
}

/// A text with its options and commands as the `mfrm` program takes them.
///
/// ```
/// let text = "\"`a`\" needs `partial_credit = task`; or see `intervals(contrast)`";
/// assert_eq!(mfrm_table::spell_flags(text), "\"`a`\" needs --partial-credit task; or see `mfrm intervals --contrast`");
/// ```
pub fn spell_flags(text: &str) -> String {
    respell(text, |mention| {
        let flags = mention.options.iter().map(|(id, value)| {
            format!("--{}{}", id.replace('_', "-"), value.map_or(String::new(), |value| format!(" {value}")))
        });
        match mention.command {
            Some(command) => flags.fold(format!("`mfrm {command}"), |line, flag| line + " " + &flag) + "`",
            None => flags.collect(),
        }
    })
}

/// A text with each mention put as `spell` puts it. What stands in double quotes, or is not markup, is left alone.
pub fn respell(text: &str, mut spell: impl FnMut(Mention) -> String) -> String {
    let (mut spelt, mut rest) = (String::new(), text);
    while let Some((before, opened)) = split_at_backtick(rest)
        && let Some((inside, after)) = split_at_backtick(opened)
    {
        spelt += before;
        spelt += &Mention::parse(inside).map_or_else(|| format!("`{inside}`"), &mut spell);
        rest = after;
    }
    spelt + rest
}

impl<'a> Mention<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let is_id = |id: &str| !id.is_empty() && id.bytes().all(|c| c.is_ascii_lowercase() || c == b'_');
        let option = |text: &'a str| {
            let (id, value) = text.split_once(" = ").map_or((text, None), |(id, value)| (id, Some(value)));
            is_id(id).then_some((id, value))
        };
        match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some((command, options)) if is_id(command) => Some(Self {
                command: Some(command),
                options: options.split_terminator(", ").map(option).collect::<Option<_>>()?,
            }),
            _ => Some(Self { command: None, options: vec![option(text)?] }),
        }
    }
}

/// Cuts at the first backtick that is not in double quotes. A label may hold a quotation mark itself, so one
/// opens only at the start of a word and closes only at the end of one.
fn split_at_backtick(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let at = from + text[from..].find(['`', '"'])?;
        let (before, after) = (&text[..at], &text[at + 1..]);
        if text[at..].starts_with('`') {
            return Some((before, after));
        }
        let opens = before.is_empty() || before.ends_with([' ', '(', '\n']);
        let closes = |end: &usize| !after[end + 1..].starts_with(char::is_alphanumeric);
        let end = after.match_indices('"').map(|(end, _)| end).find(closes).filter(|_| opens);
        from = at + 1 + end.map_or(0, |end| end + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::spell_flags;

    #[test]
    fn markup_is_spelt_as_flags() {
        for (text, spelt) in [
            ("`rater_sd` or `method = fixed`.", "--rater-sd or --method fixed."),
            ("`wide = rater=FIRST..LAST`", "--wide rater=FIRST..LAST"),
            ("`bias()`", "`mfrm bias`"),
            ("`diagnose(table = q3,components, save)`", "`mfrm diagnose --table q3,components --save`"),
            ("`facet = \"é (`b`)\"`", "--facet \"é (`b`)\""),
            ("a 3\" disk, `sheet`", "a 3\" disk, --sheet"),
            (r#""a"b`c`" """ "3" disk" `sheet` "c""#, r#""a"b`c`" """ "3" disk" --sheet "c""#),
        ] {
            assert_eq!(spell_flags(text), spelt);
            assert_eq!(spell_flags(spelt), spelt, "spelling twice changes nothing");
        }
    }

    #[test]
    fn what_is_not_markup_is_left_alone() {
        for text in ["", "one ` alone", "``", "`R1` and `two words`", "\"`label`\""] {
            assert_eq!(spell_flags(text), text);
        }
    }
}
