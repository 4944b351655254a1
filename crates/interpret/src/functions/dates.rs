//! The functions of dates. Day 1 is 1 January 1601.

use jiff::civil::{Date, date};
use shallflow_exact::Function;

use super::miscounted;
use crate::data::Value;
use crate::run::Run;
use crate::stop::Step;

const DAY_ZERO: Date = date(1600, 12, 31);

/// The error is the place of the first part that is wrong.
fn first_of_year(year: i64) -> Result<Date, i64> {
    if (1601..=9999).contains(&year) { Ok(date(year as i16, 1, 1)) } else { Err(1) }
}

fn from_yyyymmdd(number: i64) -> Result<Date, i64> {
    let month = first_of_year(number / 10_000)?.with().month((number / 100 % 100) as i8).build().map_err(|_| 2)?;
    month.with().day((number % 100) as i8).build().map_err(|_| 3)
}

fn from_yyyyddd(number: i64) -> Result<Date, i64> {
    first_of_year(number / 1000)?.with().day_of_year((number % 1000) as i16).build().map_err(|_| 2)
}

fn from_integer(days: i64) -> Option<Date> {
    DAY_ZERO.checked_add(jiff::Span::new().try_days(days).ok()?).ok().filter(|_| days > 0)
}

fn to_integer(date: Date) -> i64 {
    date.duration_since(DAY_ZERO).as_hours() / 24
}

impl<'a> Run<'a, '_> {
    pub(super) fn apply_to_date(&mut self, function: Function, arguments: &[i64]) -> Step<Value<'a>> {
        use Function::*;
        let &[number, ref rest @ ..] = arguments else { return Err(miscounted(function)) };
        let result = match function {
            IntegerOfDate => from_yyyymmdd(number).ok().map(to_integer),
            IntegerOfDay => from_yyyyddd(number).ok().map(to_integer),
            TestDateYyyymmdd => Some(from_yyyymmdd(number).err().unwrap_or(0)),
            TestDayYyyyddd => Some(from_yyyyddd(number).err().unwrap_or(0)),
            DateOfInteger | DayOfInteger => {
                let (format, zeros) = if function == DateOfInteger { ("%Y%m%d", 8) } else { ("%Y%j", 7) };
                let number = from_integer(number).and_then(|date| date.strftime(format).to_string().parse().ok());
                let number = number.map_or_else(|| self.without_value(function).map(|_| 0), Ok)?;
                return Ok(Value::whole(number, zeros, self.page));
            }
            _ => {
                let unit = match function {
                    DateToYyyymmdd => 10_000,
                    DayToYyyyddd => 1000,
                    _ => 1,
                };
                let this_year =
                    rest.get(1).map_or_else(|| self.clock().map(|clock| clock.time.year().into()), |year| Ok(*year))?;
                let last_year = this_year.saturating_add(rest.first().copied().unwrap_or(50));
                let is_valid = (0..100 * unit).contains(&number) && (1700..=9999).contains(&last_year);
                is_valid.then(|| (last_year - (last_year - number / unit) % 100) * unit + number % unit)
            }
        };
        result.map_or_else(|| self.without_value(function), |number| Ok(Value::Computed(number.into())))
    }
}
