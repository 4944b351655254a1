//! What stays in memory of one file's part of the document. Where pieces are kept, the rest is on disk.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shallflow_artifacts::functions::{Story, Synopsis, Traits};
use shallflow_artifacts::paged::Page;
use shallflow_artifacts::validation::{DictionaryEntry, LedgerEntry, Requirement, ValueTable};
use shallflow_cache::{Key, Parcel, digest, digest_of_stored};
use shallflow_model::{Lazy, Result};

use super::Sources;
use super::contents::{Contents, Extractions, Notes, judge_s_reason};
use super::contracts::Contracts;
use super::evidence;
use super::stored::{Packed, StoredPage};
use crate::file::File;
use crate::invariants;
use crate::pieces::Pieces;

pub struct Section {
    pub requirements: Arc<Page<Requirement>>,
    pub ledger: Arc<Page<LedgerEntry>>,
    pub story: Option<Synopsis>,
    pub uses: Lazy<Vec<DictionaryEntry>>,
    pub tables: Vec<ValueTable>,
    pub notes: Notes,
    pub contracts: Contracts,
    /// Where pieces are kept, a hash of all that it follows from, but for the contracts.
    pub digest: u128,
    /// Those of the pieces that it uses.
    pub keys: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct StoredSection {
    requirements: StoredPage<Requirement>,
    ledger: StoredPage<LedgerEntry>,
    story: Option<(Arc<Traits>, Parcel)>,
    uses: Parcel,
    tables: Packed<ValueTable>,
    notes: Notes,
}

/// The parts that were just made, and need not be loaded.
type Present = (Option<Vec<Requirement>>, Option<Vec<LedgerEntry>>, Option<Story>, Option<Vec<DictionaryEntry>>);

impl Section {
    /// The body is loaded only if no piece holds the section.
    pub fn of(file: &File, contracts: Contracts, sources: &Sources) -> Result<Self> {
        let extracted = file.routines.iter().filter_map(|it| Some((it, &**sources.answers.of_node(it.key)?)));
        let mut nodes: Extractions = extracted.collect();
        nodes.sort_by_key(|(routine, _)| routine.run_order);
        let (catalog, pieces, reading) = (sources.catalog, &sources.catalog.pieces, &file.source.reading.whole);
        let inputs = pieces.are_kept().then(|| inputs(file, &nodes, sources));
        let digest_with = |notes: &Notes| {
            let body = || reading.digest().unwrap_or_else(|| digest_of_stored(reading));
            inputs.map_or(0, |inputs| digest(&(body(), inputs, &notes.cited)))
        };
        let key = inputs.and_then(|inputs| Pieces::key(reading, ("section", inputs)));
        let holds = |stored: &StoredSection| {
            stored.notes.cited.iter().all(|(path, cited)| evidence::digest(catalog, path) == *cited)
                && stored.parcels().all(|parcel| pieces.has(parcel))
        };
        let (stored, present) = match pieces.get(key).filter(holds) {
            Some(stored) => {
                let ids = nodes.iter().flat_map(|(_, node)| &node.record.claims).map(|claim| claim.id);
                invariants::check_history(&file.source.path, ids, sources.results.tally(file.partition))?;
                (stored, Present::default())
            }
            None => {
                let mut contents = Contents::new(&file.open(), &nodes, sources)?;
                contracts.attach(&mut contents.requirements);
                if key.is_none() {
                    return Ok(Self::held(file, digest_with(&contents.notes), contents, contracts));
                }
                let stored = StoredSection::new(&contents, pieces);
                pieces.put(key, || &stored);
                (stored, (Some(contents.requirements), Some(contents.ledger), contents.story, Some(contents.uses)))
            }
        };
        let mut section = Self::opened(file, digest_with(&stored.notes), (stored, present), contracts, pieces);
        section.keys.extend(key);
        Ok(section)
    }

    fn held(file: &File, own: u128, contents: Contents, contracts: Contracts) -> Self {
        let (path, Contents { requirements, ledger, story, uses, tables, notes }) = (&file.source.path, contents);
        let story = story.map(|story| Synopsis {
            file_path: path.clone(),
            digest: digest_of_stored(&story),
            traits: Arc::new(Traits::of(&story)),
            story: story.into(),
        });
        Self {
            requirements: Arc::new(Page::new(path.clone(), digest(&(own, &contracts)), requirements)),
            ledger: Arc::new(Page::new(path.clone(), own, ledger)),
            story,
            uses: uses.into(),
            tables,
            notes,
            contracts,
            digest: own,
            keys: Vec::new(),
        }
    }

    fn opened(
        file: &File,
        own: u128,
        (stored, (rules, entries, told, used)): (StoredSection, Present),
        contracts: Contracts,
        pieces: &Pieces,
    ) -> Self {
        let (path, keys) = (&file.source.path, stored.parcels().filter_map(Parcel::key).collect());
        let StoredSection { requirements, ledger, story, uses, tables, notes } = stored;
        let (reading, attached) = (file.source.reading.whole.clone(), contracts.clone());
        let finish = move |packed: Packed<Requirement>| {
            let mut requirements = packed.unpack(&reading);
            attached.attach(&mut requirements);
            requirements
        };
        let story = story.map(|(traits, parcel)| Synopsis {
            file_path: path.clone(),
            digest: parcel.digest(),
            traits,
            story: pieces.open(&parcel, told, |story| story),
        });
        Self {
            requirements: requirements.open(path.clone(), digest(&(own, &contracts)), rules, pieces, finish),
            ledger: ledger.open(path.clone(), ledger.parcel.digest(), entries, pieces, |packed| packed.unpack(&())),
            story,
            uses: pieces.open(&uses, used, |packed: Packed<_>| packed.unpack(&())),
            tables: tables.unpack(&()),
            notes,
            contracts,
            digest: own,
            keys,
        }
    }
}

/// A hash of all that a section follows from, but for its body and the files that it cites.
fn inputs(file: &File, nodes: &Extractions, sources: &Sources) -> u128 {
    let claims = nodes.iter().flat_map(|(_, node)| &node.record.claims);
    let doubts = claims
        .filter_map(|claim| Some((claim.id, sources.results.doubted.get(&claim.id)?, judge_s_reason(claim, sources))));
    let answers = Vec::from_iter(nodes.iter().map(|(routine, node)| (routine.key, node.digest)));
    let (source, extractor) = (&file.source, sources.plugs.extractor.name());
    digest(&(file.digest, source.language, &source.gaps, extractor, answers, Vec::from_iter(doubts)))
}

impl StoredSection {
    fn new(Contents { requirements, ledger, story, uses, tables, notes }: &Contents, pieces: &Pieces) -> Self {
        Self {
            requirements: StoredPage::new(requirements, pieces),
            ledger: StoredPage::new(ledger, pieces),
            story: story.as_ref().map(|story| (Arc::new(Traits::of(story)), pieces.wrap(story))),
            uses: pieces.wrap(&Packed::new(uses)),
            tables: Packed::new(tables),
            notes: notes.clone(),
        }
    }

    fn parcels(&self) -> impl Iterator<Item = &Parcel> {
        let story = self.story.as_ref().map(|(_, parcel)| parcel);
        [&self.requirements.parcel, &self.ledger.parcel, &self.uses].into_iter().chain(story)
    }
}
