//! The web app's server. `docs/web.md` is its manual, and `openapi.json` describes its API.

mod api;
mod app;
mod assets;
mod batch_verdicts;
mod connections;
mod corrections;
mod data;
mod error;
mod guard;
mod listen;
mod live;
mod pending;
mod queue;
mod rebuild;
mod token;
mod upload;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

pub(crate) use app::App;
pub(crate) use data::{DataError, Database};
pub(crate) use live::LiveLibrary;
pub(crate) use queue::Queue;
pub(crate) use token::Token;

/// Serves until a shutdown signal, and then finishes the accepted requests. `on_ready` is called once the signal
/// handlers are installed.
pub fn serve(app: App, listener: TcpListener, on_ready: impl FnOnce()) -> io::Result<()> {
    let app = Arc::new(app);
    let guard = axum::middleware::from_fn_with_state(app.clone(), guard::guard_request);
    let router = api::build_routes().merge(assets::build_routes()).layer(guard).with_state(app.clone());
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(64).build()?;
    let served = std::thread::scope(|scope| {
        scope.spawn(|| app.live.watch(&app.data, rebuild::apply_pending_operations));
        let served = runtime.block_on(listen::run(listener, router, &app, on_ready));
        app.live.stop();
        served
    });
    runtime.shutdown_background();
    served
}
