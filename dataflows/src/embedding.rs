//! A statement's vector, in a form that can be ordered and looked up by nearness.

use serde::{Deserialize, Serialize};

/// With 32 bands of 12 bits, two vectors at a cosine of 0.88 share a band 99 times in 100.
const BANDS: u32 = 32;
const BAND_BITS: u32 = 12;
const COORDINATES_PER_BIT: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Embedding {
    values: Vec<i16>,
    /// The sides of fixed random planes on which it lies, with the band's number above them.
    pub(crate) bands: Vec<u32>,
}

impl Embedding {
    /// An empty or zero vector is similar to nothing.
    pub fn new(vector: &[f32]) -> Self {
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Self::default();
        }
        let values: Vec<i16> =
            vector.iter().map(|value| (value / length * f32::from(i16::MAX)).round() as i16).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let mut side = || {
            let terms = (0..COORDINATES_PER_BIT)
                .map(|_| i64::from(values[random.u32(..values.len() as u32) as usize]) * i64::from(random.i8(..)));
            u32::from(terms.sum::<i64>() > 0)
        };
        let bands = (0..BANDS).map(|band| (0..BAND_BITS).fold(band, |bits, _| bits << 1 | side())).collect();
        Self { values, bands }
    }

    pub(crate) fn cosine(&self, other: &Self) -> f64 {
        let product: i64 = self.values.iter().zip(&other.values).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum();
        product as f64 / f64::from(i16::MAX).powi(2)
    }
}
