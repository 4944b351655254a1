//! Blob storage, where the artifacts go.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use azure_core::error::ErrorKind as AzureErrorKind;
use azure_core::prelude::Metadata;
use azure_core::{RetryOptions, StatusCode, TransportOptions};
use azure_storage::{CloudLocation, ConnectionString, EndpointProtocol, StorageCredentials};
use azure_storage_blobs::prelude::{ClientBuilder, ContainerClient};
use futures_util::{StreamExt, TryStreamExt, stream};
use rustc_hash::FxHashSet;
use shallflow_model::{Error, ErrorKind, Result};

use super::environment::invalid;
use super::transport::Transport;
use super::{Environment, Served, within};

const NAME: &str = "Blob storage";
const ROOT: &str = "requirements-artifacts";
/// Uploaded last and deleted first, so that a folder that has it is whole and from one run.
const SEAL: &str = shallflow_artifacts::METADATA;
const UPLOADS_AT_ONCE: usize = 8;
const LONGEST_SEGMENT: usize = 255;

#[derive(Clone)]
pub struct Blob {
    container: ContainerClient,
    prefix: String,
    timeout: Duration,
}

/// Whether a name is one step of a blob's path, however a client or the server normalises it.
pub fn is_safe_segment(name: &str) -> bool {
    let is_plain = |character: char| !character.is_control() && !matches!(character, '/' | '\\');
    name.len() <= LONGEST_SEGMENT && !name.trim_matches(['.', ' ']).is_empty() && name.chars().all(is_plain)
}

impl Blob {
    pub fn new(environment: &Environment, timeout: Duration) -> Result<Self> {
        let (container, prefix) = match environment.get("AZURE_STORAGE_CONTAINER_NAME") {
            None | Some(ROOT) => (ROOT, String::new()),
            Some(container) => (container, format!("{ROOT}/")),
        };
        let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build();
        let client = client
            .map_err(|cause| Error::new(ErrorKind::System, format!("cannot set up HTTPS: {}", root_cause(&cause))))?;
        let transport = TransportOptions::new(Arc::new(Transport(client)));
        let account = account(environment)?.retry(RetryOptions::none()).transport(transport);
        Ok(Self { container: account.container_client(container), prefix, timeout })
    }

    pub fn container_name(&self) -> &str {
        self.container.container_name()
    }

    /// Where a run's artifacts go, with a slash at the end. Both names must be safe segments.
    pub fn folder(&self, project_id: &str, fingerprint: &str) -> String {
        format!("{}{project_id}/{fingerprint}/", self.prefix)
    }

    pub async fn ping(&self) -> Served<()> {
        self.has_container().await.map(drop)
    }

    /// By listing, since a signature for one container may not read its properties.
    async fn has_container(&self) -> Served<bool> {
        let mut pages = self.container.list_blobs().max_results(NonZeroU32::MIN).into_stream();
        Ok(self.allowing(StatusCode::NotFound, pages.try_next()).await?.is_some())
    }

    /// Makes `files` the whole content of the folder. Each blob carries `run_id` in its metadata.
    pub async fn replace_folder(&self, folder: &str, files: Vec<(String, Vec<u8>)>, run_id: &str) -> Served<()> {
        if !self.has_container().await? {
            self.allowing(StatusCode::Conflict, self.container.create()).await?;
        }
        let files = files.into_iter().map(|(path, bytes)| (format!("{folder}{path}"), bytes));
        let seal_name = format!("{folder}{SEAL}");
        let (seal, others): (Vec<_>, Vec<_>) = files.partition(|(name, _)| *name == seal_name);
        self.delete(&seal_name).await?;
        let kept: FxHashSet<&String> = others.iter().map(|(name, _)| name).collect();
        for name in self.list(folder).await? {
            if !kept.contains(&name) {
                self.delete(&name).await?;
            }
        }
        for group in [others, seal] {
            let uploads = stream::iter(group).map(|(name, bytes)| self.upload(name, bytes, run_id));
            uploads.buffer_unordered(UPLOADS_AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn upload(&self, name: String, bytes: Vec<u8>, run_id: &str) -> Served<()> {
        let mut metadata = Metadata::new();
        metadata.insert("run_id", run_id.to_owned());
        let content_type = content_type(&name);
        let put = self.container.blob_client(name).put_block_blob(bytes).content_type(content_type);
        self.request(put.metadata(metadata)).await.map(drop)
    }

    async fn delete(&self, name: &str) -> Served<()> {
        self.allowing(StatusCode::NotFound, self.container.blob_client(name).delete()).await.map(drop)
    }

    /// The files alone. A hierarchical namespace lists its directories too, and refuses to delete them as blobs.
    async fn list(&self, folder: &str) -> Served<Vec<String>> {
        let pages = self.container.list_blobs().prefix(folder.to_owned()).into_stream();
        let pages = self.request(pages.try_collect::<Vec<_>>()).await?;
        let entries = pages.iter().flat_map(|page| page.blobs.blobs());
        let files = entries.filter(|entry| entry.properties.resource_type.as_deref() != Some("directory"));
        Ok(files.map(|file| file.name.clone()).collect())
    }

    /// `None` when the server answers with the `expected` refusal.
    async fn allowing<T>(
        &self,
        expected: StatusCode,
        request: impl IntoFuture<Output = azure_core::Result<T>>,
    ) -> Served<Option<T>> {
        let is_expected =
            |kind: &AzureErrorKind| matches!(kind, AzureErrorKind::HttpResponse { status, .. } if *status == expected);
        self.request(async {
            match request.await {
                Err(error) if is_expected(error.kind()) => Ok(None),
                outcome => outcome.map(Some),
            }
        })
        .await
    }

    async fn request<T>(&self, request: impl IntoFuture<Output = azure_core::Result<T>>) -> Served<T> {
        let describe = |error: azure_core::Error| match error.kind() {
            AzureErrorKind::HttpResponse { status, error_code } => {
                format!("HTTP {status} {}", error_code.as_deref().unwrap_or_default())
            }
            _ => root_cause(&error),
        };
        within(NAME, self.timeout, async { request.await.map_err(describe) }).await
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("json") => "application/json",
        Some("md") => "text/markdown; charset=utf-8",
        Some("html") => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    }
}

fn account(environment: &Environment) -> Result<ClientBuilder> {
    let (name, value) = environment.require(&["AZURE_STORAGE_CONNECTION_STRING", "AZURE_STORAGE_ACCOUNT_NAME"])?;
    let parts = if name == "AZURE_STORAGE_ACCOUNT_NAME" {
        ConnectionString {
            account_name: Some(value),
            account_key: Some(environment.require(&["AZURE_STORAGE_ACCOUNT_KEY"])?.1),
            blob_endpoint: environment.get("AZURE_STORAGE_BLOB_ENDPOINT"),
            ..ConnectionString::default()
        }
    } else {
        ConnectionString::new(value).map_err(|_| invalid(name, "it is not a list of Key=Value; pairs"))?
    };
    if parts.use_development_storage == Some(true) {
        return Ok(ClientBuilder::emulator());
    }
    let credentials: StorageCredentials = (parts.storage_credentials())
        .map_err(|_| invalid(name, "it needs AccountName and AccountKey, or SharedAccessSignature"))?;
    let uri = endpoint(&parts).ok_or_else(|| invalid(name, "it needs AccountName or BlobEndpoint"))?;
    if !url::Url::parse(&uri).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Err(invalid(name, "the blob endpoint is not an HTTP address"));
    }
    let account = parts.account_name.unwrap_or_default().to_owned();
    Ok(ClientBuilder::with_location(CloudLocation::Custom { account, uri }, credentials))
}

fn endpoint(parts: &ConnectionString) -> Option<String> {
    if let Some(endpoint) = parts.blob_endpoint {
        return Some(endpoint.trim_end_matches('/').to_owned());
    }
    let scheme = parts.default_endpoints_protocol.as_ref().unwrap_or(&EndpointProtocol::Https);
    Some(format!("{scheme}://{}.blob.{}", parts.account_name?, parts.endpoint_suffix.unwrap_or("core.windows.net")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_could_leave_its_folder_is_not_safe() {
        for name in ["", ".", "..", ".. ", "a/b", "..\\a", "a\nb", &"x".repeat(256)] {
            assert!(!is_safe_segment(name), "{name:?}");
        }
        assert!(is_safe_segment("git:0a1b") && is_safe_segment("it's 100%"));
    }

    #[test]
    fn the_endpoint_follows_from_the_account_unless_it_is_given() {
        let of = |text| endpoint(&ConnectionString::new(text).unwrap()).unwrap();
        assert_eq!(of("AccountName=a;AccountKey=aw==;EndpointSuffix=example.test"), "https://a.blob.example.test");
        assert_eq!(of("AccountName=a;BlobEndpoint=http://localhost:1/a/"), "http://localhost:1/a");
    }
}
