//! Pictures, usages, and the literals that fit them.

use super::Maker;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Display,
    Binary,
    Packed,
    Native,
}

#[derive(Debug, Clone, Copy)]
pub struct Numeric {
    pub digits: i32,
    /// Below zero or above `digits`, the picture has `P`.
    pub scale: i32,
    pub is_signed: bool,
    pub usage: Usage,
}

pub fn run(symbol: &str, count: i32) -> String {
    symbol.repeat(count.max(0) as usize)
}

impl Numeric {
    pub fn can_move_to(self, usage: Usage) -> bool {
        // Avoided: a MOVE from a picture with P to a packed or binary item. GnuCOBOL garbles it, or never ends.
        let has_p = self.scale < 0 || self.scale > self.digits;
        // Avoided: a MOVE of a long number to a binary item. GnuCOBOL overflows 64 bits before it cuts the digits.
        let is_long = self.digits - self.scale > 9;
        usage == Usage::Display || !has_p && (usage != Usage::Binary || !is_long)
    }

    fn picture(self) -> String {
        let Self { digits, scale, .. } = self;
        let nines = |count| if count > 3 { format!("9({count})") } else { run("9", count) };
        let body = match scale {
            ..=0 => nines(digits) + &run("P", -scale),
            _ if scale > digits => format!("V{}{}", run("P", scale - digits), nines(digits)),
            _ => format!("{}V{}", nines(digits - scale), nines(scale)),
        };
        run("S", self.is_signed.into()) + &body
    }
}

impl Maker {
    pub fn integer(&self) -> Numeric {
        let digits = self.within(1..=self.pick(&[4, 4, 7, 9, 9, 18]));
        let usage =
            self.pick(&[Usage::Display, Usage::Display, Usage::Packed, Usage::Packed, Usage::Binary, Usage::Native]);
        Numeric { digits, scale: 0, is_signed: !self.one_in(3), usage }
    }

    pub fn numeric(&self) -> Numeric {
        let mut numeric = self.integer();
        if matches!(numeric.usage, Usage::Display | Usage::Packed) && self.one_in(20) {
            numeric.digits = self.within(19..=31);
        }
        // Avoided: P in a packed or binary item. GnuCOBOL counts it as a stored digit, and reads 26300 as `2<300`.
        let may_scale = numeric.digits < 10 && numeric.usage == Usage::Display;
        numeric.scale = match self.within(1..=16) {
            1 | 2 if may_scale => -self.within(1..=3),
            3 | 4 if may_scale => numeric.digits + self.within(1..=3),
            ..=7 => 0,
            _ => self.within(1..=numeric.digits.min(self.pick(&[2, 4, 9]))),
        };
        numeric
    }

    /// One that can be moved to any number.
    pub fn movable(&self) -> Numeric {
        self.numeric_that(|numeric| numeric.can_move_to(Usage::Binary))
    }

    pub fn numeric_that(&self, suits: impl Fn(Numeric) -> bool) -> Numeric {
        std::iter::repeat_with(|| self.numeric()).find(|&numeric| suits(numeric)).unwrap()
    }

    pub fn clauses(&self, numeric: Numeric) -> String {
        let signs = [" SIGN LEADING", " SIGN TRAILING", " SIGN LEADING SEPARATE", " SIGN TRAILING SEPARATE"];
        let usage = match numeric.usage {
            Usage::Display if numeric.is_signed => self.maybe(2, self.pick(&signs)),
            Usage::Display => "",
            Usage::Binary => self.pick(&[" COMP", " BINARY"]),
            Usage::Packed => self.pick(&[" COMP-3", " PACKED-DECIMAL"]),
            Usage::Native => " COMP-5",
        };
        format!("PIC {}{usage}", numeric.picture())
    }

    /// Often at an edge: zero, all nines, a power of ten, or a half.
    pub fn fitting(&self, numeric: Numeric) -> String {
        let count = self.pick(&[numeric.digits, self.within(1..=numeric.digits)]);
        let units = match self.within(1..=12) {
            1 => return "0".into(),
            2 => run("9", count),
            3 => "1".to_owned() + &run("0", count - 1),
            4 => self.characters("0123456789", count - 1) + "5",
            _ => self.characters("0123456789", count),
        };
        let units: i128 = units.parse().unwrap();
        literal(if numeric.is_signed && self.one_in(3) { -units } else { units }, numeric.scale)
    }

    pub fn small_literal(&self) -> String {
        let (digits, scale) = (self.within(1..=5), self.pick(&[0, 0, 0, 1, 2, 3]));
        self.fitting(Numeric { digits, scale, is_signed: true, usage: Usage::Display })
    }

    /// The clauses of a numeric-edited item, and the numbers that it can show.
    pub fn edited_number(&self) -> (String, Numeric) {
        let suppressor = self.pick(&["9", "Z", "Z", "*", "$", "+", "-"]);
        let floats = "$+-".contains(suppressor);
        let (suppressed, places) = (self.within(1..=6), self.pick(&[0, 0, 1, 2, 2, 4]));

        let sign = if "+-".contains(suppressor) { "" } else { self.pick(&["", "", "+", "-", "CR", "DB"]) };
        // Avoided: a floating currency symbol up to a trailing sign. GnuCOBOL refuses `$$.$$-` and garbles `$$/$$$-`.
        let nines = self.pick(&[0, 1, 1, 2]).max((suppressor == "$" && !sign.is_empty()).into());
        // Avoided: a sign before a currency symbol. GnuCOBOL shows 12 in `-$99` as `-$12`.
        let sign_leads = sign.len() == 1 && suppressor != "$" && self.one_in(2);

        let mut picture = run(sign, sign_leads.into());
        picture += if floats { suppressor } else { self.maybe(4, if sign_leads { "" } else { "$" }) };
        let (insertion, whole) = (self.pick(&["", "", ",", ",", ",", "B", "/", "0"]), suppressed + nines);
        for place in 0..whole {
            if place > 0 && (whole - place) % 3 == 0 {
                picture += insertion;
            }
            picture += if place < suppressed { suppressor } else { "9" };
        }
        if places > 0 {
            // Avoided: `9V9 BLANK WHEN ZERO`, in which GnuCOBOL gives V a byte.
            picture += if picture.replace('9', "").is_empty() { "." } else { self.pick(&[".", ".", ".", "V"]) };
            picture += &run(if nines == 0 && self.one_in(2) { suppressor } else { "9" }, places);
        }
        if !sign_leads && !sign.is_empty() {
            picture += self.maybe(5, "B");
            picture += sign;
        }
        let is_plain = picture.replace('9', "").is_empty();
        let blank = suppressor != "*" && (is_plain || self.one_in(5));
        let is_signed = !sign.is_empty() || "+-".contains(suppressor);
        let numeric = Numeric { digits: whole + places, scale: places, is_signed, usage: Usage::Display };
        (format!("PIC {picture}{}", run(" BLANK WHEN ZERO", blank.into())), numeric)
    }

    pub fn edited_text(&self) -> String {
        let part = || self.characters("XXXA9B0/", self.within(0..=3));
        format!("PIC {}X{}{}", part(), self.pick(&["B", "0", "/"]), part())
    }
}

pub fn literal(units: i128, scale: i32) -> String {
    let sign = if units < 0 { "-" } else { "" };
    let mut digits = format!("{:01$}", units.abs(), scale.max(0) as usize + 1);
    match scale {
        1.. => digits.insert(digits.len() - scale as usize, '.'),
        _ if units != 0 => digits += &run("0", -scale),
        _ => {}
    }
    format!("{sign}{digits}")
}
