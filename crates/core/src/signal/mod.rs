//! From pulses to a signal, and from a signal to its power spectrum.

mod autocorrelation;
mod burg;
mod carriers;
mod fast_burg;
mod fast_estimator;
mod lanes;
mod pulses;
mod response;
mod spectrum;

pub use burg::{ArModel, burg};
pub use carriers::{Amplitudes, BANDS, CarrierBank, FLOOR};
pub use fast_estimator::FastBurgEstimator;
pub use lanes::BATCH_SIZE;
pub use pulses::{Pulse, pulse_train};
pub use spectrum::{Estimator, Scale, Spectrum};
