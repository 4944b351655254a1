//! The one dataflow, put together.

use std::sync::Arc;

use differential_dataflow::AsCollection;
use differential_dataflow::input::InputSession;
use shallflow_operators::{Collection, Key, Part, Partition, levels};
use timely::dataflow::Scope;
use timely::dataflow::operators::Exchange;
use timely::dataflow::operators::probe::Handle;
use timely::worker::Worker;

use crate::conflicts::conflicts;
use crate::leaves::{each, judged, leaves};
use crate::reduction::reduce_by_tiers;
use crate::similarity::{clusters_by_words, comparisons, similar_by_embedding};
use crate::units::units;
use crate::{Claims, Config, Draft, Embedding, Home, Input, Output, RequestKey, Verdict};

type Session<K, V> = InputSession<u64, (K, V), isize>;

/// One worker's handle on the inputs. Dropping it closes them.
pub struct Inputs {
    graphs: Session<Partition, Arc<Part>>,
    procedures: Session<Partition, Arc<Part>>,
    contents: Session<Key, u128>,
    inherited: Session<Key, Vec<u64>>,
    homes: Session<Partition, Home>,
    claims: Session<Key, Arc<Claims>>,
    judgements: Session<RequestKey, Verdict>,
    embeddings: Session<RequestKey, Arc<Embedding>>,
    drafts: Session<RequestKey, Arc<Vec<Draft>>>,
}

impl Inputs {
    /// Inserts a record, or retracts it when `change` is negative.
    pub fn update(&mut self, input: Input, change: isize) {
        match input {
            Input::Graph(key, value) => self.graphs.update((key, value), change),
            Input::Procedures(key, value) => self.procedures.update((key, value), change),
            Input::Content(key, value) => self.contents.update((key, value), change),
            Input::Inherited(key, value) => self.inherited.update((key, value), change),
            Input::Home(key, value) => self.homes.update((key, value), change),
            Input::Claims(key, value) => self.claims.update((key, value), change),
            Input::Judged(key, value) => self.judgements.update((key, value), change),
            Input::Embedded(key, value) => self.embeddings.update((key, value), change),
            Input::Reduced(key, value) => self.drafts.update((key, value), change),
        }
    }

    /// Promises that nothing more will come before `time`.
    pub fn advance_to(&mut self, time: u64) {
        macro_rules! advance {
            ($($session:ident),*) => {
                let Self { $($session),* } = self;
                $($session.advance_to(time); $session.flush();)*
            };
        }
        advance!(graphs, procedures, contents, inherited, homes, claims, judgements, embeddings, drafts);
    }
}

/// Builds the dataflow on one worker. Its outputs go to the `sink` of one of the first `receivers` workers.
pub fn install(
    worker: &mut Worker,
    config: Config,
    receivers: Option<u64>,
    mut sink: impl FnMut(&Output, isize) + 'static,
) -> (Inputs, Handle<u64>) {
    let mut inputs = Inputs {
        graphs: Session::new(),
        procedures: Session::new(),
        contents: Session::new(),
        inherited: Session::new(),
        homes: Session::new(),
        claims: Session::new(),
        judgements: Session::new(),
        embeddings: Session::new(),
        drafts: Session::new(),
    };
    let probe = worker.dataflow(|scope| {
        let mut outputs = build(scope, &mut inputs, config);
        if let Some(receivers) = receivers {
            let receiver = scope.index() as u64 % receivers;
            outputs = outputs.inner.exchange(move |_| receiver).as_collection();
        }
        outputs.inspect(move |(output, _, change)| sink(output, *change)).probe().0
    });
    (inputs, probe)
}

fn build<'s>(scope: Scope<'s, u64>, inputs: &mut Inputs, config: Config) -> Collection<'s, Output> {
    let levels = levels(inputs.graphs.to_collection(scope));
    let extractions =
        units(inputs.procedures.to_collection(scope), levels.clone(), inputs.contents.to_collection(scope), config);

    let claimed = leaves(inputs.claims.to_collection(scope), inputs.inherited.to_collection(scope));
    let (leaves, questions) = judged(claimed, inputs.judgements.to_collection(scope));

    let mut outputs = vec![
        levels.map(|(file, placed)| Output::Levels(file, placed)),
        questions,
        each(leaves.clone(), |leaf| Some(Output::Leaf(leaf.file, leaf.member.id, leaf.verdict))),
        conflicts(leaves.clone()),
        reduce_by_tiers(leaves.clone(), inputs.homes.to_collection(scope), inputs.drafts.to_collection(scope)),
    ];
    let mut clusters = clusters_by_words(leaves.clone(), (!config.embeds).then_some(config.similarity_threshold));
    if config.embeds {
        let embeddings = inputs.embeddings.to_collection(scope);
        clusters = clusters.concat(similar_by_embedding(leaves, embeddings, config.similarity_threshold));
    }
    if config.judges {
        outputs.push(comparisons(clusters.clone()));
    }
    outputs.push(clusters);
    extractions.concatenate(outputs)
}
