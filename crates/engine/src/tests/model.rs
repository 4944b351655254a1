//! A stand-in for a model, which answers in random order and makes the mistakes that a test asks for.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use shallflow_boundary::{
    Answer, Bundle, Claim, Declined, Embedder, Extractor, Group, Judgement, Judgements, Question, Reply, Rules,
    Summary, Verdict,
};
use shallflow_dataflows::hash64;
use shallflow_model::Text;

use crate::Plugs;

const DIMENSIONS: usize = 64;
/// Enough for the stages of a small estate to overlap.
const SLOTS: usize = 6;

pub struct Model {
    pub name: &'static str,
    /// Changes the claims of `rules`, or declines the bundle.
    pub reword: fn(&Bundle, Vec<Claim>) -> Option<Vec<Claim>>,
    pub verdict: fn(&Question) -> Verdict,
    pub summarise: fn(&Group) -> Vec<Summary>,
    /// A bundle with this text is never answered.
    pub stalls_on: Option<&'static str>,
    pub cancelled: AtomicUsize,
    pub bundles: Mutex<Vec<Bundle>>,
    pub random: Mutex<fastrand::Rng>,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            name: "llm",
            reword: |_, claims| Some(claims),
            verdict: |_| Verdict::Entailed,
            summarise: |group| vec![Rules::summary(group)],
            stalls_on: None,
            cancelled: AtomicUsize::new(0),
            bundles: Mutex::default(),
            random: Mutex::new(fastrand::Rng::with_seed(0)),
        }
    }
}

struct Cancellation<'a>(&'a AtomicUsize);

impl Drop for Cancellation<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

impl Model {
    pub fn plugs(self) -> Plugs {
        Plugs { extractor: Arc::new(self), ..Plugs::rules() }
    }

    pub fn plugs_with_embedder(self) -> Plugs {
        let model = Arc::new(self);
        Plugs { extractor: model.clone(), embedder: Some(model), slots: SLOTS, ..Plugs::rules() }
    }

    /// Lets a random number of other answers go first.
    fn reply<'a, T: Send + 'a>(&self, value: Option<T>) -> Reply<'a, T> {
        let turns = self.random.lock().unwrap().u8(..8);
        Box::pin(async move {
            for _ in 0..turns {
                tokio::task::yield_now().await;
            }
            Ok(value.map(|value| Answer::new(value, false)).ok_or_else(|| Declined("it was filtered".into())))
        })
    }
}

impl Extractor for Model {
    fn name(&self) -> &'static str {
        self.name
    }

    fn extract(&self, bundle: Bundle) -> Reply<'_, Vec<Claim>> {
        Box::pin(async move {
            let stalls =
                self.stalls_on.is_some_and(|text| bundle.nodes.iter().any(|node| node.code.text.contains(text)));
            let cancellation = stalls.then(|| Cancellation(&self.cancelled));
            self.bundles.lock().unwrap().push(bundle.clone());
            if cancellation.is_some() {
                std::future::pending::<()>().await;
            }
            let claims = Rules.extract(bundle.clone()).await?.unwrap().value;
            self.reply((self.reword)(&bundle, claims)).await
        })
    }

    fn reduce(&self, group: Group) -> Reply<'_, Vec<Summary>> {
        self.reply(Some((self.summarise)(&group)))
    }

    fn judge(&self, questions: Vec<Question>) -> Judgements<'_> {
        let judgement = |question| Judgement { verdict: (self.verdict)(question), reason: "it reads otherwise".into() };
        Box::pin(futures_util::future::try_join_all(questions.iter().map(|it| self.reply(Some(judgement(it))))))
    }
}

impl Embedder for Model {
    fn embed(&self, statement: Text) -> Reply<'_, Vec<f32>> {
        let mut vector = vec![0.0; DIMENSIONS];
        statement.split(' ').for_each(|word| vector[hash64(&word) as usize % DIMENSIONS] += 1.0);
        self.reply(Some(vector))
    }
}
