//! Places labels where they cover nothing.

use super::canvas::{Anchor, Canvas, Xy};
use super::font::Font;
use super::style::{Ink, Stroke};

/// The side of a cell of the map of what is taken, in pixels.
const CELL: f64 = 2.0;
const WIDEST: f64 = 130.0;
/// How far from its mark a label may lie. Past the first distance a line leads to it.
const REACHES: [f64; 4] = [2.5, 12.0, 22.0, 34.0];
const DIRECTIONS: [Xy; 8] =
    [(1.0, 0.0), (-1.0, 0.0), (0.0, -1.0), (0.0, 1.0), (0.7, -0.7), (-0.7, -0.7), (0.7, 0.7), (-0.7, 0.7)];

/// The parts of a panel that are taken.
pub struct Room {
    corner: Xy,
    columns: usize,
    taken: Vec<bool>,
}

impl Room {
    pub fn new(corner: Xy, size: Xy) -> Self {
        let columns = (size.0 / CELL) as usize;
        Self { corner, columns, taken: vec![false; columns * (size.1 / CELL) as usize] }
    }

    pub fn take_around(&mut self, centre: Xy, half: Xy) {
        let (rows, columns) = self.cells(centre, half);
        for row in rows {
            self.taken[row * self.columns..][columns.clone()].fill(true);
        }
    }

    pub fn take_line(&mut self, from: Xy, to: Xy) {
        along(from, to).for_each(|point| self.take_around(point, (0.1, 0.1)));
    }

    /// Labels the mark of this `radius` at `at`. Returns whether there was room.
    pub fn label(&mut self, canvas: &mut Canvas, at: Xy, radius: f64, text: &str, ink: Ink) -> bool {
        let text = Font::SMALL.fit(text, WIDEST);
        let half = (Font::SMALL.width(&text) / 2.0 + 0.5, 5.5);
        // A curve has no radius. Its label belongs above its peak, or beside it at the edge of the panel.
        let directions =
            if radius == 0.0 { &[DIRECTIONS[2], DIRECTIONS[4], DIRECTIONS[5]][..] } else { &DIRECTIONS };
        for reach in REACHES {
            for &(dx, dy) in
                directions.iter().take(if radius == 0.0 && reach > REACHES[0] { 1 } else { usize::MAX })
            {
                let out = |distance: f64| (at.0 + dx * distance, at.1 + dy * distance);
                let (start, end) = (out(radius + 1.0), out(radius + reach));
                let side = |d: f64| if d == 0.0 { 0.0 } else { d.signum() };
                let centre = (end.0 + side(dx) * half.0, end.1 + side(dy) * half.1);
                let is_near = reach == REACHES[0];
                let is_reached =
                    || along(out(radius + 6.0), end).all(|point| self.is_free(point, (0.1, 0.1)));
                if self.is_free(centre, half) && (is_near || is_reached()) {
                    if !is_near {
                        canvas.line(start, end, Stroke::LEADER);
                        self.take_line(start, end);
                    }
                    self.take_around(centre, (half.0 + 2.0, half.1));
                    canvas.text(centre, &text, Font::SMALL, Anchor::Middle, ink);
                    return true;
                }
            }
        }
        false
    }

    fn is_free(&self, centre: Xy, half: Xy) -> bool {
        let (x, y) = (centre.0 - self.corner.0, centre.1 - self.corner.1);
        let size = (self.columns as f64 * CELL, (self.taken.len() / self.columns.max(1)) as f64 * CELL);
        let (mut rows, columns) = self.cells(centre, half);
        (half.0..=size.0 - half.0).contains(&x)
            && (half.1..=size.1 - half.1).contains(&y)
            && rows.all(|row| !self.taken[row * self.columns..][columns.clone()].contains(&true))
    }

    fn cells(&self, centre: Xy, half: Xy) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let span = |centre: f64, half: f64, cells: usize| {
            (((centre - half) / CELL) as usize).min(cells)
                ..(((centre + half) / CELL + 1.0) as usize).min(cells)
        };
        let rows = self.taken.len() / self.columns.max(1);
        (span(centre.1 - self.corner.1, half.1, rows), span(centre.0 - self.corner.0, half.0, self.columns))
    }
}

fn along(from: Xy, to: Xy) -> impl Iterator<Item = Xy> {
    let steps = ((to.0 - from.0).abs().max((to.1 - from.1).abs()) / CELL).ceil().max(1.0);
    (0..=steps as u32).map(move |step| {
        let share = f64::from(step) / steps;
        (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
    })
}

/// Positions at least `gap` apart within `bounds`, as near as can be to the rising positions `wanted`.
pub fn spread(wanted: &[f64], gap: f64, bounds: Xy) -> Vec<f64> {
    // With the gaps taken out this is isotonic regression, solved by pooling neighbours that are out of order.
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for (position, want) in wanted.iter().enumerate() {
        let mut pool = (want - position as f64 * gap, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f64 > pool.0 / pool.1 as f64) {
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
    }
    let highest = bounds.1 - wanted.len().saturating_sub(1) as f64 * gap;
    let starts =
        pools.iter().flat_map(|&(sum, count)| vec![(sum / count as f64).min(highest).max(bounds.0); count]);
    starts.enumerate().map(|(position, start)| start + position as f64 * gap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crowded_labels_part_evenly_and_stay_in_bounds() {
        assert_eq!(spread(&[50.0, 50.0, 50.0, 90.0], 10.0, (0.0, 100.0)), [40.0, 50.0, 60.0, 90.0]);
        assert_eq!(spread(&[0.0, 1.0, 99.0, 100.0], 10.0, (0.0, 100.0)), [0.0, 10.0, 90.0, 100.0]);
    }
}
