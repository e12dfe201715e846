//! Enums that are parsed by name, identically on the command line, over HTTP and in Python.

/// The string matches no variant's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is not one of {}", choices.join(", "))]
pub struct UnknownName {
    name: String,
    choices: &'static [&'static str],
}

impl UnknownName {
    #[doc(hidden)]
    pub fn new(name: &str, choices: &'static [&'static str]) -> Self {
        Self { name: name.to_owned(), choices }
    }
}

/// Derives snake-case names for an enum, and descriptions from its doc comments.
#[macro_export]
macro_rules! named {
    ($(#[$outer:meta])* pub enum $kind:ident $variants:tt) => {
        $(#[$outer])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumMessage, strum::EnumString, strum::IntoStaticStr)]
        #[derive(strum::VariantArray, strum::VariantNames)]

        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        #[strum(parse_err_ty = $crate::UnknownName, parse_err_fn = Self::unknown)]
        #[non_exhaustive]
        pub enum $kind $variants

        impl $kind {
            /// All variants.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// Returns the name that parses to this variant.
            pub fn name(self) -> &'static str {
                self.into()
            }

            /// Returns the variant's doc comment.
            pub fn description(self) -> &'static str {
                strum::EnumMessage::get_documentation(&self).unwrap_or_default()
            }

            fn unknown(name: &str) -> $crate::UnknownName {
                $crate::UnknownName::new(name, <Self as strum::VariantNames>::VARIANTS)
            }
        }
    };
}
