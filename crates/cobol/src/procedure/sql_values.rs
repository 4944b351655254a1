//! The values and the tests of SQL.

use shallflow_exact::syntax::{Function, Test, Value};
use shallflow_exact::{Name, Sql};
use shallflow_model::{
    Action, Common, Cond, Database, Expr, Literal, Named, Operator, Relation, Resource, ResourceKind, Text,
};
use shallflow_wording::names::Unnamed;

use super::Reader;

/// Turns the trees of one statement into those of rules.
pub struct Teller<'r, 'p, 'a, 's> {
    pub reader: &'r mut Reader<'p, 'a>,
    pub is_adabas: bool,
    /// Each with its indicator.
    hosts: Vec<(Expr, Option<Expr>)>,
    /// The sources that can be named here, the outermost first.
    pub aliases: Vec<Alias<'s>>,
    pub common: Vec<&'s Name>,
    /// Those of the subqueries in the `FROM` that is being told.
    pub definitions: Vec<Expr>,
    /// What the statement has done to tables so far.
    pub changes: Vec<Action>,
}

pub struct Alias<'s> {
    pub name: &'s str,
    /// `None` for one row of values.
    pub named: Option<Named>,
    pub values: Vec<(&'s Name, Expr)>,
}

pub fn part<const COUNT: usize>(form: Database, operands: [Expr; COUNT]) -> Expr {
    Expr::phrase(form, operands)
}

pub fn test_part(form: Database, test: Cond) -> Expr {
    part(form, [Expr::Truth(test.into())])
}

/// A field that is only set is a name in a rule, so that nothing takes it for a value that is used.
pub fn name_of(value: &Expr) -> Expr {
    value.field().map_or_else(|| value.clone(), |field| Expr::name(field.name.clone(), field.words.clone()))
}

impl<'r, 'p, 'a, 's> Teller<'r, 'p, 'a, 's> {
    pub fn new(reader: &'r mut Reader<'p, 'a>, is_adabas: bool) -> Self {
        let (hosts, aliases, common, definitions, changes) = Default::default();
        Self { reader, is_adabas, hosts, aliases, common, definitions, changes }
    }

    /// The trees that are told from now on are those of `sql`.
    pub fn take_hosts(&mut self, sql: &Sql) {
        let reader = &mut *self.reader;
        let told = sql
            .hosts
            .iter()
            .map(|host| (reader.value(&host.value), host.indicator.as_ref().map(|flag| reader.value(flag))));
        self.hosts = told.collect();
    }

    pub fn host(&self, index: usize) -> Expr {
        match self.hosts[index].clone() {
            (value, Some(indicator)) => part(Database::Nullable, [value, indicator]),
            (value, None) => value,
        }
    }

    /// The names of the fields that take a result, and of their indicators.
    pub fn targets(&mut self, sql: &Sql) -> Vec<(Expr, Option<Expr>)> {
        let mut name = |value| name_of(&self.reader.value(value));
        sql.tree
            .into
            .iter()
            .map(|index| &sql.hosts[*index])
            .map(|host| (name(&host.value), host.indicator.as_ref().map(&mut name)))
            .collect()
    }

    pub fn words(&self, name: &str) -> Text {
        // The first pass needs no words.
        if self.reader.symbols.uses.is_none() {
            Text::default()
        } else {
            self.reader.symbols.context.glossary.words(name)
        }
    }

    pub fn name(&self, name: &Name) -> Expr {
        Expr::name(name.as_str(), self.words(name))
    }

    pub fn table(&self, name: &str) -> Resource {
        let (kind, noun) =
            if self.is_adabas { (ResourceKind::AdabasFile, "file") } else { (ResourceKind::Table, "table") };
        Resource { kind, name: name.into(), words: self.reader.symbols.resource_words(name, noun) }
    }

    /// Rows that are in no table.
    pub fn nameless(&self, named: Named) -> Resource {
        Resource { kind: ResourceKind::Table, name: Text::default(), words: named.words }
    }

    pub fn unnamed(&self, what: Unnamed) -> Resource {
        self.nameless(what.named())
    }

    /// PostgreSQL's name for the row that could not be added.
    pub fn excluded(&mut self, columns: &'s [Name], values: &[Expr]) {
        self.aliases.push(Alias {
            name: "EXCLUDED",
            named: None,
            values: columns.iter().zip(values.iter().cloned()).collect(),
        });
    }

    pub fn values(&mut self, values: &'s [Value]) -> Vec<Expr> {
        values.iter().map(|value| self.value(value)).collect()
    }

    pub fn value(&mut self, value: &'s Value) -> Expr {
        // Formulas are deep, so this frame is kept small.
        let Value::Binary(left, operator, right) = value else { return self.operand(value) };
        Expr::binary((*operator).into(), self.value(left), self.value(right))
    }

    fn operand(&mut self, value: &'s Value) -> Expr {
        match value {
            Value::Number(digits) => Expr::number(digits.as_str()),
            Value::Text(text) => Expr::text(text.as_str()),
            Value::Hex(digits) => Expr::Literal(Literal::Hex(digits.as_str().into())),
            Value::Truth(truth) => Expr::Literal(Literal::Boolean(*truth)),
            Value::Null => Expr::Literal(Literal::Null),
            Value::Default => part(Database::Default, []),
            Value::Host(index) => self.host(*index),
            Value::Column { source, name } => self.column(source.as_ref(), name),
            Value::Every(source) => part(Database::EveryColumn, [self.owner(source.as_ref())]),
            Value::Register(name) => part(Database::Register, [Expr::spelled(name)]),
            Value::Keyword(word) => Expr::spelled(word),
            Value::Sequence { name, is_next: true } => part(Database::NextNumber, [self.name(name)]),
            Value::Sequence { name, .. } => part(Database::LastNumber, [self.name(name)]),
            Value::Negated(inner) => Expr::binary(Operator::Subtract, Expr::number("0"), self.value(inner)),
            Value::Binary(..) => self.value(value),
            Value::Concatenated(parts) => Expr::Concat(self.values(parts).into()),
            Value::Duration(count, unit) => part(Database::Duration, [self.value(count), Expr::spelled(unit)]),
            Value::Function(call) => self.function(call),
            Value::Cast(inner, kind) => part(Database::Cast, [self.value(inner), Expr::spelled(kind)]),
            Value::Case { subject, arms, otherwise } => self.choice(subject.as_deref(), arms, otherwise.as_deref()),
            Value::Row(values) => part(Database::Row, [Expr::all_of(self.values(values))]),
            Value::Query(query) => self.query(query),
            Value::Optional(inner) => part(Database::Optional, [self.value(inner)]),
            Value::Prior(inner) => part(Database::OfParent, [self.value(inner)]),
            Value::Quantified { is_all, over } => {
                part(if *is_all { Database::EveryOf } else { Database::SomeOf }, [self.value(over)])
            }
            Value::Compare(..) | Value::Test(..) | Value::Not(_) | Value::And(_) | Value::Or(_) => {
                Expr::Truth(self.test(value).into())
            }
        }
    }

    fn column(&self, source: Option<&Name>, name: &Name) -> Expr {
        let is_meant = |alias: &&Alias| source.map_or(alias.name != "EXCLUDED", |source| source == alias.name);
        let given =
            self.aliases.iter().rev().filter(is_meant).flat_map(|alias| &alias.values).find(|(own, _)| *own == name);
        given.map_or_else(|| part(Database::Column, [self.name(name), self.owner(source)]), |(_, value)| value.clone())
    }

    /// A column's source is told only where there are several.
    fn owner(&self, source: Option<&Name>) -> Expr {
        let is_needed = self.aliases.iter().filter(|alias| alias.named.is_some()).nth(1).is_some();
        let alias = source.and_then(|source| self.aliases.iter().rfind(|alias| source == alias.name));
        let named = alias.and_then(|alias| alias.named.clone()).filter(|_| is_needed);
        Expr::options(named.map(|named| part(Database::OfSource, [Expr::Name(named)])))
    }

    fn choice(&mut self, subject: Option<&'s Value>, arms: &'s [(Value, Value)], otherwise: Option<&'s Value>) -> Expr {
        let subject = subject.map(|subject| self.value(subject));
        let mut parts = Vec::new();
        for (test, value) in arms {
            let test = match &subject {
                Some(subject) => Cond::compare(subject.clone(), Relation::Equal, self.value(test)),
                None => self.test(test),
            };
            parts.push(part(Database::ValueWhere, [self.value(value), Expr::Truth(test.into())]));
        }
        let last = otherwise.map_or(Expr::Literal(Literal::Null), |value| self.value(value));
        parts.push(part(Database::Otherwise, [last]));
        part(Database::Choice, [Expr::phrase(Common::Series, parts)])
    }

    fn function(&mut self, call: &'s Function) -> Expr {
        let mut options = Vec::from_iter(call.is_distinct.then(|| part(Database::Distinct, [])));
        if !call.partition.is_empty() {
            options.push(part(Database::PerGroup, [Expr::all_of(self.values(&call.partition))]));
        } else if call.is_windowed {
            options.push(part(Database::OverAllRows, []));
        }
        options.extend(self.order(&call.order, &[]));
        options.extend(call.filter.as_ref().map(|test| test_part(Database::Where, self.test(test))));
        let counts_rows = matches!(call.arguments.as_slice(), [Value::Every(_) | Value::Number(_)]);
        if counts_rows && call.name.starts_with("COUNT") && options.is_empty() {
            return part(Database::RowCount, []);
        }
        let head = [self.name(&call.name), Expr::options(options)];
        Expr::phrase(Database::Function, head.into_iter().chain(self.values(&call.arguments)).collect::<Vec<_>>())
    }

    pub fn test(&mut self, test: &'s Value) -> Cond {
        match test {
            Value::And(parts) => Cond::all(parts.iter().map(|part| self.test(part))),
            Value::Or(parts) => Cond::any(parts.iter().map(|part| self.test(part))),
            Value::Not(inner) => self.test(inner).negated(),
            Value::Compare(left, relation, right) => Cond::compare(self.value(left), *relation, self.value(right)),
            Value::Test(kind, operands) => {
                let is_list = !matches!(operands.as_slice(), [_, Value::Query(_)]);
                let mut operands = self.values(operands);
                let form = match kind {
                    Test::In if is_list => {
                        let subject = operands.remove(0);
                        return Cond::any(
                            operands.into_iter().map(|one| Cond::compare(subject.clone(), Relation::Equal, one)),
                        );
                    }
                    Test::In => Database::IsAmong,
                    Test::Between => Database::IsBetween,
                    Test::Null => Database::IsNull,
                    Test::Distinct => Database::Differs,
                    Test::Exists => Database::HasRows,
                    Test::Like | Test::LikeInAnyCase => {
                        let escape = operands.split_off(2).pop().map(|escape| part(Database::EscapedBy, [escape]));
                        let case = (*kind == Test::LikeInAnyCase).then(|| part(Database::IgnoringCase, []));
                        operands.push(Expr::options(case.into_iter().chain(escape)));
                        Database::IsLike
                    }
                };
                Cond::test(form, operands)
            }
            _ => Cond::test(Common::IsTrue, [self.value(test)]),
        }
    }
}
