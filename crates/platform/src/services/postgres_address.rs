//! How Postgres is reached, with the meaning that libpq gives its TLS options.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use shallflow_model::Result;
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tempfile::TempDir;
use url::Url;

use super::environment::invalid;
use super::postgres::NAME;
use super::relay::Relay;
use super::{Environment, tls};

/// The protocol's `SSLRequest`, and the answer of a server that has TLS.
const OPENING: (&[u8], u8) = (&[0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f], b'S');
/// The options of TLS, each with the variable that gives it when the address does not.
const VARIABLES: [(&str, &str); 9] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
];

type Options = BTreeMap<String, String>;

pub struct Address {
    pub options: PgConnectOptions,
    pub relay: Option<Arc<Relay>>,
    /// Holds the relay's socket.
    _folder: Option<TempDir>,
}

impl Address {
    pub fn new(environment: &Environment) -> Result<Self> {
        let (name, value) = environment.require(&["DATABASE_URL", "POSTGRES_HOST"])?;
        let variables = VARIABLES.into_iter().filter_map(|(option, name)| Some((option, environment.get(name)?)));
        let mut tls: Options = variables.map(|(option, value)| (option.to_owned(), value.to_owned())).collect();
        let options = if name == "DATABASE_URL" {
            let mut url = Url::parse(value).map_err(|cause| invalid(name, cause))?;
            // SQLAlchemy names its driver in the scheme, as in postgresql+asyncpg.
            if !matches!(url.scheme().split('+').next(), Some("postgres" | "postgresql")) {
                return Err(invalid(name, "it must start with postgresql://"));
            }
            tls.extend(take_tls_options(&mut url));
            PgConnectOptions::from_url(&url).map_err(|cause| invalid(name, cause))?
        } else {
            PgConnectOptions::new()
                .host(value)
                .port(environment.number("POSTGRES_PORT")?.unwrap_or(5432))
                .username(environment.get("POSTGRES_USER").unwrap_or("postgres"))
                .password(environment.get("POSTGRES_PASSWORD").unwrap_or_default())
                .database(environment.get("POSTGRES_DB").unwrap_or("postgres"))
        };
        // A pooler refuses a startup parameter that it does not know.
        let options = options.extra_float_digits(None).application_name("shallflow").disable_statement_logging();
        Self::secured(options, tls, environment).map_err(|cause| invalid(name, cause))
    }

    fn secured(
        mut options: PgConnectOptions,
        mut tls: Options,
        environment: &Environment,
    ) -> std::result::Result<Self, String> {
        let [mode, root, certificate, key] = ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|it| tls.remove(it));
        if let Some((option, _)) = tls.iter().find(|(option, value)| !holds_anyway(option, value)) {
            return Err(format!("`{option}` is not supported"));
        }
        let is_system = root.as_deref() == Some("system");
        let mode = match mode.map(|mode| mode.parse()) {
            None | Some(Ok(PgSslMode::VerifyFull)) if is_system => PgSslMode::VerifyFull,
            _ if is_system => return Err("`sslrootcert=system` needs `sslmode=verify-full`".into()),
            // The driver's `allow` would never use TLS, even with a server that demands it.
            None | Some(Ok(PgSslMode::Allow)) => PgSslMode::Prefer,
            Some(Ok(mode)) => mode,
            Some(Err(_)) => {
                return Err("`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full".into());
            }
        };
        let at_home = environment.get("HOME").map(|home| format!("{home}/.postgresql/root.crt"));
        let root = root.or(at_home.filter(|file| Path::new(file).exists())).filter(|_| !is_system);
        let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
        let authorities = match mode {
            _ if is_local => None,
            PgSslMode::Require => root.as_deref(),
            PgSslMode::VerifyCa => root.as_deref().or(environment.get("SSL_CERT_FILE")),
            _ => None,
        };
        if let Some(authorities) = authorities {
            return Self::relayed(options, authorities, certificate, key);
        }
        // Anyone can have a certificate from one of the system's authorities, so there only its name proves anything.
        options = options.ssl_mode(if matches!(mode, PgSslMode::VerifyCa) { PgSslMode::VerifyFull } else { mode });
        options = match root {
            Some(file) => options.ssl_root_cert(file),
            None => options.ssl_root_cert_from_pem(Vec::new()),
        };
        options = certificate.into_iter().fold(options, PgConnectOptions::ssl_client_cert);
        options = key.into_iter().fold(options, PgConnectOptions::ssl_client_key);
        Ok(Self { options, relay: None, _folder: None })
    }

    /// For a check of the authority alone. The driver would check the name too, and trust the system's authorities.
    fn relayed(
        options: PgConnectOptions,
        authorities: &str,
        certificate: Option<String>,
        key: Option<String>,
    ) -> std::result::Result<Self, String> {
        let certificates = |option, file: &str| tls::certificates(option, &tls::read(option, file)?);
        let identity = match (certificate, key) {
            (Some(certificate), Some(key)) => {
                Some((certificates("sslcert", &certificate)?, tls::key("sslkey", &tls::read("sslkey", key)?)?))
            }
            (None, None) => None,
            _ => return Err("`sslcert` and `sslkey` must be given together".into()),
        };
        let has_identity = identity.is_some();
        let config = tls::for_any_name(Some(certificates("sslrootcert", authorities)?), identity)?;
        let relay = Relay::new(NAME, (options.get_host(), options.get_port()), config, Some(OPENING));
        let options = options.ssl_mode(PgSslMode::Disable);
        let listen = || {
            if !has_identity {
                let local = relay.listen_on_loopback()?;
                return Ok((options.host(&local.ip().to_string()).port(local.port()), None));
            }
            // Whoever reaches the relay has the certificate's rights, so only this user may.
            let folder = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir()?;
            relay.listen_at(&folder.path().join(format!(".s.PGSQL.{}", options.get_port())))?;
            std::io::Result::Ok((options.socket(folder.path()), Some(folder)))
        };
        let (options, folder) = listen().map_err(|cause| format!("`verify-ca` needs a local socket: {cause}"))?;
        Ok(Self { options, relay: Some(relay), _folder: folder })
    }
}

/// By libpq's names for them. The others are asyncpg's and the driver's.
fn take_tls_options(url: &mut Url) -> Vec<(String, String)> {
    let is_tls = |name: &str| name.starts_with("ssl") || VARIABLES.iter().any(|(option, _)| *option == name);
    let (tls, rest): (Vec<_>, Vec<_>) = url.query_pairs().into_owned().partition(|(name, _)| is_tls(name));
    url.query_pairs_mut().clear().extend_pairs(rest);
    let named = tls.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| match (&**name, &**value) {
        ("ssl", "true") => ("sslmode", "verify-full"),
        ("ssl", "false") => ("sslmode", "disable"),
        ("ssl" | "ssl-mode", mode) => ("sslmode", mode),
        ("ssl-root-cert" | "ssl-ca", file) => ("sslrootcert", file),
        ("ssl-cert", file) => ("sslcert", file),
        ("ssl-key", file) => ("sslkey", file),
        pair => pair,
    });
    named.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// Whether an option asks only for what every connection has.
fn holds_anyway(option: &str, value: &str) -> bool {
    matches!(
        (option, value),
        ("channel_binding" | "gssencmode", "disable" | "prefer")
            | ("ssl_min_protocol_version", "TLSv1" | "TLSv1.1" | "TLSv1.2")
            | ("sslcompression", "0")
            | ("sslsni", "1")
            | ("sslnegotiation", "postgres")
            | ("sslcertmode", "allow")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_written_for_sqlalchemy_is_understood() {
        let address = "postgresql+asyncpg://user:secret@localhost:6543/app?ssl=require";
        let options = Address::new(&Environment::of(&[("DATABASE_URL", address)])).unwrap().options;
        assert_eq!((options.get_port(), options.get_database()), (6543, Some("app")));
        assert!(matches!(options.get_ssl_mode(), PgSslMode::Require));
    }
}
