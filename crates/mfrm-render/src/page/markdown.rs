//! A document as Markdown.

use super::document::{Block, Document};
use super::listing::Listing;

impl Document<'_> {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("# {}", text(&self.title)), text(&self.subtitle)];
        for answer in self.answers {
            parts.push(format!("## {}\n\n**{}**", answer.question, text(&answer.headline)));
            parts.push(bullets(answer.details.iter().map(|detail| text(detail))));
        }
        for section in &self.sections {
            parts.push(format!("## {}", section.title));
            parts.extend(section.blocks.iter().map(block));
        }
        parts.push(text(&self.footer));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(words) => text(words),
        Block::Caution(words) => format!("> {}", text(words)),
        Block::Heading(words) => format!("### {words}"),
        Block::Command(command) => format!("```sh\n{command}\n```"),
        Block::Links(links) => {
            links.iter().map(|(words, file)| link(words, file)).collect::<Vec<_>>().join(", ")
        }
        Block::Terms(terms) => bullets(terms.iter().map(|(term, file, meaning)| {
            format!(
                "**{}**: {}",
                file.as_ref().map_or_else(|| text(term), |file| link(term, file)),
                text(meaning)
            )
        })),
        Block::Table(listing) => table(listing),
        Block::Figure(drawing, name) => name
            .map(|name| format!("!{}", link(drawing.alt(), &format!("figures/{name}.svg"))))
            .unwrap_or_default(),
    }
}

fn table(listing: &Listing) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut out = format!("**{}**\n\n", text(&listing.title));
    out += &line(listing.header.iter().map(|heading| text(&heading.0)).collect());
    out += &line(listing.header.iter().map(|heading| if heading.1 { "--:" } else { "---" }.into()).collect());
    out.extend(listing.rows.iter().map(|row| line(row.iter().map(|cell| text(cell)).collect())));
    let whole = listing.whole.as_ref().map(|(words, file)| link(words, file)).unwrap_or_default();
    format!("{out}\n{}", format!("{} {whole}", text(&listing.note)).trim())
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn link(words: &str, file: &str) -> String {
    format!("[{}]({file})", text(words))
}

/// Text in which nothing is read as markup, mathematics, HTML or a link.
fn text(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (position, c) in text.char_indices() {
        let (before, after) = (&text[..position], &text[position + c.len_utf8()..]);
        let opens_list = matches!(c, '.' | ')')
            && after.starts_with(' ')
            && before.bytes().all(|byte| byte.is_ascii_digit());
        let makes_link = c == ':' && after.starts_with("//") || c == '.' && before.ends_with("www");
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            _ if c.is_control() => out.push(' '),
            _ if "\\`*_[]|$~#@^".contains(c)
                || position == 0 && "+-=".contains(c)
                || opens_list
                || makes_link =>
            {
                out.extend(['\\', c]);
            }
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_not_markup() {
        let labels = ["<b>", "a$b$", "x|y\nz", "[a](b)", "1. R", "- R", "0.5 (R-1)"];
        assert_eq!(
            labels.map(text),
            ["&lt;b&gt;", r"a\$b\$", r"x\|y z", r"\[a\](b)", r"1\. R", r"\- R", "0.5 (R-1)"]
        );
    }
}
