//! The accept loop, and graceful shutdown.

use std::io;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::app::App;
use super::connections::{Activity, Connections};
use super::queue::READ_TIMEOUT;
use crate::console::print_message;

/// How long the last responses have to reach their clients.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) async fn run(
    listener: std::net::TcpListener,
    router: Router,
    app: &App,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (listener, mut stop) = (TcpListener::from_std(listener)?, ShutdownSignal::new()?);
    let (connections, mut http) = (GracefulShutdown::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
    let mut open = Connections::new();
    on_ready();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = stop.wait() => break,
        };
        match accepted {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                let (routes, activity) = (TowerToHyperService::new(router.clone()), Activity::new());
                let connection_activity = activity.clone();
                let service = service_fn(move |request| {
                    connection_activity.set_busy(true);
                    let connection_activity = connection_activity.clone();
                    routes.call(request).inspect(move |_| connection_activity.set_busy(false))
                });
                let task =
                    tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
                open.add(activity, task.abort_handle());
                // Lets the aborted connections close.
                tokio::task::yield_now().await;
            }
            // Most likely the file descriptors are exhausted, until some connections close.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
    drop(listener);
    print_message("Finishing the accepted requests. A second signal exits immediately.");
    let closed = tokio::spawn(connections.shutdown());
    let finish = async {
        app.queue.close().await;
        let _ = timeout(SHUTDOWN_TIMEOUT, closed).await;
        while app.live.get_status().is_rebuilding {
            sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::select! {
        () = finish => Ok(()),
        // The library file is always consistent, and pending operations resume at the next start.
        () = stop.wait() => std::process::exit(2),
    }
}

/// SIGINT and SIGTERM.
#[cfg(unix)]
struct ShutdownSignal([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl ShutdownSignal {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn wait(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct ShutdownSignal(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl ShutdownSignal {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn wait(&mut self) {
        self.0.recv().await;
    }
}
