//! One Redis database.

use std::sync::Arc;
use std::time::Duration;

use redis::aio::{MultiplexedConnection, PubSubStream};
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue, Pipeline, RedisResult, ScriptInvocation};
use shallflow_model::Result;
use tokio::sync::Mutex;
use url::Url;

use super::environment::invalid;
use super::{Environment, Served, redis_tls, within};

const NAME: &str = "Redis";
/// Redis answers at once or not at all, and a lease must be renewed in time.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Redis {
    client: Client,
    connection: Arc<Mutex<Option<MultiplexedConnection>>>,
}

impl Redis {
    /// Where progress and answers go.
    pub fn general(environment: &Environment) -> Result<Self> {
        Self::new(environment, &["REDIS_URL", "CELERY_BROKER_URL"])
    }

    pub fn broker(environment: &Environment) -> Result<Self> {
        Self::new(environment, &["CELERY_BROKER_URL", "REDIS_URL"])
    }

    pub fn result_backend(environment: &Environment) -> Result<Self> {
        Self::new(environment, &["CELERY_RESULT_BACKEND", "CELERY_BROKER_URL", "REDIS_URL"])
    }

    fn new(environment: &Environment, variables: &[&str]) -> Result<Self> {
        let (name, address) = environment.require(variables)?;
        let client = redis_tls::client(complete(environment, name, address)?).map_err(|cause| invalid(name, cause))?;
        Ok(Self { client, connection: Arc::default() })
    }

    pub fn database(&self) -> i64 {
        self.client.get_connection_info().redis_settings().db()
    }

    pub async fn command<T: FromRedisValue>(&self, command: &Cmd) -> Served<T> {
        self.request(|mut connection| async move { command.query_async(&mut connection).await }).await
    }

    pub async fn pipeline<T: FromRedisValue>(&self, pipeline: &Pipeline) -> Served<T> {
        self.request(|mut connection| async move { pipeline.query_async(&mut connection).await }).await
    }

    pub async fn script<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Served<T> {
        self.request(|mut connection| async move { script.invoke_async(&mut connection).await }).await
    }

    pub async fn ping(&self) -> Served<()> {
        self.command(&redis::cmd("PING")).await
    }

    /// The stream ends when the connection does.
    pub async fn subscribe(&self, channel: &str) -> Served<PubSubStream> {
        let subscription = async {
            let mut connection = self.client.get_async_pubsub().await?;
            connection.subscribe(channel).await?;
            RedisResult::Ok(connection.into_on_message())
        };
        within(NAME, LONGEST_WAIT, subscription).await
    }

    async fn request<T, F>(&self, send: impl FnOnce(MultiplexedConnection) -> F) -> Served<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let outcome: Served<T> = within(NAME, LONGEST_WAIT, async { send(self.connect().await?).await }).await;
        if outcome.is_err() {
            *self.connection.lock().await = None;
        }
        outcome
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let mut slot = self.connection.lock().await;
        if let Some(connection) = &*slot {
            return Ok(connection.clone());
        }
        let untimed = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        Ok(slot.insert(self.client.get_multiplexed_async_connection_with_config(&untimed).await?).clone())
    }
}

/// Fills in the password and the database where the address has none.
fn complete(environment: &Environment, name: &str, address: &str) -> Result<Url> {
    let mut url = Url::parse(address).map_err(|cause| invalid(name, cause))?;
    if !matches!(url.scheme(), "redis" | "rediss") {
        return Err(invalid(name, "it must start with redis:// or rediss://"));
    }
    if let (None, Some(password)) = (url.password(), environment.get("REDIS_PASSWORD")) {
        // The setter escapes every special character except the escape character itself.
        url.set_password(Some(&password.replace('%', "%25"))).map_err(|()| invalid(name, "it has no host"))?;
    }
    if let ("REDIS_URL", "" | "/", Some(database)) = (name, url.path(), environment.number::<u32>("REDIS_DB")?) {
        url.set_path(&format!("/{database}"));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_and_the_database_fill_what_the_address_leaves_out() {
        let extras = [("REDIS_PASSWORD", "p@ss/%41#"), ("REDIS_DB", "3")];
        let settings = |address| {
            let redis = Redis::general(&Environment::of(&[extras[0], extras[1], ("REDIS_URL", address)])).unwrap();
            (redis.client.get_connection_info().redis_settings().password().unwrap().to_owned(), redis.database())
        };
        assert_eq!(settings("redis://localhost"), ("p@ss/%41#".into(), 3));
        assert_eq!(settings("rediss://:own@localhost/5?ssl_cert_reqs=required"), ("own".into(), 5));
    }

    #[test]
    fn another_broker_is_refused_without_showing_its_password() {
        let environment = Environment::of(&[("CELERY_BROKER_URL", "amqp://guest:secret@localhost")]);
        let error = Redis::broker(&environment).err().unwrap().to_string();
        assert_eq!(error, "CELERY_BROKER_URL is not valid: it must start with redis:// or rediss://");
    }
}
