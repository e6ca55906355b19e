//! No label is clipped or covers another. The boxes are those of resvg's text shaper, not our own measure.

use crate::{EXAMPLE, HOSTILE, relabelled};
use mfrm_estimate::Model;
use mfrm_render::{Figure, FigureOptions};
use mfrm_report::{Digest, Plan};
use mfrm_simulate::{Design, Simulation};
use resvg::usvg;

struct Fonts;

impl usvg::FontResolver for Fonts {
    fn select_font(&self, font: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey((font.weight() >= 600).into()))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        let faces: [&[u8]; 2] =
            [include_bytes!("../../fonts/Arimo-Regular.ttf"), include_bytes!("../../fonts/Arimo-Bold.ttf")];
        Some(usvg::FontData::new(faces[key.0 as usize], 0))
    }
}

/// Each text, and the box around its ink.
fn boxes(group: &usvg::Group, found: &mut Vec<(String, usvg::Rect)>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(inner) => boxes(inner, found),
            usvg::Node::Text(text) => {
                found.push((text.chunks()[0].text().into(), text.abs_stroke_bounding_box()))
            }
            _ => {}
        }
    }
}

fn check_every_figure(tables: &Digest) {
    let mut drawn = 0;
    for &(name, figure) in Figure::ALL {
        let views = figure.views().iter().skip(1).copied().map(Some).chain([None]);
        for (view, width) in views.flat_map(|view| [(view, 720.0), (view, 356.0)]) {
            let mut options = FigureOptions::default();
            (options.view, options.width, options.show_notes) = (view, width, false);
            let Ok(drawing) = figure.draw(tables, &options) else { continue };
            let resolvers = usvg::Resolvers { font: &Fonts, ..usvg::Resolvers::default() };
            let tree = usvg::Tree::from_str(&drawing.svg(), &usvg::Options::default(), &resolvers).unwrap();
            let mut found = Vec::new();
            boxes(tree.root(), &mut found);
            for (position, (text, own)) in found.iter().enumerate() {
                let is_inside = own.left() >= 0.0
                    && own.top() >= 0.0
                    && own.right() <= tree.size().width()
                    && own.bottom() <= tree.size().height();
                assert!(is_inside, "{name} {view:?} at {width}: {text:?} is clipped");
                for (other, theirs) in &found[..position] {
                    let overlap = own.intersect(theirs).map_or(0.0, |both| both.width().min(both.height()));
                    assert!(overlap < 0.5, "{name} {view:?} at {width}: {text:?} covers {other:?}");
                }
            }
            drawn += usize::from(found.len() > 3);
        }
    }
    assert!(drawn >= 30, "only {drawn} figures were drawn");
}

#[test]
fn the_example() {
    check_every_figure(&EXAMPLE);
}

#[test]
fn long_and_hostile_labels_with_partial_credit() {
    let long = "The examiner from the northern regional centre who joined in the spring, number ";
    let labels = [format!("{long}1"), format!("{long}2"), "W".repeat(300)];
    let labels: Vec<&str> = labels.iter().map(String::as_str).chain(HOSTILE).collect();
    let model = Model::fixed_raters().partial_credit(labels[0]).interaction("rater", labels[0]);
    check_every_figure(&Plan::new(model).run(&relabelled(&labels)).unwrap().tables());
}

#[test]
fn many_raters_and_items() {
    let simulation = Simulation {
        design: Design::RandomPairs,
        persons: 600,
        raters: 110,
        criteria: 26,
        ..Simulation::default()
    };
    let ratings = simulation.generate(1).unwrap().ratings;
    check_every_figure(&Plan::new(Model::fixed_raters()).run(&ratings).unwrap().tables());
}
