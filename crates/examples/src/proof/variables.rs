//! The items that a proof follows, and the classes of their values.

use std::cmp::Ordering;
use std::ops::Range;

use shallflow_exact::{AreaId, Item, ItemId};
use shallflow_interpret::Page;
use shallflow_interpret::trace::SCALE;

use crate::tell::readable;

/// One bit for each class. Bit 2n + 1 is point n itself, and bit 2n is what lies between it and the point before.
pub type Classes = u64;

const MOST_POINTS: usize = 31;
const POINTS_NAMED: usize = 4;

/// Text is as long as its item. A number counts in units of 10^−[`SCALE`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    Number(i128),
    Text(Vec<u8>),
}

pub struct Variable<'a> {
    pub id: ItemId,
    pub item: &'a Item,
    pub area: AreaId,
    pub bytes: Range<u32>,
    /// For a number, the least by which it can change.
    pub step: Option<i128>,
    /// In order, once [`Self::close`] has been called.
    pub points: Vec<Point>,
    pub page: Page,
}

#[derive(Default)]
pub struct Variables<'a> {
    pub all: Vec<Variable<'a>>,
}

pub fn each(classes: Classes) -> impl Iterator<Item = usize> {
    let without_first = |rest: &Classes| Some(rest & (rest - 1)).filter(|rest| *rest != 0);
    std::iter::successors(Some(classes).filter(|all| *all != 0), without_first)
        .map(|rest| rest.trailing_zeros() as usize)
}

impl Variable<'_> {
    /// Points past the limit are left out, which only makes the classes wider.
    pub fn add(&mut self, point: Point) {
        if self.points.len() < MOST_POINTS && !self.points.contains(&point) {
            self.points.push(point);
        }
    }

    pub fn close(&mut self) {
        self.points.sort();
    }

    /// All the classes that hold a value.
    pub fn any(&self) -> Classes {
        let is_empty = |class: usize| self.step.is_some() && self.span(class).0 > self.span(class).1;
        (0..=2 * self.points.len()).filter(|class| !is_empty(*class)).fold(0, |all, class| all | 1 << class)
    }

    pub fn point(&self, class: usize) -> Option<&Point> {
        self.points.get(class / 2).filter(|_| class % 2 == 1)
    }

    pub fn class_of(&self, value: &Point) -> usize {
        self.points.binary_search(value).map_or_else(|before| 2 * before, |at| 2 * at + 1)
    }

    /// The least and the greatest number in a class.
    pub fn span(&self, class: usize) -> (i128, i128) {
        let step = self.step.unwrap_or(1);
        let number = |at: usize| {
            self.points.get(at).and_then(|point| if let Point::Number(number) = point { Some(*number) } else { None })
        };
        if let Some(number) = number(class / 2).filter(|_| class % 2 == 1) {
            // A point that is finer than the item is no value of it.
            return if number % step == 0 { (number, number) } else { (1, 0) };
        }
        let least = (class / 2).checked_sub(1).and_then(number).map(|before| (before.div_euclid(step) + 1) * step);
        let most = number(class / 2).map(|after| (after - 1).div_euclid(step) * step);
        (least.unwrap_or(i128::MIN / 2), most.unwrap_or(i128::MAX / 2))
    }

    pub fn classes_between(&self, least: i128, most: i128) -> Classes {
        let (first, last) = (self.class_of(&Point::Number(least)), self.class_of(&Point::Number(most)));
        (first..=last).fold(0, |all, class| all | 1 << class) & self.any()
    }

    /// How the values of a class can compare with a constant.
    pub fn orders(&self, class: usize, constant: &Point) -> &'static [Ordering] {
        match class.cmp(&self.class_of(constant)) {
            Ordering::Less => &[Ordering::Less],
            Ordering::Greater => &[Ordering::Greater],
            Ordering::Equal if class % 2 == 1 => &[Ordering::Equal],
            Ordering::Equal => &[Ordering::Less, Ordering::Equal, Ordering::Greater],
        }
    }

    /// The value that these bytes of it have.
    pub fn value_of(&self, bytes: &[u8]) -> Option<Point> {
        match self.step {
            _ if bytes.len() != self.bytes.len() => None,
            Some(_) => self.page.number_in(self.item, bytes, SCALE).map(Point::Number),
            None => Some(Point::Text(bytes.to_vec())),
        }
    }

    /// What is known of it, if that is short to say.
    pub fn describe(&self, classes: Classes) -> Option<String> {
        let name = self.item.name.as_deref()?;
        let show = |point: &Point| match point {
            Point::Number(number) => decimal(*number),
            Point::Text(bytes) => match readable(self.page.held_text(bytes)) {
                text if text.is_empty() => "blank".to_owned(),
                text if text.ends_with("-VALUES") || text.starts_with("X'") => text,
                text => format!("'{text}'"),
            },
        };
        let points = |classes: Classes| -> Option<Vec<String>> {
            (1..=POINTS_NAMED)
                .contains(&(classes.count_ones() as usize))
                .then(|| each(classes).map(|class| self.point(class).map(show)).collect())?
        };
        if let Some(points) = points(classes) {
            return Some(format!("{name} is always {}", points.join(" or ")));
        } else if let Some(points) = points(self.any() & !classes) {
            return Some(format!("{name} is never {}", points.join(" or ")));
        }
        self.step?;
        let (least, most) = (self.span(each(classes).next()?).0, self.span(each(classes).last()?).1);
        match (least > i128::MIN / 2, most < i128::MAX / 2) {
            (true, true) => Some(format!("{name} is from {} to {}", decimal(least), decimal(most))),
            (true, false) => Some(format!("{name} is at least {}", decimal(least))),
            (false, true) => Some(format!("{name} is at most {}", decimal(most))),
            (false, false) => None,
        }
    }
}

fn decimal(number: i128) -> String {
    let one = 10i128.pow(SCALE as u32);
    let text = format!("{}{}.{:09}", if number < 0 { "-" } else { "" }, number.abs() / one, number.abs() % one);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
