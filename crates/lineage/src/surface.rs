//! What other files and a publication see of one file's flow. It stays in memory while the rest is on disk.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use shallflow_cache::{decode, encode};
use shallflow_model::flow::{Binding, Call, Channel, Coding, Door, Flow, Medium, Owner, Port, Test, Use};
use shallflow_model::store::{Layout, LayoutField};
use shallflow_model::{Lazy, Text, shared, tidy};

use crate::closure::Pass;
use crate::file::having;

/// The small tables of a [`Flow`]. For the others it dereferences to the whole, which then stays in memory.
#[derive(Clone, Serialize, Deserialize)]
pub struct Surface {
    pub paths: Vec<Text>,
    pub owners: Vec<Owner>,
    pub ports: Vec<Port>,
    pub channels: Vec<Channel>,
    pub doubts: Vec<Range<u32>>,
    pub uses: Vec<Use>,
    pub doors: Vec<Door>,
    pub calls: Vec<Call>,
    pub bindings: Vec<Binding>,
    pub cases: Vec<Vec<Test>>,
    pub kinds: Vec<(u32, Test)>,
    /// The value of each port and the end of its bytes, in order.
    ends: Vec<(u32, u32)>,
    /// The uses of queues by calls of MQ, each with the owner of its statement.
    pub queue_calls: Vec<(Use, u32)>,
    #[serde(skip)]
    pub whole: Lazy<Flow>,
}

impl Surface {
    pub fn new(whole: Lazy<Flow>) -> Self {
        let flow = whole.load();
        let Flow { paths, owners, ports, channels, doubts, uses, doors, calls, bindings, cases, kinds, .. } = &*flow;
        let mut ends = Vec::from_iter(ports.iter().map(|it| (it.value, flow.values[it.value as usize].bytes.end)));
        tidy(&mut ends);
        let queue_call = |using: &Use| {
            let (channel, site) = (&channels[using.channel as usize], flow.sites.get(using.site as usize)?);
            (channel.medium == Medium::Queue && &*site.verb == "CALL").then_some((*using, site.owner))
        };
        Self {
            paths: paths.clone(),
            owners: owners.clone(),
            ports: ports.clone(),
            channels: channels.clone(),
            doubts: doubts.clone(),
            uses: uses.clone(),
            doors: doors.clone(),
            calls: calls.clone(),
            bindings: bindings.clone(),
            cases: cases.clone(),
            kinds: kinds.clone(),
            ends,
            queue_calls: uses.iter().filter_map(queue_call).collect(),
            whole,
        }
    }

    pub fn end_of(&self, port: &Port) -> u32 {
        having(&self.ends, port.value, |it| it.0)[0].1
    }
}

impl Deref for Surface {
    type Target = Flow;

    fn deref(&self) -> &Flow {
        &self.whole
    }
}

/// A record by which a file reads or writes a store.
#[derive(Clone)]
pub struct Record {
    pub field: u32,
    /// `None` for `FILLER`.
    pub name: Option<Text>,
    pub layout: Layout,
}

/// All of a [`File`](crate::File) that takes its whole flow to work out, in a form that can be stored.
#[derive(Serialize, Deserialize)]
pub struct Abstract {
    pub(crate) surface: Surface,
    pub(crate) passes: Vec<Pass>,
    pub(crate) records: Vec<StoredRecord>,
    pub(crate) digest: u128,
}

/// A layout leaves out what is empty, which a format without names cannot do.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRecord {
    field: u32,
    name: Option<Text>,
    head: (Text, Text, u32, u32),
    /// They are decoded only for the first file that has them.
    fields: ByteBuf,
}

/// The fields of the records that have been restored, by their stored form. Programs have a copybook's in common.
#[derive(Default)]
pub struct KnownFields(Mutex<FxHashMap<ByteBuf, Arc<[LayoutField]>>>);

#[derive(Serialize, Deserialize)]
struct StoredField(Text, [u32; 3], Option<Coding>, Option<Picture>, Option<u32>, bool);

#[derive(Serialize, Deserialize)]
struct Picture(#[serde(with = "shared")] Text);

impl StoredRecord {
    pub fn new(Record { field, name, layout }: &Record) -> Self {
        let mut pictures = FxHashSet::<Text>::default();
        let Layout { name: title, file_path, line, length, programs: _, fields } = layout;
        let stored = |field: &LayoutField| {
            let LayoutField { name, depth, offset, length, usage, picture, occurs, redefines } = field.clone();
            let picture = picture.map(|picture| {
                pictures.insert(picture.clone());
                Picture(pictures.get(&picture).cloned().unwrap_or(picture))
            });
            StoredField(name, [depth, offset, length], usage, picture, occurs, redefines)
        };
        let head = (title.clone(), file_path.clone(), *line, *length);
        Self {
            field: *field,
            name: name.clone(),
            head,
            fields: encode(&Vec::from_iter(fields.iter().map(stored))).into(),
        }
    }

    pub fn restore(self, known: &KnownFields) -> Record {
        let Self { field, name, head: (title, file_path, line, length), fields } = self;
        let restored = |StoredField(name, [depth, offset, length], usage, picture, occurs, redefines)| LayoutField {
            name,
            depth,
            offset,
            length,
            usage,
            picture: picture.map(|it| it.0),
            occurs,
            redefines,
        };
        let mut known = known.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fields = known.entry(fields).or_insert_with_key(|bytes| {
            decode::<Vec<StoredField>>(bytes).expect("this build has encoded them").into_iter().map(restored).collect()
        });
        let fields = fields.clone();
        Record { field, name, layout: Layout { name: title, file_path, line, length, programs: Vec::new(), fields } }
    }
}
