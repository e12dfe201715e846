//! Proposes the domains of a collection that has no labels. `docs/discover.md` describes the method.

mod cleaning;
mod clustering;
mod collection;
mod graph;
mod k_means;
mod layout;
mod matrix;
mod naming;
mod novelty;
mod pipeline;
mod proposal;
mod ridge;

pub use pipeline::{
    DiscoverError, DiscoverOptions, KnownDomains, MAX_PROPOSED_DOMAINS, MIN_COLLECTION_SIZE, discover,
};
pub use proposal::{Discovery, ProposedDomain};
