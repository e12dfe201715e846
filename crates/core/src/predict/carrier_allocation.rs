//! Allocates a few shared carriers to many domains.
//!
//! Only a text's strongest domains are active. Each has a default carrier, where its library spectra have their line,
//! and takes a later one if that or a neighbour is occupied. A domain is measured in a spectrum that is tuned to it: its line is on
//! its default carrier, and the adjacent carriers stay free to prevent leakage.

use crate::signal::Amplitudes;

/// The maximum number of active domains.
const MAX_ACTIVE_DOMAINS: usize = 16;
/// The number of free carriers on each side of the tuned one.
const GUARD_CARRIER_COUNT: usize = 2;

/// The active domains in descending order of score, and the number of shared carriers, which is under 64.
#[derive(Clone)]
pub struct CarrierAllocation {
    pub domains: Vec<usize>,
    pub carriers: usize,
}

impl CarrierAllocation {
    /// Also returns the amplitudes of the active domains, and then the background's.
    pub fn new(classes: &[Amplitudes], carriers: usize) -> (Self, Vec<Amplitudes>) {
        let (background, domains) = classes.split_last().expect("there is a background");
        let count = MAX_ACTIVE_DOMAINS.min(carriers.saturating_sub(2 * GUARD_CARRIER_COUNT + 1)).max(1);
        // Integers that sort by descending score, and then by domain.
        let mut ranks = Vec::from_iter(domains.iter().zip(0..).map(|(bands, domain): (_, u64)| {
            let bits = bands.iter().sum::<f32>().to_bits();
            u64::from(if bits >> 31 == 0 { !bits & !(1 << 31) } else { bits }) << 32 | domain
        }));
        if count < ranks.len() {
            ranks.select_nth_unstable(count);
            ranks.truncate(count);
        }
        ranks.sort_unstable();
        let active = Vec::from_iter(ranks.into_iter().map(|rank| rank as u32 as usize));
        let heights = active.iter().map(|&domain| domains[domain]).chain([*background]).collect();
        (Self { domains: active, carriers }, heights)
    }

    pub fn find_rank(&self, domain: usize) -> Option<usize> {
        self.domains.iter().position(|&other| other == domain)
    }

    /// Each active domain's carrier index in the spectrum that is `target_domain` to a domain, or else to the strongest.
    pub fn assign_carriers(&self, target_domain: Option<usize>) -> Vec<usize> {
        let (target_domain, carriers) = (target_domain.unwrap_or(self.domains[0]), self.carriers);
        let target_index = target_domain % carriers;
        let guards = target_index.saturating_sub(GUARD_CARRIER_COUNT)
            ..carriers.min(target_index + GUARD_CARRIER_COUNT + 1);
        let mut free_mask: u64 = ((1 << carriers) - 1) & !((1 << guards.end) - (1 << guards.start));
        let carrier_indices = self.domains.iter().map(|&domain| {
            let default_index = domain % carriers;
            // A line leaks into its neighbours, so the strongest get carriers that have none.
            let isolated_mask = free_mask & (free_mask << 1 | 1) & free_mask >> 1;
            let mask = if isolated_mask != 0 { isolated_mask } else { free_mask };
            let later_mask = mask >> default_index << default_index;
            let free_index = if later_mask != 0 { later_mask } else { mask }.trailing_zeros() as usize;
            let carrier_index =
                if domain != target_domain && free_mask != 0 { free_index } else { default_index };
            free_mask &= !(1 << carrier_index);
            carrier_index
        });
        carrier_indices.collect()
    }
}
