//! Celery over Redis, as Celery and Kombu speak it.

mod broker;
mod control;
mod line;
mod links;
mod message;
mod results;

pub use broker::{Broker, Delivery};
pub use control::{Control, Revocation};
pub use links::Signature;
pub use message::Message;
pub use results::{Exception, Results, State};
