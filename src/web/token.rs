//! The bearer token that clients must send.

use std::str::FromStr;

use axum::http::HeaderMap;
use subtle::ConstantTimeEq;

const MIN_TOKEN_LENGTH: usize = 16;

/// The secret that every client must send.
#[derive(Clone)]
pub struct Token {
    secret: String,
    pub(super) is_generated: bool,
}

impl FromStr for Token {
    type Err = String;

    fn from_str(token: &str) -> Result<Self, String> {
        let token = token.trim();
        match token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => Ok(Self { secret: token.to_owned(), is_generated: false }),
            false => {
                Err(format!("the token must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no space"))
            }
        }
    }
}

impl Token {
    /// 128 bits from the operating system's random source, in hex.
    pub fn generate() -> Result<Self, getrandom::Error> {
        Ok(Self {
            secret: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?),
            is_generated: true,
        })
    }

    /// The secret, unless the user chose it. That one is never printed.
    pub fn get_generated_secret(&self) -> Option<&str> {
        self.is_generated.then_some(&self.secret)
    }

    pub(super) fn is_in(&self, headers: &HeaderMap) -> bool {
        let presented = get_header_text(headers, "authorization").and_then(|value| value.split_once(' '));
        presented.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.trim().as_bytes().ct_eq(self.secret.as_bytes()).into()
        })
    }
}

/// A header that is not valid text gives the empty string.
pub(super) fn get_header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
