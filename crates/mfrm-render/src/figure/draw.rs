//! Which function draws each figure.

use super::drawing::Drawing;
use super::options::FigureOptions;
use super::source::Source;
use super::{Figure, comparison, curves, design, estimates, fit, pairs, wright};
use crate::RenderError;
use mfrm_report::{Digest, Part};

impl Figure {
    /// Draws the figure from a set of results, as [`Results::tables`](mfrm_report::Results::tables) gives them.
    ///
    /// # Errors
    /// A result that it needs is missing, or an option is out of range, belongs to another figure or names
    /// something that is not there. Having nothing to draw is no error: the figure then says so.
    pub fn draw(self, digest: &Digest, options: &FigureOptions) -> Result<Drawing, RenderError> {
        options.check(self)?;
        let options =
            FigureOptions { view: options.view.or(self.views().first().copied()), ..options.clone() };
        let source = Source { figure: self.name(), digest, options: &options };
        let design = match self {
            Self::Raters => estimates::raters(source),
            Self::Persons => estimates::persons(source),
            Self::Measures => estimates::measures(source),
            Self::Bootstrap => estimates::bootstrap(source),
            Self::Fit => fit::mean_squares(source),
            Self::Pathway => fit::pathway(source),
            Self::Comparison => comparison::comparison(source),
            Self::Wright => wright::map(source),
            Self::Categories => curves::categories(source),
            Self::Information => curves::information(source),
            Self::Expected => curves::expected(source),
            Self::Profile => curves::profile(source),
            Self::Dif => curves::dif(source),
            Self::Q3 => pairs::q3(source),
            Self::Components => pairs::components(source),
            Self::Interaction => pairs::interaction(source),
            Self::Bias => pairs::bias(source),
            Self::Design => design::assignment(source),
        }?;
        Ok(Drawing::new(design, options, digest.notes_on(Part::Caution)))
    }
}
