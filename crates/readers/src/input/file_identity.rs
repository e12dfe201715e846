//! Whether two paths, or a path and a standard stream, are one file.

use std::path::Path;

use same_file::Handle;

/// Equal for every path to a file or directory. Unlike a [`Handle`], it keeps no descriptor open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

#[cfg(unix)]
impl FileId {
    pub fn from_path(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| Self(metadata.dev(), metadata.ino()))
    }

    pub fn from_handle(handle: &Handle) -> Self {
        Self(handle.dev(), handle.ino())
    }
}

#[cfg(not(unix))]
impl FileId {
    pub fn from_path(path: &Path) -> Option<Self> {
        // Opening a pipe would block.
        (path.is_file() || path.is_dir())
            .then(|| Handle::from_path(path).ok())?
            .as_ref()
            .map(Self::from_handle)
    }

    pub fn from_handle(handle: &Handle) -> Self {
        use std::hash::BuildHasher;
        let hash_with_seed = |seed| foldhash::quality::FixedState::with_seed(seed).hash_one(handle);
        Self(hash_with_seed(0), hash_with_seed(1))
    }
}

impl FileId {
    /// Like `from_path`, and `-` is standard input.
    pub fn from_input(path: &Path) -> Option<Self> {
        if is_standard_input(path) {
            Handle::stdin().ok().as_ref().map(Self::from_handle)
        } else {
            Self::from_path(path)
        }
    }
}

/// Whether an input stands for standard input, and so names no file.
pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}
