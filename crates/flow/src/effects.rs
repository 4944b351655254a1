//! Which of a program's outputs each statement bears on.

use rustc_hash::FxHashMap;
use shallflow_exact::{ItemId, Span};
use shallflow_model::flow::{Crossing, Effect, End, Flow, Medium, NONE, Origin, Port};

use crate::Analysis;
use crate::parts::Marks;
use crate::spreading::{Spreading, arrows_by};

/// A way in which a value leaves a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// A file, a table, a segment, a queue, a container or an `EXTERNAL` record.
    Stored,
    /// A map, or what CICS sends to a terminal.
    Screen,
    /// `DISPLAY`.
    Display,
    /// A parameter or the COMMAREA, as the caller gets it back.
    Caller,
    /// An argument of a call, or a COMMAREA for another program.
    Callee,
    ReturnCode,
    /// A statement that was not understood, or a request to the system.
    Unknown,
    /// Any of those, but only by way of a statement that the caller of [`Effects::apart_from`] calls technical.
    Technical,
}

/// A set of outputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outputs(u8);

impl Outputs {
    pub fn has(self, output: Output) -> bool {
        self.0 >> output as u8 & 1 == 1
    }

    #[must_use]
    pub fn without(self, output: Output) -> Self {
        Self(self.0 & !(1 << output as u8))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    /// The outputs that its value goes into.
    pub flows_into: Outputs,
    /// Those of which it decides whether they happen, or what they hold.
    pub decides: Outputs,
}

impl Reach {
    fn of(marks: Marks) -> Self {
        let [flows_into, decides] = marks.to_le_bytes().map(Outputs);
        Self { flows_into, decides }
    }

    fn with(self, other: Self) -> Self {
        Self {
            flows_into: Outputs(self.flows_into.0 | other.flows_into.0),
            decides: Outputs(self.decides.0 | other.decides.0),
        }
    }
}

/// It follows bytes, and joins the `PERFORM`s of a paragraph: it may name an output too many, and never one too few.
pub struct Effects {
    /// By the first line of a statement: each item that it sets, or `NONE` for a decision or an output.
    by_line: FxHashMap<u32, Vec<(u32, Reach)>>,
}

impl Effects {
    pub fn new(analysis: &Analysis) -> Self {
        Self::apart_from(analysis, |_| false)
    }

    /// `is_technical` tells a statement by its first line. What only such statements use reaches nothing else.
    pub fn apart_from(analysis: &Analysis, is_technical: impl Fn(u32) -> bool) -> Self {
        let flow = &analysis.flow;
        let outward = flow.ports.iter().filter(|port| port.is_outward);
        let seeds = Vec::from_iter(outward.map(|port| (port.value, 1 << output_of(flow, port) as u8)));
        // What a callee leaves in an argument may come from any of the arguments.
        let mut arguments: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for port in flow.ports.iter().filter(|port| port.is_outward) {
            if let End::Argument(call, _) = port.end {
                arguments.entry(call).or_default().push(port.value);
            }
        }
        let is_callable = flow.ports.iter().any(|port| matches!(port.end, End::Parameter(_, 0)));
        let by_target = arrows_by(flow, |arrow| arrow.to);
        let mut spreading = Spreading::backwards(flow, &by_target, &seeds);
        while let Some(value) = spreading.next_due() {
            let made = flow.values[value as usize];
            let line = analysis.spans.get(made.site as usize).map(|span| span.first);
            let is_technical = made.origin != Origin::Decision && line.is_some_and(&is_technical);
            let passed = |marks| if is_technical { 1 << Output::Technical as u8 } else { marks };
            if let Origin::Port(port) = made.origin
                && let Port { end: End::Argument(call, _), is_outward: false, .. } = flow.ports[port as usize]
            {
                let marks = passed(spreading.parts[value as usize].all);
                for &argument in arguments.get(&call).into_iter().flatten() {
                    spreading.mark(argument, flow.values[argument as usize].bytes, marks);
                }
            }
            spreading.pass_on(value, |arrow, marks| match Reach::of(passed(marks)) {
                _ if arrow.crossing == Crossing::Lasts && !is_callable => 0,
                Reach { flows_into, decides } if arrow.effect == Effect::Decides => {
                    Marks::from_le_bytes([0, flows_into.0 | decides.0])
                }
                _ => passed(marks),
            });
        }
        let reach = spreading.parts.iter().map(|parts| Reach::of(parts.all));
        let mut by_line: FxHashMap<u32, Vec<(u32, Reach)>> = FxHashMap::default();
        for (value, reach) in flow.values.iter().zip(reach).filter(|(value, _)| value.site != NONE) {
            let field = if value.origin == Origin::Stored { value.field } else { NONE };
            by_line.entry(analysis.spans[value.site as usize].first).or_default().push((field, reach));
        }
        Self { by_line }
    }

    /// Of all the statements that start within a span: what they store, decide and put out.
    pub fn of(&self, span: Span) -> Reach {
        self.gather(span, |_| true)
    }

    /// Of what those statements store in one item.
    pub fn of_item(&self, span: Span, item: ItemId) -> Reach {
        self.gather(span, |field| field == item.0)
    }

    /// The same for the statements that start on one line. `None` when none that can run stores in the item.
    pub fn of_store(&self, line: u32, item: ItemId) -> Option<Reach> {
        let stores = self.by_line.get(&line)?.iter().filter(|(field, _)| *field == item.0);
        stores.map(|(_, reach)| *reach).reduce(Reach::with)
    }

    fn gather(&self, span: Span, is_wanted: impl Fn(u32) -> bool) -> Reach {
        let all = (span.first..=span.last).filter_map(|line| self.by_line.get(&line)).flatten();
        all.filter(|(field, _)| is_wanted(*field)).fold(Reach::default(), |sum, (_, reach)| sum.with(*reach))
    }
}

fn output_of(flow: &Flow, port: &Port) -> Output {
    match port.end {
        End::Parameter(_, End::RETURN_CODE) => Output::ReturnCode,
        End::Parameter(..) => Output::Caller,
        End::Argument(..) => Output::Callee,
        End::Channel(channel) => match &flow.channels[channel as usize] {
            channel if channel.medium.keeps() => Output::Stored,
            channel => match (channel.medium, &*channel.name) {
                (Medium::Terminal, "DISPLAY") => Output::Display,
                (Medium::Map | Medium::Terminal, _) => Output::Screen,
                (Medium::System, "RETURN-CODE") => Output::ReturnCode,
                _ => Output::Unknown,
            },
        },
    }
}
