//! `shallflow-dataflows`.

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shallflow_dataflows::{
    CERTAIN, Claim, Claims, Cluster, Config, Conflict, Draft, Embedding, Group, Home, Id, Input, Inputs, Issue, Item,
    Member, Output, Request, RequestKey, Scope, Stance, Summary, Tier, Unit, Verdict, Wording, canonical_hash, hash64,
    hash128, install, rank,
};
use shallflow_operators::{Part, Placed};
use timely::dataflow::operators::probe::Handle;
use timely::worker::Worker;

use super::{Auto, Record};

const _: fn(Id, RequestKey) -> (u64, u128) = |id, key| (id, key);
const _: () = assert!(CERTAIN == 10_000_u32);

closed_struct! {
    Config {
        max_unit_tokens: u32, resolution: f64, level_window: u32, seed: u64, similarity_threshold: f64,
        embeds: bool, judges: bool,
    }
    Home { name: Arc<str>, subsystem: Arc<str> }
    Claims { file: u64, unit: u64, rank: u64, claims: Vec<Arc<Claim>> }
    Claim {
        id: u64, text: u64, digest: u64, wording: Wording, given: Vec<u64>, is_business: bool, confidence: u32,
        verdict: Verdict, question: Option<u64>, stances: Vec<Stance>,
    }
    Stance { issue: Issue, shape: u64, variant: u64 }
    Draft { digest: u64, sources: Vec<u32>, is_assumption: bool }
    Unit { id: u64, members: Vec<(u64, u64)>, tokens: u64 }
    Cluster { hash: u128, members: Vec<Member> }
    Member { id: u64, text: u64, confidence: u32 }
    Conflict { issue: Issue, leaves: Vec<u64> }
    Group { scope: Scope, home: Home, items: Vec<Item> }
    Item { rank: u64, position: u32, id: u64, digest: u64, confidence: u32, weight: u32 }
    Summary { scope: Scope, item: Item, request: u128, home: Home, sources: Vec<u64>, is_assumption: bool }
}

closed_enum! {
    Input {
        Graph(u64, Arc<Part>), Procedures(u64, Arc<Part>), Content(u64, u128), Inherited(u64, Vec<u64>),
        Home(u64, Home), Claims(u64, Arc<Claims>), Judged(u128, Verdict), Embedded(u128, Arc<Embedding>),
        Reduced(u128, Arc<Vec<Draft>>),
    }
    Output {
        Request(u128, Request), Levels(u64, Arc<Vec<Placed>>), Leaf(u64, u64, Verdict), Exact(Arc<Cluster>),
        Similar(Arc<Cluster>), Conflict(Arc<Conflict>), Summary(Arc<Summary>),
    }
    Request { Extract(Arc<Unit>), Entail(u64), Embed(u64), Compare(u64, u64), Reduce(Arc<Group>) }
    Scope { Unit(u64, u64), File(u64), Subsystem(Arc<str>), System }
    Verdict { Entailed, NotSupported, Contradicted }
    Issue { Limit, Amount, Negation }
    Tier { Unit, File, Subsystem, System }
}

implement!([Record]: Input, Home, Claims, Claim, Draft, Output, Request, Unit, Cluster, Conflict, Scope, Group, Summary);
implement!([Record + Copy]: Verdict, Issue, Stance, Tier, Member, Item);
implement!([Record + Default]: Embedding, Wording);
implement!([Auto + Debug + Copy + PartialEq + Serialize + DeserializeOwned]: Config);
implement!([Unpin + 'static]: Inputs);

fn functions<H: Hash, Sink: FnMut(&Output, isize) + 'static>() {
    let _: fn(&mut Worker, Config, Option<u64>, Sink) -> (Inputs, Handle<u64>) = install;
    let _: fn(&mut Inputs, Input, isize) = Inputs::update;
    let _: fn(&mut Inputs, u64) = Inputs::advance_to;
    let _: fn(&H) -> u64 = hash64;
    let _: fn(&H) -> u128 = hash128;
    let _: fn(&str) -> u64 = rank;
    let _: fn(&str) -> u64 = canonical_hash;
    let _: fn(&str) -> Wording = Wording::new;
    let _: fn(&str) -> Wording = Wording::exact;
    let _: fn(&[f32]) -> Embedding = Embedding::new;
    let _: fn(&Claim) -> Option<u128> = Claim::entailment;
    let _: fn(&Scope) -> Tier = Scope::tier;
    let _: fn(&Group) -> Arc<str> = Group::name;
}

#[test]
fn variants_keep_their_order_and_their_serialised_names() {
    fn names<T: Ord + Serialize>(variants: &[T]) -> String {
        assert!(variants.is_sorted());
        serde_json::to_string(variants).unwrap()
    }
    let verdicts = [Verdict::Entailed, Verdict::NotSupported, Verdict::Contradicted];
    assert_eq!(names(&verdicts), r#"["entailed","not_supported","contradicted"]"#);
    let tiers = [Tier::Unit, Tier::File, Tier::Subsystem, Tier::System];
    assert_eq!(names(&tiers), r#"["unit","file","subsystem","system"]"#);
    assert_eq!(names(&[Issue::Limit, Issue::Amount, Issue::Negation]), r#"["Limit","Amount","Negation"]"#);
}
