//! The HTTP client under the Azure SDK. The SDK's own trusts a built-in list of authorities and no private one.

use std::collections::HashMap;

use azure_core::error::{Error, ErrorKind};
use azure_core::headers::{HeaderName, HeaderValue};
use azure_core::{Body, HttpClient, Request, Response, StatusCode};
use futures_util::future::BoxFuture;

#[derive(Debug)]
pub struct Transport(pub reqwest::Client);

impl Transport {
    async fn send(&self, request: &Request) -> azure_core::Result<Response> {
        let Body::Bytes(body) = request.body() else {
            return Err(Error::message(ErrorKind::Other, "a streamed body is not supported"));
        };
        let method = request.method().as_ref().parse().map_err(|cause| Error::new(ErrorKind::Other, cause))?;
        let mut outgoing = self.0.request(method, request.url().clone()).body(body.clone());
        for (name, value) in request.headers().iter() {
            outgoing = outgoing.header(name.as_str(), value.as_str());
        }
        // A server may close an idle connection just as it is used again. Every request here can be repeated.
        let again = outgoing.try_clone();
        let response = match (outgoing.send().await, again) {
            (Err(cause), Some(again)) if !cause.is_connect() => again.send().await,
            (outcome, _) => outcome,
        };
        let response = response.map_err(without_address)?;
        let status = StatusCode::try_from(response.status().as_u16())
            .map_err(|_| Error::message(ErrorKind::Io, format!("HTTP status {}", response.status())))?;
        let headers: HashMap<HeaderName, HeaderValue> = (response.headers().iter())
            .filter_map(|(name, value)| Some((name.to_string().into(), value.to_str().ok()?.to_owned().into())))
            .collect();
        let body = response.bytes().await.map_err(without_address)?;
        Ok(Response::new(status, headers.into(), Box::pin(futures_util::stream::iter([Ok(body)]))))
    }
}

/// The address may hold a shared access signature.
fn without_address(cause: reqwest::Error) -> Error {
    Error::new(ErrorKind::Io, cause.without_url())
}

impl HttpClient for Transport {
    fn execute_request<'client, 'request, 'future>(
        &'client self,
        request: &'request Request,
    ) -> BoxFuture<'future, azure_core::Result<Response>>
    where
        'client: 'future,
        'request: 'future,
    {
        Box::pin(self.send(request))
    }
}
