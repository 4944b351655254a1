//! The intrinsic functions.

mod dates;
pub mod math;
mod numbers;
mod numval;

use bigdecimal::BigDecimal;
use memchr::memmem;
use shallflow_exact::{Expr, Function, FunctionCall, Reference};

use crate::StopKind;
use crate::data::Value;
use crate::run::{Run, unsupported};
use crate::stop::{Halt, Step};

/// IBM computes it, and so any formula that it stands in, in floating point.
pub fn is_floating(function: Function) -> bool {
    use Function::*;
    matches!(function, Acos | Annuity | Asin | Atan | Cos | E | Exp | Exp10 | Log | Log10 | Mean | Median | Midrange)
        || matches!(
            function,
            Numval | NumvalC | Pi | PresentValue | Random | Sin | Sqrt | StandardDeviation | Tan | Variance
        )
}

/// Its result has the places of its arguments.
pub fn is_mixed(function: Function) -> bool {
    use Function::*;
    matches!(function, Abs | FractionPart | Max | Min | Range | Rem | Sum)
}

impl<'a> Run<'a, '_> {
    pub fn function(&mut self, call: &'a FunctionCall) -> Step<Value<'a>> {
        let function = call.function;
        if let (Function::Length | Function::ByteLength, [Expr::Item(reference)]) = (function, &call.arguments[..]) {
            return self.length_of(reference);
        }
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            match argument {
                Expr::Item(table) if table.subscripts.contains(&Expr::EveryOccurrence) => {
                    self.every_occurrence(table, &mut arguments)?
                }
                Expr::Binary(..) if is_floating(function) => {
                    arguments.push(Value::Computed(self.floating_argument(argument)?))
                }
                _ => arguments.push(self.value(argument)?),
            }
        }
        self.machine.spend(2 + arguments.len())?;
        let result = self.apply(call, arguments)?;
        let Some(slice) = &call.slice else { return Ok(result) };
        let bytes = result.into_bytes(self.page);
        let range = self.slice(slice, bytes.len(), function.name())?;
        Ok(Value::text(bytes[range].to_vec()))
    }

    fn every_occurrence(&mut self, reference: &'a Reference, values: &mut Vec<Value<'a>>) -> Step {
        let (first, size, region) = self.extent_of(reference, false)?;
        let mut starts = vec![first];
        for (&table, subscript) in
            self.module.layouts[reference.item.index()].dimensions.iter().zip(&reference.subscripts)
        {
            if *subscript == Expr::EveryOccurrence {
                let (count, stride) = (self.occurrences(table)?, self.size_of(table, None)?);
                self.machine.memory.check_room(starts.len() * count * (size + 128))?;
                starts = starts
                    .iter()
                    .flat_map(|start| (0..count).map(move |at| start.saturating_add(at * stride)))
                    .collect();
            }
        }
        for start in starts {
            let place = self.checked(reference.item, (start, size, region))?;
            values.push(if reference.slice.is_some() {
                Value::text(self.bytes(place).to_vec())
            } else {
                self.value_at(place)
            });
        }
        Ok(())
    }

    fn apply(&mut self, call: &'a FunctionCall, mut arguments: Vec<Value<'a>>) -> Step<Value<'a>> {
        use Function::*;
        let (function, page) = (call.function, self.page);
        let whole = |number: usize| Value::Computed((number as u64).into());
        match function {
            Max | Min | OrdMax | OrdMin if !arguments.is_empty() => {
                let mut best = 0;
                for (at, argument) in arguments.iter().enumerate().skip(1) {
                    let order = self.compare_values(argument, &arguments[best], &self.collation)?;
                    if if matches!(function, Max | OrdMax) { order.is_gt() } else { order.is_lt() } {
                        best = at;
                    }
                }
                Ok(if matches!(function, Max | Min) { arguments.swap_remove(best) } else { whole(best + 1) })
            }
            CurrentDate | WhenCompiled => {
                let clock = self.clock()?;
                let (sign, minutes) = (if clock.offset < 0 { '-' } else { '+' }, clock.offset.unsigned_abs());
                let (time, hundredths) = (clock.time.strftime("%Y%m%d%H%M%S"), clock.time.millisecond() / 10);
                Ok(Value::text(
                    page.bytes(format!("{time}{hundredths:02}{sign}{:02}{:02}", minutes / 60, minutes % 60).as_bytes()),
                ))
            }
            Char => {
                let place = arguments.first().map_or(Ok(0), |ordinal| self.integer_of(ordinal))?.saturating_sub(1);
                let byte = u8::try_from(place)
                    .ok()
                    .and_then(|place| if page.is_ibm() { self.collation.byte_at(place) } else { Some(place) });
                Ok(Value::text(vec![byte.or((!page.is_ibm()).then_some(0)).ok_or_else(|| refused(function))?]))
            }
            Length | ByteLength | Ord | LowerCase | UpperCase | Reverse | Trim | TrimLeading | TrimTrailing
            | Concatenate | Substitute | StoredCharLength | HexOf | Numval | NumvalC | TestNumval | TestNumvalC => {
                let texts: Vec<_> = arguments.into_iter().map(|argument| argument.into_bytes(page)).collect();
                let value = self.apply_to_text(function, texts)?;
                match (&value, &call.arguments[..]) {
                    (Value::Computed(_), [Expr::Literal(_)]) if function == Length => {
                        Ok(Value::whole(self.integer_of(&value)?.into(), 1, page))
                    }
                    _ => Ok(value),
                }
            }
            DateOfInteger | DayOfInteger | IntegerOfDate | IntegerOfDay | TestDateYyyymmdd | TestDayYyyyddd
            | YearToYyyy | DateToYyyymmdd | DayToYyyyddd => {
                let numbers = arguments.iter().map(|argument| self.integer_of(argument)).collect::<Step<Vec<_>>>()?;
                self.apply_to_date(function, &numbers)
            }
            _ => self.apply_to_numbers(function, &arguments),
        }
    }

    fn apply_to_text(&mut self, function: Function, mut texts: Vec<Vec<u8>>) -> Step<Value<'a>> {
        use Function::*;
        let page = self.page;
        if texts.is_empty() {
            return Err(miscounted(function));
        }
        let mut text = texts.remove(0);
        self.machine.spend(text.len() / 16)?;
        let whole = |number: usize| Ok(Value::Computed((number as u64).into()));
        let latin = |text: &[u8]| text.iter().map(|&byte| page.latin(byte)).collect::<Vec<_>>();
        match function {
            Length | ByteLength => return whole(text.len()),
            StoredCharLength => return whole(page.trim_end(&text).len()),
            Ord => {
                let byte = *text.first().ok_or_else(|| refused(function))?;
                return whole(usize::from(if page.is_ibm() { self.collation.place(byte) } else { byte }) + 1);
            }
            Numval | NumvalC | TestNumval | TestNumvalC => {
                let currency = texts.first().map_or(b"$".to_vec(), |currency| latin(currency).trim_ascii().to_vec());
                let currency = matches!(function, NumvalC | TestNumvalC).then_some(&currency[..]);
                return match (numval::parse(&latin(&text), currency, self.program.decimal_comma), function) {
                    (outcome, TestNumval | TestNumvalC) => whole(outcome.err().unwrap_or(0)),
                    (Ok(number), _) => Ok(Value::Computed(number)),
                    (Err(_), _) => self.without_value(function),
                };
            }
            LowerCase => text = page.bytes(&latin(&text).to_ascii_lowercase()),
            UpperCase => text = page.bytes(&latin(&text).to_ascii_uppercase()),
            Reverse => text.reverse(),
            HexOf => {
                self.machine.memory.check_room(2 * text.len())?;
                text = page.bytes(text.iter().map(|byte| format!("{byte:02X}")).collect::<String>().as_bytes());
            }
            Concatenate => {
                self.machine.memory.check_room(text.len() + texts.iter().map(Vec::len).sum::<usize>())?;
                text.extend(texts.concat());
            }
            Substitute => text = self.substituted(&text, &texts)?,
            _ => {
                if function != TrimLeading {
                    text.truncate(page.trim_end(&text).len());
                }
                if function != TrimTrailing {
                    text.drain(..text.iter().take_while(|&&byte| byte == page.space()).count());
                }
            }
        }
        Ok(Value::text(text))
    }

    fn substituted(&mut self, mut text: &[u8], pairs: &[Vec<u8>]) -> Step<Vec<u8>> {
        let mut out = Vec::new();
        loop {
            self.machine.spend(1 + text.len() * pairs.len() / 128)?;
            let found = pairs.chunks_exact(2).filter(|pair| !pair[0].is_empty());
            let found =
                found.filter_map(|pair| Some((memmem::find(text, &pair[0])?, pair))).min_by_key(|found| found.0);
            let Some((at, pair)) = found else { return Ok([&out, text].concat()) };
            self.machine.memory.check_room(out.len() + pair[1].len())?;
            out.extend(text[..at].iter().chain(&pair[1]));
            text = &text[at + pair[0].len()..];
        }
    }

    /// For an argument that a function does not take, GnuCOBOL gives zero. IBM leaves the result undefined.
    fn without_value(&self, function: Function) -> Step<Value<'a>> {
        if self.page.is_ibm() { Err(refused(function)) } else { Ok(Value::Computed(BigDecimal::from(0))) }
    }
}

fn refused(function: Function) -> Halt {
    StopKind::BadData.because(format!("FUNCTION {} has no value for its argument", function.name()))
}

fn miscounted(function: Function) -> Halt {
    unsupported(&format!("FUNCTION {} has the wrong number of arguments", function.name()))
}
