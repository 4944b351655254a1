//! The platform's two tables. No requirement is ever stored here.
//!
//! Behind a pooler each transaction may get another session. So every request is one transaction, which sets its own
//! schema and leaves no prepared statement.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use shallflow_model::Result;
use sqlx::postgres::{PgArguments, PgPool, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, Row, Transaction};
use uuid::Uuid;

use super::postgres_address::Address;
use super::relay::Relay;
use super::{Environment, Outage, Served, within};
use crate::graph::sha256;

pub(super) const NAME: &str = "Postgres";
const LONGEST_CONNECT: Duration = Duration::from_secs(5);
/// Held while the tables are made, since `IF NOT EXISTS` alone does not stand two writers.
const SCHEMA_LOCK: i64 = 0x7368_616c_6c66_6c77;
const TABLES: [&str; 2] = [
    "CREATE TABLE IF NOT EXISTS projects (
         id uuid PRIMARY KEY, status varchar(50), processed_pct float DEFAULT 0, updated_at timestamp DEFAULT now())",
    "CREATE TABLE IF NOT EXISTS project_repo_indexes (
         id uuid PRIMARY KEY DEFAULT gen_random_uuid(), project_id uuid NOT NULL, repo_fingerprint text NOT NULL,
         repo_index_json jsonb NOT NULL, content_sha256 text, created_by text,
         created_at timestamp DEFAULT now(), updated_at timestamp DEFAULT now(),
         UNIQUE (project_id, repo_fingerprint))",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProjectStatus {
    Processing,
    Ready,
    Failed,
}

type Query<'q> = sqlx::query::Query<'q, sqlx::Postgres, PgArguments>;

#[derive(Clone)]
pub struct Postgres {
    address: Arc<Address>,
    pool: PgPool,
    schema: Option<String>,
    timeout: Duration,
}

impl Postgres {
    pub fn new(environment: &Environment, timeout: Duration) -> Result<Self> {
        let address = Arc::new(Address::new(environment)?);
        let pool = PgPoolOptions::new().max_connections(4).acquire_timeout(LONGEST_CONNECT);
        let schema = environment.get("POSTGRES_SCHEMA").map(str::to_owned);
        Ok(Self { pool: pool.connect_lazy_with(address.options.clone()), address, schema, timeout })
    }

    /// Outside the pool, which would hide the cause behind its own timeout.
    pub async fn ping(&self) -> Served<()> {
        self.request(async {
            let mut connection = self.address.options.connect().await?;
            // A pooler lets a client in while its server is away.
            connection.execute("SELECT 1").await?;
            connection.close().await
        })
        .await
    }

    /// False when there is no such project.
    pub async fn set_status(&self, project: Uuid, status: ProjectStatus) -> Served<bool> {
        let (name, percent) = match status {
            ProjectStatus::Processing => ("rag_processing", Some(0.0)),
            ProjectStatus::Ready => ("rag_ready", Some(100.0)),
            ProjectStatus::Failed => ("rag_failed", None::<f64>),
        };
        let update = query(
            "UPDATE projects SET status = $2, processed_pct = coalesce($3, processed_pct), updated_at = now()
             WHERE id = $1",
        );
        Ok(self.change(update.bind(project).bind(name).bind(percent)).await? > 0)
    }

    pub async fn set_progress(&self, project: Uuid, percent: f64) -> Served<()> {
        let update = query(
            "UPDATE projects SET processed_pct = $2, updated_at = now() WHERE id = $1 AND status = 'rag_processing'",
        );
        self.change(update.bind(project).bind(percent)).await.map(drop)
    }

    pub async fn repo_index(&self, project: Uuid, fingerprint: &str) -> Served<Option<Value>> {
        let select = query(
            "SELECT repo_index_json::jsonb FROM project_repo_indexes WHERE project_id = $1 AND repo_fingerprint = $2",
        );
        self.request(async {
            let mut transaction = self.begin().await?;
            let row = select.bind(project).bind(fingerprint).fetch_optional(&mut *transaction).await?;
            transaction.commit().await?;
            row.map_or(Ok(None), |row| row.try_get(0))
        })
        .await
    }

    /// Makes the tables and the project's row where the platform has not.
    pub async fn ensure_project(&self, project: Uuid) -> Served<()> {
        self.ping().await?;
        self.request(async {
            let mut transaction = self.begin().await?;
            query("SELECT pg_advisory_xact_lock($1)").bind(SCHEMA_LOCK).execute(&mut *transaction).await?;
            let missing = "SELECT to_regclass('projects') IS NULL OR to_regclass('project_repo_indexes') IS NULL";
            if query(missing).fetch_one(&mut *transaction).await?.try_get(0)? {
                for table in TABLES {
                    query(table).execute(&mut *transaction).await?;
                }
            }
            let insert = "INSERT INTO projects (id, status, processed_pct, updated_at) SELECT $1, 'active', 0, now()
                          WHERE NOT EXISTS (SELECT FROM projects WHERE id = $1)";
            query(insert).bind(project).execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }

    pub async fn put_repo_index(&self, project: Uuid, fingerprint: &str, index: &Value) -> Served<()> {
        self.request(async {
            let mut transaction = self.begin().await?;
            // The platform's own code may be what gives a row its id.
            let has_default = query(
                "SELECT atthasdef OR attidentity <> '' FROM pg_attribute
                 WHERE attrelid = 'project_repo_indexes'::regclass AND attname = 'id'",
            );
            let has_default: bool = has_default.fetch_one(&mut *transaction).await?.try_get(0)?;
            let id = if has_default { "DEFAULT" } else { "gen_random_uuid()" };
            let text = format!(
                "INSERT INTO project_repo_indexes
                 (id, project_id, repo_fingerprint, repo_index_json, content_sha256, created_by, created_at, updated_at)
                 VALUES ({id}, $1, $2, $3, $4, 'shallflow', now(), now())
                 ON CONFLICT (project_id, repo_fingerprint) DO UPDATE
                 SET repo_index_json = excluded.repo_index_json, content_sha256 = excluded.content_sha256,
                     updated_at = now()"
            );
            let upsert = query(&text).bind(project).bind(fingerprint).bind(index).bind(sha256(index.to_string()));
            upsert.execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }

    /// Returns the number of rows.
    async fn change(&self, statement: Query<'_>) -> Served<u64> {
        self.request(async {
            let mut transaction = self.begin().await?;
            let done = statement.execute(&mut *transaction).await?;
            transaction.commit().await.map(|()| done.rows_affected())
        })
        .await
    }

    async fn begin(&self) -> sqlx::Result<Transaction<'static, sqlx::Postgres>> {
        let mut transaction = self.pool.begin().await?;
        if let Some(schema) = &self.schema {
            let set = query("SELECT set_config('search_path', quote_ident($1), true)");
            set.bind(schema).execute(&mut *transaction).await?;
        }
        Ok(transaction)
    }

    async fn request<T>(&self, request: impl Future<Output = sqlx::Result<T>>) -> Served<T> {
        let answer = within(NAME, self.timeout, async { Ok::<_, sqlx::Error>(request.await) }).await;
        let outage = |cause| Outage { is_refusal: is_refusal(&cause), ..Outage::new(NAME, cause) };
        let answer = answer.and_then(|answer| answer.map_err(outage));
        answer.map_err(|outage| Relay::explain(self.address.relay.as_deref(), outage))
    }
}

fn query(text: &str) -> Query<'_> {
    sqlx::query(text).persistent(false)
}

/// Whether the same request would fail again, however long it waited.
fn is_refusal(error: &sqlx::Error) -> bool {
    /// Connections, conflicts, resources, locks, shutdowns, the system; and a standby that is about to be promoted.
    const PASSING: [&str; 7] = ["08", "40", "53", "55", "57", "58", "25006"];
    /// PgBouncer gives all its errors one code, so only the words tell these from an outage.
    const POOLER: [&str; 5] =
        ["startup parameter", "no such database", "no such user", "authentication", "SSL required"];
    match error {
        sqlx::Error::Database(error) => match error.code().as_deref().unwrap_or_default() {
            "08P01" => POOLER.iter().any(|words| error.message().contains(words)),
            code => !PASSING.iter().any(|class| code.starts_with(class)),
        },
        // This is how a certificate that is not trusted arrives.
        sqlx::Error::Io(cause) => cause.kind() == std::io::ErrorKind::InvalidData,
        sqlx::Error::PoolTimedOut | sqlx::Error::Protocol(_) => false,
        _ => true,
    }
}
