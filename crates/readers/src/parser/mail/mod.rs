//! Mail: a message's subject, what its sender wrote, and the attachments that can be read.

mod authored;
mod body;
mod charset;
mod mime;
mod outlook;
mod tnef;

pub(super) use mime::extract_text;
pub(super) use outlook::extract_text as extract_outlook_text;
pub(super) use tnef::extract_text as extract_tnef_text;
