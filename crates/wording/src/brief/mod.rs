//! The shorter words of a chapter, in which a rule stands among its neighbours. They say all that its statement says.

mod alike;
mod context;
pub(crate) mod counterparts;
mod deeds;
mod emptiness;
mod flags;
mod formula;
mod lists;
mod members;
mod pronouns;
mod relays;

use shallflow_model::State;

use super::condition::state_values;

pub use context::Context;
pub use deeds::predicate;
pub(crate) use formula::value;

/// Whether a state's values are left to [`listed_values`].
pub fn is_listed_apart(state: &State) -> bool {
    const MOST_IN_PLACE: usize = 12;
    state.values.len() > MOST_IN_PLACE
}

pub fn listed_values(state: &State) -> String {
    state_values(&state.values)
}
