//! Certificates, and the checks of a server that leave out its name.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

pub type Certificates = Vec<CertificateDer<'static>>;
/// The client's own certificates, and its key.
pub type Identity = (Certificates, PrivateKeyDer<'static>);

/// `option` is the name by which the address gives the file.
pub fn read(option: &str, path: impl AsRef<Path>) -> Result<Vec<u8>, String> {
    std::fs::read(&path).map_err(|cause| format!("`{option}`: {}: {cause}", path.as_ref().display()))
}

pub fn certificates(option: &str, pem: &[u8]) -> Result<Certificates, String> {
    let all = CertificateDer::pem_slice_iter(pem).collect::<Result<Certificates, _>>();
    all.ok().filter(|all| !all.is_empty()).ok_or_else(|| format!("`{option}` holds no certificate in PEM form"))
}

pub fn key(option: &str, pem: &[u8]) -> Result<PrivateKeyDer<'static>, String> {
    PrivateKeyDer::from_pem_slice(pem).map_err(|_| format!("`{option}` holds no unencrypted key in PEM form"))
}

/// Accepts a certificate for any name: one that these authorities signed, or with `None` any at all.
pub fn for_any_name(authorities: Option<Certificates>, identity: Option<Identity>) -> Result<ClientConfig, String> {
    let roots = authorities.map(|authorities| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities);
        roots
    });
    let provider = CryptoProvider::get_default().expect("it is installed before any service is set up");
    let verifier = Arc::new(AnyName { roots, algorithms: provider.signature_verification_algorithms });
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|cause| cause.to_string())?.dangerous().with_custom_certificate_verifier(verifier);
    match identity {
        Some((chain, key)) => builder.with_client_auth_cert(chain, key).map_err(|cause| cause.to_string()),
        None => Ok(builder.with_no_client_auth()),
    }
}

#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
