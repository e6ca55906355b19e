//! Ratings in small bundles, each of one person, and their distribution given each bundle's total.
//!
//! Given its total, a bundle does not depend on the person's ability, and bundles are independent.
//! A much-rated person is dealt into several, which loses little and keeps the work linear.
//!
//! With halo, a bundle has a part for each reading. The total is shared out among the parts with their halos
//! averaged over, and then within each part, where halo plays no role. The first step depends a little on
//! ability, which is taken to be the one that expects the total.

use super::halo::average_over_halo;
use super::split::Split;
use mfrm_estimate::{CellCurves, Fit};
use mfrm_simulate::{GivenTotal, Stream};
use mfrm_table::{Cancelled, Observer};
use std::ops::Range;

/// The most ratings of a part, and its greatest total. Work per rating grows with that total, so long scales get
/// smaller parts.
const LARGEST_PART: (usize, usize) = (12, 100);
/// The pieces of a reading share its halo, so readings are cut less readily.
const LARGEST_READING: (usize, usize) = (40, 200);
const MOST_PARTS: usize = 6;

/// The bundles whose scores could have been otherwise, given their totals.
pub(super) struct Bundles {
    /// The person, the places of the parts, and an ability that expects their total.
    bundles: Vec<(usize, Range<usize>, f64)>,
    /// The places of each part's ratings.
    parts: Vec<Range<usize>>,
    cells: Vec<u32>,
    categories: Vec<u8>,
    width: usize,
    halo_sd: f64,
}

/// One bundle.
pub(super) struct Bundle<'a> {
    pub(super) person: usize,
    pub(super) ratings: usize,
    pub(super) total: usize,
    pub(super) parts: &'a [Part<'a>],
    /// The parts' totals, if there are several.
    totals: Option<GivenTotal<'a>>,
}

/// Some of a bundle's ratings, in the order of their raters.
pub(super) struct Part<'a> {
    pub(super) cells: &'a [u32],
    pub(super) categories: &'a [u8],
    pub(super) width: usize,
    pub(super) split: Split<'a>,
}

/// Room for the tables of one part, or of the parts' totals.
#[derive(Clone, Default)]
struct Room {
    weights: Vec<f64>,
    before: Vec<f64>,
    after: Vec<f64>,
}

impl Bundles {
    pub(super) fn new(
        fit: &Fit,
        curves: &CellCurves,
        included: &[bool],
        observer: &Observer,
    ) -> Result<Self, Cancelled> {
        let (layout, width) = (fit.layout(), fit.ratings().scale().categories());
        let halo_sd = fit.halo_sd().value().unwrap_or(0.0);
        let (most_ratings, most_points) = if halo_sd > 0.0 { LARGEST_READING } else { LARGEST_PART };
        let most = (most_points / (width - 1).max(1)).clamp(2, most_ratings);
        let (bundles, parts, cells, categories) = Default::default();
        let mut found = Self { bundles, parts, cells, categories, width, halo_sd };
        let (mut own, mut scratch) = (Vec::new(), vec![0.0; width]);
        let rater = |rated: &(u32, u8)| layout.structure().rater_of(rated.0 as usize) as usize;
        for person in (0..fit.ratings().persons().levels().len()).filter(|&person| layout.counts(person)) {
            observer.check()?;
            own.clear();
            own.extend(layout.ratings_of(fit.ratings(), person).filter(|rated| included[rater(rated)]));
            // Repeated ratings keep their order: sorting them by score would decide the bundles by the outcome.
            own.sort_by_key(|&(cell, _)| cell);
            let runs = own.chunk_by(|a, b| halo_sd == 0.0 || rater(a) == rater(b));
            let teams = runs.clone().count().div_ceil(MOST_PARTS);
            for team in (0..teams).map(|team| runs.clone().skip(team).step_by(teams)) {
                let hands = team.clone().map(|run| run.len().div_ceil(most)).max().unwrap_or(0);
                for hand in 0..hands {
                    let dealt = team.clone().map(|run| run.iter().skip(hand).step_by(hands).copied());
                    found.add(person, dealt, curves, &mut scratch);
                }
            }
        }
        Ok(found)
    }

    /// Adds a bundle of these parts, unless its total leaves its scores no choice.
    fn add(
        &mut self,
        person: usize,
        parts: impl Iterator<Item = impl Iterator<Item = (u32, u8)> + Clone>,
        curves: &CellCurves,
        scratch: &mut [f64],
    ) {
        let (first_part, start) = (self.parts.len(), self.cells.len());
        for part in parts {
            let own_start = self.cells.len();
            self.cells.extend(part.clone().map(|rated| rated.0));
            self.categories.extend(part.map(|rated| rated.1));
            self.parts.extend(Some(own_start..self.cells.len()).filter(|own| !own.is_empty()));
        }
        match curves.ability(&self.cells[start..], total(&self.categories[start..]), scratch) {
            Some(ability) if self.cells.len() - start > 1 => {
                self.bundles.push((person, first_part..self.parts.len(), ability))
            }
            _ => {
                self.parts.truncate(first_part);
                self.cells.truncate(start);
                self.categories.truncate(start);
            }
        }
    }

    pub(super) fn ratings(&self) -> usize {
        self.cells.len()
    }

    /// Each bundle's total fixes one of its ratings.
    pub(super) fn degrees_of_freedom(&self) -> usize {
        self.cells.len() - self.bundles.len()
    }

    pub(super) fn for_each(
        &self,
        curves: &CellCurves,
        mut visit: impl FnMut(&Bundle) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let (mut rooms, mut outer) = (vec![Room::default(); MOST_PARTS], Room::default());
        let (mut scratch, width) = (Vec::new(), self.width);
        for &(person, ref places, ability) in &self.bundles {
            let (places, power) = (&self.parts[places.clone()], ability.exp());
            let whole = places[0].start..places[places.len() - 1].end;
            let (ratings, total) = (whole.len(), total(&self.categories[whole]));
            for (place, room) in places.iter().zip(&mut rooms) {
                room.weights.clear();
                room.weights.resize(place.len() * width, 0.0);
                for (&cell, own) in self.cells[place.clone()].iter().zip(room.weights.chunks_exact_mut(width))
                {
                    curves.at(cell as usize, ability, power, own);
                }
            }
            if let [place] = places {
                let Some(split) = rooms[0].split(width, total) else { continue };
                visit(&Bundle { person, ratings, total, parts: &[self.part(place, split)], totals: None })?;
            } else if let Some((parts, totals)) =
                self.readings(places, total, &mut rooms, &mut outer, &mut scratch)
            {
                visit(&Bundle { person, ratings, total, parts: &parts, totals: Some(totals) })?;
            }
        }
        Ok(())
    }

    /// The parts of a bundle with halo, and the distribution of their totals. The `rooms` hold their weights.
    fn readings<'a>(
        &'a self,
        places: &[Range<usize>],
        total: usize,
        rooms: &'a mut [Room],
        outer: &'a mut Room,
        scratch: &mut Vec<f64>,
    ) -> Option<(Vec<Part<'a>>, GivenTotal<'a>)> {
        let top = |place: &Range<usize>| place.len() * (self.width - 1);
        let length = places.iter().map(top).max()? + 1;
        outer.weights.clear();
        outer.weights.resize(places.len() * length, 0.0);
        let mut readings = Vec::with_capacity(places.len());
        for ((place, room), averaged) in places.iter().zip(rooms).zip(outer.weights.chunks_exact_mut(length))
        {
            let given = GivenTotal::up_to(&room.weights, self.width, top(place), &mut room.after)?;
            average_over_halo(given.after(0), place.len(), self.halo_sd, averaged, scratch);
            readings.push((place, given, &mut room.before));
        }
        let totals = outer.split(length, total)?;
        scratch.resize(length, 0.0);
        let part = |(reading, (place, given, before)): (usize, (&Range<usize>, _, _))| {
            totals.marginal(reading, scratch);
            self.part(place, Split::of_random_total(given, place.len(), scratch, before))
        };
        Some((readings.into_iter().enumerate().map(part).collect(), totals.given))
    }

    fn part<'a>(&'a self, place: &Range<usize>, split: Split<'a>) -> Part<'a> {
        let (cells, categories) = (&self.cells[place.clone()], &self.categories[place.clone()]);
        Part { cells, categories, width: self.width, split }
    }
}

impl Room {
    fn split(&mut self, width: usize, total: usize) -> Option<Split<'_>> {
        let given = GivenTotal::new(&self.weights, width, total, &mut self.after)?;
        Some(Split::new(given, self.weights.len() / width, &mut self.before))
    }
}

impl Bundle<'_> {
    /// Draws a part's total, when it and the later parts must sum to `rest`.
    #[inline]
    pub(super) fn draw_total(&self, part: usize, rest: usize, stream: &mut Stream) -> usize {
        match self.totals {
            Some(totals) if part + 1 < self.parts.len() => totals.draw(part, rest, stream.uniform()),
            _ => rest,
        }
    }
}

fn total(categories: &[u8]) -> usize {
    categories.iter().map(|&category| usize::from(category)).sum()
}
