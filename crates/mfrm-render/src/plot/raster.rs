//! SVG to PNG, with the bundled font.

use super::font::{BOLD, REGULAR};
use crate::RenderError;
use resvg::{tiny_skia, usvg};
use skrifa::{FontRef, MetadataProvider};

/// A finished sheet.
#[derive(Clone, Debug)]
pub struct Picture {
    pub svg: String,
    /// Every character that is drawn.
    pub letters: String,
}

const MOST_PIXELS: f64 = 1e8;

/// The regular face, the bold one, and any of the caller's.
struct Faces(Vec<usvg::FontData>);

impl usvg::FontResolver for Faces {
    fn select_font(&self, font: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey((font.weight() >= 600).into()))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, used: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        (2..self.0.len() as u64).map(usvg::FontKey).find(|key| !used.contains(key))
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        self.0.get(key.0 as usize).cloned()
    }
}

/// The picture at `scale` pixels to the unit. `fallback` is a font for characters that ours lacks.
pub fn png(picture: &Picture, scale: f64, fallback: Option<&[u8]>) -> Result<Vec<u8>, RenderError> {
    let fonts = [REGULAR].into_iter().chain(fallback).map(|font| FontRef::from_index(font, 0));
    let fonts: Vec<FontRef> = fonts.collect::<Result<_, _>>().map_err(|_| RenderError::NotAFont)?;
    let is_missing = |&c: &char| !c.is_control() && fonts.iter().all(|font| font.charmap().map(c).is_none());
    if let Some(character) = picture.letters.chars().find(is_missing) {
        return Err(RenderError::MissingCharacter { character });
    }
    let faces = [REGULAR, BOLD].into_iter().chain(fallback).map(|font| usvg::FontData::new(font.to_vec(), 0));
    let faces = Faces(faces.collect());
    let resolvers = usvg::Resolvers { font: &faces, ..usvg::Resolvers::default() };
    let tree =
        usvg::Tree::from_str(&picture.svg, &usvg::Options::default(), &resolvers).expect("our SVG is valid");
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| (f64::from(side) * scale).ceil());
    let pixmap = (width * height <= MOST_PIXELS).then(|| tiny_skia::Pixmap::new(width as u32, height as u32));
    let mut pixmap = pixmap.flatten().ok_or(RenderError::PictureSize { width, height })?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut pixmap.as_mut());
    Ok(pixmap.encode_png().expect("memory takes any picture"))
}
