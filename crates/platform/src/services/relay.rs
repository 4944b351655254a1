//! TLS for a driver that cannot be told how to check a server. The driver connects here, in the clear but on this
//! machine, and its bytes go on encrypted.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::serve::Listener;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::Outage;

const LONGEST_HANDSHAKE: Duration = Duration::from_secs(10);

pub struct Relay {
    service: &'static str,
    server: (String, u16),
    connector: TlsConnector,
    /// What asks the server for TLS, and its consent, where a connection begins in the clear.
    opening: Option<(&'static [u8], u8)>,
    /// Why the latest connection failed. The driver sees only that it was closed.
    fault: Mutex<Option<Outage>>,
}

impl Relay {
    pub fn new(
        service: &'static str,
        (host, port): (&str, u16),
        config: ClientConfig,
        opening: Option<(&'static [u8], u8)>,
    ) -> Arc<Self> {
        let (server, connector) = ((host.trim_matches(['[', ']']).to_owned(), port), Arc::new(config).into());
        Arc::new(Self { service, server, connector, opening, fault: Mutex::default() })
    }

    pub fn listen_on_loopback(self: &Arc<Self>) -> io::Result<SocketAddr> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let listener = axum::serve::ListenerExt::tap_io(TcpListener::from_std(listener)?, |stream| {
            let _ = stream.set_nodelay(true);
        });
        tokio::spawn(self.clone().serve(listener));
        Ok(address)
    }

    pub fn listen_at(self: &Arc<Self>, socket: &Path) -> io::Result<()> {
        tokio::spawn(self.clone().serve(UnixListener::bind(socket)?));
        Ok(())
    }

    /// The true cause of what the driver reports.
    pub fn explain(relay: Option<&Self>, outage: Outage) -> Outage {
        relay.and_then(|relay| relay.fault().clone()).unwrap_or(outage)
    }

    async fn serve(self: Arc<Self>, mut listener: impl Listener) {
        loop {
            let ((mut driver, _), relay) = (listener.accept().await, self.clone());
            tokio::spawn(async move {
                let server = tokio::time::timeout(LONGEST_HANDSHAKE, relay.connect()).await;
                let server = server.unwrap_or_else(|elapsed| Err(elapsed.into()));
                *relay.fault() = server.as_ref().err().map(|cause| Outage {
                    is_refusal: cause.kind() == io::ErrorKind::InvalidData,
                    ..Outage::new(relay.service, cause)
                });
                if let Ok(mut server) = server {
                    // The driver reports a connection that breaks.
                    let _ = copy_bidirectional(&mut driver, &mut server).await;
                }
            });
        }
    }

    async fn connect(&self) -> io::Result<TlsStream<TcpStream>> {
        let (host, port) = &self.server;
        let mut stream = TcpStream::connect((host.as_str(), *port)).await?;
        stream.set_nodelay(true)?;
        if let Some((request, consent)) = self.opening {
            stream.write_all(request).await?;
            if stream.read_u8().await? != consent {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "the server does not offer TLS"));
            }
        }
        self.connector.connect(ServerName::try_from(host.clone()).map_err(io::Error::other)?, stream).await
    }

    fn fault(&self) -> MutexGuard<'_, Option<Outage>> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
