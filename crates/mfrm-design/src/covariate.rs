//! Attributes of persons that predict their ability.

use crate::scores::is_blank_score;
use crate::text::{SHOWN, parse_number};
use crate::{Culprits, DataError, Factor, Place, limits};
use mfrm_table::Label;
use serde::{Deserialize, Serialize};

/// The squares of larger numbers cannot be summed.
const LARGEST: f64 = 1e100;

/// A predictor of ability, such as a school or an earlier grade. Every person has a value, and not all the same one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    /// The column's name.
    pub name: Label,
    /// One entry for each person.
    pub values: CovariateValues,
}

/// The values of a [`Covariate`], in the order of the persons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CovariateValues {
    /// Every value is a number.
    Numeric(Vec<f64>),
    /// The values are labels.
    Categorical {
        /// The distinct labels, in natural order. Each has a person.
        levels: Vec<Label>,
        /// For each person, the position of their label.
        codes: Vec<u32>,
    },
}

impl Covariate {
    /// Reads a column as numbers or as categories. `place` says where a person's value stands, or should.
    pub(crate) fn read(
        written: Factor,
        persons: &[Label],
        place: impl Fn(usize) -> Place,
    ) -> Result<Self, DataError> {
        let Factor { name, levels, codes } = written;
        let mut lacking = Culprits::default();
        for (person, _) in codes.iter().enumerate().filter(|(_, code)| code.is_none()) {
            lacking.add(|| place(person), &persons[person]);
        }
        if lacking.count > 0 {
            return Err(DataError::CovariateMissing { covariate: name, culprits: lacking });
        }
        let codes: Vec<u32> = codes.into_iter().flatten().collect();
        let numbers: Vec<Option<f64>> = levels.iter().map(|level| number(level)).collect();
        let mut words = Culprits::default();
        for (person, &code) in codes.iter().enumerate().filter(|(_, code)| numbers[**code as usize].is_none())
        {
            words.add(|| place(person), &levels[code as usize]);
        }
        let first = levels[0].clone();
        let values = if words.count == 0 {
            CovariateValues::Numeric(codes.iter().filter_map(|&code| numbers[code as usize]).collect())
        } else if 2 * words.count < codes.len() {
            return Err(DataError::CovariateStrayWords { covariate: name, culprits: words });
        } else if levels.len() > limits::COVARIATE_LEVELS.min(codes.len() / 2).max(2) {
            let (examples, levels) = (levels.iter().take(SHOWN).cloned().collect(), levels.len());
            return Err(DataError::CovariateLevels {
                covariate: name,
                levels,
                persons: codes.len(),
                examples,
            });
        } else {
            categories(levels, codes)
        };
        match values.varies() {
            true => Ok(Self { name, values }),
            false => Err(DataError::CovariateConstant { covariate: name, value: first }),
        }
    }

    /// Whether it has a usable value for each of so many persons.
    pub(crate) fn is_sound(&self, persons: usize) -> bool {
        self.values.varies()
            && match &self.values {
                CovariateValues::Numeric(numbers) => {
                    numbers.len() == persons && numbers.iter().all(|number| number.abs() < LARGEST)
                }
                CovariateValues::Categorical { levels, codes } => {
                    codes.len() == persons
                        && levels.len() <= limits::COVARIATE_LEVELS
                        && codes.iter().all(|&code| (code as usize) < levels.len())
                        && (0..levels.len() as u32).all(|level| codes.contains(&level))
                }
            }
    }
}

impl CovariateValues {
    pub(crate) fn varies(&self) -> bool {
        match self {
            Self::Numeric(numbers) => numbers.windows(2).any(|pair| pair[0] != pair[1]),
            Self::Categorical { codes, .. } => codes.windows(2).any(|pair| pair[0] != pair[1]),
        }
    }
}

/// A second spelling of a person's number leaves a label that nobody has.
fn categories(mut levels: Vec<Label>, mut codes: Vec<u32>) -> CovariateValues {
    for level in (0..levels.len() as u32).rev() {
        if !codes.contains(&level) {
            levels.remove(level as usize);
            codes.iter_mut().for_each(|code| *code -= u32::from(*code > level));
        }
    }
    CovariateValues::Categorical { levels, codes }
}

/// Whether trimmed text gives no value.
pub(crate) fn is_missing(text: &str) -> bool {
    is_blank_score(text) || crate::text::is_formula_error(text)
}

/// Whether two spellings are one number, as `2` and `2,0` are.
pub(crate) fn are_one_number(first: &str, second: &str) -> bool {
    number(first).is_some_and(|first| Some(first) == number(second))
}

fn number(text: &str) -> Option<f64> {
    parse_number(text).filter(|number| number.abs() < LARGEST)
}
