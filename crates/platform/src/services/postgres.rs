//! The platform's two tables. No requirement is ever stored here.

use std::time::Duration;

use serde_json::Value;
use shallflow_model::Result;
use sqlx::postgres::{PgConnectOptions, PgPool, PgPoolOptions};
use sqlx::{ConnectOptions, Connection};
use url::Url;
use uuid::Uuid;

use super::environment::invalid;
use super::{Environment, Served, within};
use crate::graph::sha256;

const NAME: &str = "Postgres";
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

#[derive(Clone)]
pub struct Postgres {
    pool: PgPool,
    timeout: Duration,
}

impl Postgres {
    pub fn new(environment: &Environment, timeout: Duration) -> Result<Self> {
        let pool = PgPoolOptions::new().max_connections(4).acquire_timeout(LONGEST_CONNECT);
        Ok(Self { pool: pool.connect_lazy_with(options(environment)?), timeout })
    }

    /// Outside the pool, which would hide the cause behind its own timeout.
    pub async fn ping(&self) -> Served<()> {
        within(NAME, self.timeout, async { self.pool.connect_options().connect().await?.close().await }).await
    }

    /// False when there is no such project.
    pub async fn set_status(&self, project: Uuid, status: ProjectStatus) -> Served<bool> {
        let (name, percent) = match status {
            ProjectStatus::Processing => ("rag_processing", Some(0.0)),
            ProjectStatus::Ready => ("rag_ready", Some(100.0)),
            ProjectStatus::Failed => ("rag_failed", None::<f64>),
        };
        let update = sqlx::query(
            "UPDATE projects SET status = $2, processed_pct = coalesce($3, processed_pct), updated_at = now()
             WHERE id = $1",
        );
        let done = within(NAME, self.timeout, update.bind(project).bind(name).bind(percent).execute(&self.pool));
        Ok(done.await?.rows_affected() > 0)
    }

    pub async fn set_progress(&self, project: Uuid, percent: f64) -> Served<()> {
        let update = sqlx::query(
            "UPDATE projects SET processed_pct = $2, updated_at = now() WHERE id = $1 AND status = 'rag_processing'",
        );
        within(NAME, self.timeout, update.bind(project).bind(percent).execute(&self.pool)).await.map(drop)
    }

    pub async fn repo_index(&self, project: Uuid, fingerprint: &str) -> Served<Option<Value>> {
        let select = sqlx::query_scalar::<_, Option<Value>>(
            "SELECT repo_index_json::jsonb FROM project_repo_indexes WHERE project_id = $1 AND repo_fingerprint = $2",
        );
        let row = within(NAME, self.timeout, select.bind(project).bind(fingerprint).fetch_optional(&self.pool));
        Ok(row.await?.flatten())
    }

    /// Makes the tables and the project's row where the platform has not.
    pub async fn ensure_project(&self, project: Uuid) -> Served<()> {
        self.ping().await?;
        within(NAME, self.timeout, async {
            let mut transaction = self.pool.begin().await?;
            sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(SCHEMA_LOCK).execute(&mut *transaction).await?;
            let missing = "SELECT to_regclass('projects') IS NULL OR to_regclass('project_repo_indexes') IS NULL";
            if sqlx::query_scalar(missing).fetch_one(&mut *transaction).await? {
                for table in TABLES {
                    sqlx::query(table).execute(&mut *transaction).await?;
                }
            }
            let insert = "INSERT INTO projects (id, status, processed_pct, updated_at) SELECT $1, 'active', 0, now()
                          WHERE NOT EXISTS (SELECT FROM projects WHERE id = $1)";
            sqlx::query(insert).bind(project).execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }

    pub async fn put_repo_index(&self, project: Uuid, fingerprint: &str, index: &Value) -> Served<()> {
        // The platform's own code may be what gives a row its id.
        let has_default = sqlx::query_scalar::<_, bool>(
            "SELECT atthasdef OR attidentity <> '' FROM pg_attribute
             WHERE attrelid = 'project_repo_indexes'::regclass AND attname = 'id'",
        );
        let has_default = within(NAME, self.timeout, has_default.fetch_one(&self.pool)).await?;
        let id = if has_default { "DEFAULT" } else { "gen_random_uuid()" };
        let text = format!(
            "INSERT INTO project_repo_indexes
                 (id, project_id, repo_fingerprint, repo_index_json, content_sha256, created_by, created_at, updated_at)
             VALUES ({id}, $1, $2, $3, $4, 'shallflow', now(), now())
             ON CONFLICT (project_id, repo_fingerprint) DO UPDATE
             SET repo_index_json = excluded.repo_index_json, content_sha256 = excluded.content_sha256,
                 updated_at = now()"
        );
        let upsert = sqlx::query(&text);
        let upsert = upsert.bind(project).bind(fingerprint).bind(index).bind(sha256(index.to_string()));
        within(NAME, self.timeout, upsert.execute(&self.pool)).await.map(drop)
    }
}

fn options(environment: &Environment) -> Result<PgConnectOptions> {
    let mut options = match environment.require(&["DATABASE_URL", "POSTGRES_HOST"])? {
        (name @ "DATABASE_URL", address) => {
            let url = Url::parse(address).map_err(|cause| invalid(name, cause))?;
            // SQLAlchemy names its driver in the scheme, as in postgresql+asyncpg.
            if !matches!(url.scheme().split('+').next(), Some("postgres" | "postgresql")) {
                return Err(invalid(name, "it must start with postgresql://"));
            }
            PgConnectOptions::from_url(&with_ssl_mode(url)).map_err(|cause| invalid(name, cause))?
        }
        (_, host) => PgConnectOptions::new()
            .host(host)
            .port(environment.number("POSTGRES_PORT")?.unwrap_or(5432))
            .username(environment.get("POSTGRES_USER").unwrap_or("postgres"))
            .password(environment.get("POSTGRES_PASSWORD").unwrap_or_default())
            .database(environment.get("POSTGRES_DB").unwrap_or("postgres")),
    };
    if let Some(schema) = environment.get("POSTGRES_SCHEMA") {
        let quoted = schema.replace('"', "\"\"").replace('\\', "\\\\").replace(' ', "\\ ");
        options = options.options([("search_path", format!("\"{quoted}\""))]);
    }
    Ok(options.application_name("shallflow").disable_statement_logging())
}

/// asyncpg writes `ssl` for `sslmode`. Ignoring it would quietly drop a demand for TLS.
fn with_ssl_mode(mut url: Url) -> Url {
    let pairs: Vec<(String, String)> = url.query_pairs().into_owned().collect();
    url.query_pairs_mut().clear().extend_pairs(pairs.iter().map(|(name, value)| match (&**name, &**value) {
        ("ssl", "true") => ("sslmode", "verify-full"),
        ("ssl", "false") => ("sslmode", "disable"),
        ("ssl", mode) => ("sslmode", mode),
        pair => pair,
    }));
    url
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::PgSslMode;

    use super::*;

    #[test]
    fn an_address_written_for_sqlalchemy_is_understood() {
        let address = "postgresql+asyncpg://user:secret@localhost:6543/app?ssl=require";
        let options = options(&Environment::of(&[("DATABASE_URL", address)])).unwrap();
        assert_eq!((options.get_port(), options.get_database()), (6543, Some("app")));
        assert!(matches!(options.get_ssl_mode(), PgSslMode::Require));
    }
}
