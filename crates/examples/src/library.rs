//! The programs that a search runs, each loaded once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;
use shallflow_estate::Programs;
use shallflow_exact::{Item, Unit};
use shallflow_interpret::trace::FieldId;
use shallflow_interpret::{Module, Page};

/// What a name leads to. The error says why that cannot be read.
pub type Called = Result<Option<Arc<Module>>, String>;

/// The caller's folder, and the name.
type Call = (String, String);

/// An estate in one dialect. All searches share it.
pub struct Library<'a> {
    pub programs: Programs<'a>,
    /// `None` for a name that nothing has.
    loaded: Mutex<FxHashMap<Call, Option<Weak<Module>>>>,
}

impl<'a> Library<'a> {
    pub fn new(programs: Programs<'a>) -> Self {
        Self { programs, loaded: Mutex::default() }
    }

    pub fn called(&self, name: &str, from: &str) -> Called {
        // A name that comes from input can be anything, and looking for it reads every member.
        if name.len() < 2 || !name.starts_with(|first: char| first.is_ascii_alphabetic() || "#$@".contains(first)) {
            return Ok(None);
        }
        let key = (from.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned(), name.to_uppercase());
        let loaded = || self.loaded.lock().expect("no thread panics while it holds the modules");
        match loaded().get(&key).map(|known| known.as_ref().map(Weak::upgrade)) {
            Some(None) => return Ok(None),
            Some(Some(Some(module))) => return Ok(Some(module)),
            _ => {}
        }
        let module = self.programs.called(name, Some(from)).map_err(|error| error.to_string())?;
        loaded().insert(key, module.as_ref().map(Arc::downgrade));
        Ok(module)
    }
}

/// One program, and those that its runs have called.
pub struct Cast<'a> {
    library: &'a Library<'a>,
    pub main: Arc<Module>,
    pub page: Page,
    by_key: RefCell<FxHashMap<u32, Arc<Module>>>,
    /// Every name that was called, with what it led to.
    pub calls: RefCell<BTreeMap<String, Called>>,
}

impl<'a> Cast<'a> {
    pub fn new(library: &'a Library<'a>, main: Arc<Module>) -> Self {
        let (page, by_key) = (Page(main.unit().dialect), [(main.key(), main.clone())].into_iter().collect());
        Self { library, main, page, by_key: RefCell::new(by_key), calls: RefCell::default() }
    }

    pub fn name(&self) -> &str {
        &self.main.unit().programs[0].name
    }

    pub fn load(&self, name: &str) -> Called {
        if self.main.defines(name) {
            return Ok(Some(self.main.clone()));
        }
        if let Some(known) = self.calls.borrow().get(name) {
            return known.clone();
        }
        let found = self.library.called(name, &self.main.unit().paths[0]);
        if let Ok(Some(module)) = &found {
            self.by_key.borrow_mut().insert(module.key(), module.clone());
        }
        self.calls.borrow_mut().insert(name.to_owned(), found.clone());
        found
    }

    /// A key comes from a run, which has loaded its module.
    pub fn module(&self, key: u32) -> Arc<Module> {
        self.by_key.borrow()[&key].clone()
    }

    pub fn has(&self, id: FieldId) -> bool {
        self.by_key.borrow().get(&id.0).is_some_and(|module| id.1.index() < module.unit().items.len())
    }

    pub fn field(&self, id: FieldId) -> Field {
        Field { module: self.module(id.0), id }
    }
}

/// An item, with the module that holds it.
#[derive(Clone)]
pub struct Field {
    module: Arc<Module>,
    pub id: FieldId,
}

impl Field {
    pub fn unit(&self) -> &Unit {
        self.module.unit()
    }

    pub fn item(&self) -> &Item {
        &self.unit()[self.id.1]
    }

    /// Empty for `FILLER`.
    pub fn name(&self) -> &str {
        self.item().name.as_deref().unwrap_or_default()
    }

    pub fn is_number(&self) -> bool {
        self.item().field.as_ref().is_some_and(|field| field.category() == Some(shallflow_exact::Category::Numeric))
    }

    /// Its digits, its decimal places and whether it has a sign.
    pub fn digits(&self) -> Option<(u32, i32, bool)> {
        let picture = self.item().field.as_ref()?.picture.as_ref().filter(|picture| picture.digits > 0)?;
        Some((picture.digits, picture.scale, picture.is_signed))
    }
}
