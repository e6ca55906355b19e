//! Why a figure or a report cannot be made.

/// Why a figure or a report cannot be made.
#[derive(Debug, serde::Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum RenderError {
    #[error("the figure {figure} needs {needs}")]
    Lacking { figure: &'static str, needs: &'static str },
    #[error("a report needs a fit; put the file from `fit(save)` among the results")]
    NoFit,
    #[error("the figure {figure} has no view {view}; it has {views}")]
    NoSuchView { figure: &'static str, view: &'static str, views: String },
    #[error("`{option}` does not apply to the figure {figure}")]
    OptionForOtherFigure { option: &'static str, figure: &'static str },
    #[error("`category` applies only with `metric = probability`")]
    CategoryWithoutProbability,
    #[error("`{option}` is {value}, and must be {range}")]
    OptionOutOfRange { option: &'static str, value: f64, range: &'static str },
    #[error("this figure has no {kind} {name}; it has {known}")]
    NoSuchLabel { kind: &'static str, name: String, known: String },
    #[error(
        "the font for PNG lacks the character {character:?}; name a font that has it with `font`, or write SVG"
    )]
    MissingCharacter { character: char },
    #[error("the font is not a TrueType or OpenType file")]
    NotAFont,
    #[error("a PNG of {width} by {height} pixels cannot be made; change `zoom`, or write SVG")]
    PictureSize { width: f64, height: f64 },
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    #[serde(untagged)]
    Folder(#[from] mfrm_io::FolderError),
}
