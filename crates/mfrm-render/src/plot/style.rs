//! How marks and lines look. Shape or line type always carries a meaning that colour carries.

use crate::Palette;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ink {
    Main,
    Second,
    Third,
    /// The main colour, thinned for crowds of lines.
    Pale,
    Text,
    Grey,
    Grid,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Circle,
    Triangle,
    Square,
    Diamond,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub ink: Ink,
    pub shape: Shape,
    pub open: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dash {
    Solid,
    Dashed,
    Dotted,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Stroke {
    pub ink: Ink,
    pub dash: Dash,
    pub width: f64,
}

/// What an entry of the legend shows.
#[derive(Clone, Copy)]
pub enum Sample {
    Mark(Mark),
    Line(Stroke),
    Arrow,
    Bar(Ink, f64),
}

impl Ink {
    pub fn colour(self, palette: Palette) -> &'static str {
        match (self, palette) {
            (Self::Main, Palette::Accessible) => "#0072B2",
            (Self::Second, Palette::Accessible) => "#9C4700",
            (Self::Third, Palette::Accessible) => "#7B3294",
            (Self::Pale, Palette::Accessible) => "#A6CEE4",
            (Self::Pale, Palette::Mono) => "#BDBDBD",
            (Self::Grey, _) => "#666666",
            (Self::Grid, _) => "#E6E6E6",
            _ => "#222222",
        }
    }
}

impl Mark {
    pub const DOT: Self = Self::new(Shape::Circle, Ink::Main);
    pub const RING: Self = Self::DOT.opened();
    pub const TRIANGLE: Self = Self::new(Shape::Triangle, Ink::Second);
    pub const SQUARE: Self = Self::new(Shape::Square, Ink::Third);
    pub const DIAMOND: Self = Self::new(Shape::Diamond, Ink::Text);
    /// What deserves attention.
    pub const FLAGGED: Self = Self::new(Shape::Diamond, Ink::Second);

    pub const fn new(shape: Shape, ink: Ink) -> Self {
        Self { shape, ink, open: false }
    }

    pub const fn opened(self) -> Self {
        Self { open: true, ..self }
    }

    /// One of a run of marks, in the colour of the line at the same position.
    pub fn series(position: usize) -> Self {
        let shapes = [Shape::Circle, Shape::Triangle, Shape::Square, Shape::Diamond];
        let shape = shapes[(position + position / 8) % 4];
        Self { ink: Stroke::series(position).ink, shape, open: position / 4 % 2 == 1 }
    }

    /// The word for it in the plotted data.
    pub fn name(self) -> String {
        let shape = ["circle", "triangle", "square", "diamond"][self.shape as usize];
        format!("{} {shape}", if self.open { "open" } else { "filled" })
    }
}

impl Stroke {
    pub const GRID: Self = Self::solid(Ink::Grid, 1.0);
    pub const AXIS: Self = Self::solid(Ink::Grey, 1.0);
    pub const LEADER: Self = Self::solid(Ink::Grey, 0.6);
    pub const MAIN: Self = Self::solid(Ink::Main, 1.6);
    pub const REFERENCE: Self = Self { dash: Dash::Dashed, ..Self::AXIS };

    pub const fn solid(ink: Ink, width: f64) -> Self {
        Self { ink, width, dash: Dash::Solid }
    }

    /// One of a run of lines that differ from their neighbours in colour and in type.
    pub fn series(position: usize) -> Self {
        let ink = [Ink::Main, Ink::Second, Ink::Third, Ink::Text][position % 4];
        Self { ink, dash: [Dash::Solid, Dash::Dashed, Dash::Dotted][position % 3], width: 1.6 }
    }
}
