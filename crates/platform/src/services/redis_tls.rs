//! The `ssl_` options of a Redis address, with the meaning that redis-py, Kombu and Celery give them.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use redis::{Client, ClientTlsConfig, IntoConnectionInfo, TlsCertificates};
use rustls::RootCertStore;
use url::Url;

use super::tls::{self, Certificates};

/// Python's number for TLS 1.2, the oldest version that is ever used here.
const TLS_1_2: u32 = 771;

type Options = BTreeMap<String, String>;

/// The error names the option, and never repeats a value but for the path of a file.
pub fn client(mut url: Url) -> Result<Client, String> {
    let given = url.query_pairs().into_owned().filter(|(name, value)| name.starts_with("ssl_") && !value.is_empty());
    let mut options: Options = given.collect();
    match options.keys().next() {
        None => return Client::open(url).map_err(|cause| cause.to_string()),
        Some(option) if url.scheme() != "rediss" => return Err(format!("`{option}` needs rediss://")),
        Some(_) => {}
    }
    match options.remove("ssl_cert_reqs").as_deref() {
        // A server always sends a certificate, so a client checks an optional one too.
        None | Some("required" | "CERT_REQUIRED" | "optional" | "CERT_OPTIONAL") => {}
        Some("none" | "CERT_NONE") => url.set_fragment(Some("insecure")),
        Some(_) => return Err("`ssl_cert_reqs` must be required, optional or none".into()),
    }
    let checks_name = match options.remove("ssl_check_hostname").map(|value| value.to_lowercase()).as_deref() {
        None | Some("1" | "t" | "true" | "y" | "yes") => true,
        Some("0" | "f" | "false" | "n" | "no") => false,
        Some(_) => return Err("`ssl_check_hostname` must be true or false".into()),
    };
    if options.remove("ssl_min_version").is_some_and(|least| !least.parse().is_ok_and(|least: u32| least <= TLS_1_2)) {
        return Err(format!("`ssl_min_version` is supported up to {TLS_1_2}, which is TLS 1.2"));
    }
    let certificates = TlsCertificates { client_tls: identity(&mut options)?, root_cert: authorities(&mut options)? };
    if let Some(option) = options.keys().next() {
        return Err(format!("`{option}` is not supported"));
    }
    let client = Client::build_with_tls(url, certificates).map_err(|cause| cause.to_string())?;
    let connection = client.get_connection_info().clone();
    let mut address = connection.addr().clone();
    address.set_danger_accept_invalid_hostnames(!checks_name);
    connection.set_addr(address).into_connection_info().and_then(Client::open).map_err(|cause| cause.to_string())
}

/// The key may stand in the file of the certificate.
fn identity(options: &mut Options) -> Result<Option<ClientTlsConfig>, String> {
    let key_file = options.remove("ssl_keyfile");
    let Some(file) = options.remove("ssl_certfile") else {
        return key_file.map_or(Ok(None), |_| Err("`ssl_keyfile` needs `ssl_certfile`".into()));
    };
    let client_cert = tls::read("ssl_certfile", &file)?;
    let client_key = tls::read("ssl_keyfile", key_file.unwrap_or(file))?;
    tls::certificates("ssl_certfile", &client_cert)?;
    tls::key("ssl_keyfile", &client_key)?;
    Ok(Some(ClientTlsConfig { client_cert, client_key }))
}

/// In PEM form. redis-py adds them to the system's, where the driver would put them in their place.
fn authorities(options: &mut Options) -> Result<Option<Vec<u8>>, String> {
    let mut all = Certificates::new();
    if let Some(file) = options.remove("ssl_ca_certs") {
        all.extend(tls::certificates("ssl_ca_certs", &tls::read("ssl_ca_certs", file)?)?);
    }
    if let Some(text) = options.remove("ssl_ca_data") {
        all.extend(tls::certificates("ssl_ca_data", text.as_bytes())?);
    }
    if let Some(folder) = options.remove("ssl_ca_path") {
        let found = rustls_native_certs::load_certs_from_paths(None, Some(folder.as_ref())).certs;
        if found.is_empty() {
            return Err(format!("`ssl_ca_path`: {folder} holds no certificate in PEM form"));
        }
        all.extend(found);
    }
    if all.is_empty() {
        return Ok(None);
    }
    let system = rustls_native_certs::load_native_certs().certs.into_iter();
    all.extend(system.filter(|authority| RootCertStore::empty().add(authority.clone()).is_ok()));
    let pem =
        |der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));
    Ok(Some(all.into_iter().map(pem).collect::<String>().into_bytes()))
}
