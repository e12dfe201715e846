//! Walks a directory, and derives labels from its subdirectories.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file_identity::FileId;
use super::file_name::{decode_file_name, parse_directory_label};
use super::maildir::{self, is_maildir};
use crate::entry::{ReadError, Unreadable};

/// A document in a directory.
pub(super) struct FoundFile {
    pub path: PathBuf,
    pub label: Option<String>,
    pub bytes: u64,
}

/// A directory named as an input.
pub(super) struct Directory {
    pub root: PathBuf,
    /// Whether it is the only input directory, so that its subdirectories give the labels.
    pub is_only_directory: bool,
    pub excluded: Vec<PathBuf>,
    /// Whether a directory that links reach from several subdirectories is read for each of their labels.
    pub repeats_per_label: bool,
}

impl Directory {
    /// Every label that the directory gives, also those of empty subdirectories.
    pub fn list_labels(&self) -> Vec<String> {
        match self.list_subdirectory_labels() {
            labels if labels.is_empty() => self.get_root_label().into_iter().collect(),
            labels => labels,
        }
    }

    /// The documents, in sorted order.
    pub fn iter_files(&self) -> impl Iterator<Item = Result<FoundFile, Unreadable>> + use<> {
        let shared_label = self.list_subdirectory_labels().is_empty().then(|| self.get_root_label());
        let (root, is_maildir) = (self.root.clone(), is_maildir(&self.root));
        self.walk(usize::MAX).filter_map(move |entry| {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_dir() => return None,
                Ok(entry) => entry,
                Err(error) => {
                    let location = decode_file_name(error.path().unwrap_or(&root));
                    // A symbolic link to an ancestor has no I/O error, and hides no document.
                    return Some(Err(Unreadable::from_location(location, error.into_io_error()?)));
                }
            };
            if !entry.file_type().is_file() {
                return Some(Err(Unreadable::from_location(
                    decode_file_name(entry.path()),
                    ReadError::NotAFile,
                )));
            }
            let label = shared_label.clone().unwrap_or_else(|| {
                let subdirectory = entry.path().strip_prefix(&root).ok()?.parent()?.iter().next()?;
                parse_subdirectory_label(subdirectory, is_maildir)
            });
            let bytes = entry.metadata().map_or(0, |metadata| metadata.len());
            Some(Ok(FoundFile { path: entry.into_path(), label, bytes }))
        })
    }

    fn walk(&self, depth: usize) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> + use<> {
        let excluded = self.excluded.clone();
        let is_excluded = move |entry: &DirEntry| {
            let is_same = |path: &Path| same_file::is_same_file(path, entry.path()).unwrap_or(false);
            excluded.iter().any(|path| path.file_name() == Some(entry.file_name()) && is_same(path))
        };
        let walk = WalkDir::new(&self.root).follow_links(true).max_depth(depth).sort_by_file_name();
        // Links may reach one directory by exponentially many paths.
        let (mut visited, repeats_per_label) = (foldhash::HashSet::default(), self.repeats_per_label);
        let mut is_first_visit = move |entry: &DirEntry| {
            if entry.depth() == 1 && repeats_per_label {
                visited.clear();
            }
            FileId::from_path(entry.path()).is_none_or(|directory_id| visited.insert(directory_id))
        };
        // For the directory at each depth of the current path, whether it is a Maildir.
        let mut maildirs = vec![is_maildir(&self.root)];
        walk.into_iter().filter_entry(move |entry| {
            let Some(parent_depth) = entry.depth().checked_sub(1) else { return true };
            let is_read =
                if maildirs[parent_depth] { maildir::has_messages(entry.path()) } else { !is_ignored(entry) };
            maildirs.truncate(entry.depth());
            maildirs.push(entry.file_type().is_dir() && is_maildir(entry.path()));
            is_read && !is_excluded(entry) && (!entry.file_type().is_dir() || is_first_visit(entry))
        })
    }

    /// False if it is the only input directory and has no subdirectories, so that its name is not meant as a label.
    pub fn has_explicit_labels(&self) -> bool {
        !self.is_only_directory || !self.list_subdirectory_labels().is_empty()
    }

    fn list_subdirectory_labels(&self) -> Vec<String> {
        if !self.is_only_directory {
            return Vec::new();
        }
        let subdirectories =
            self.walk(1).flatten().filter(|entry| entry.depth() == 1 && entry.file_type().is_dir());
        let is_maildir = is_maildir(&self.root);
        subdirectories.filter_map(|entry| parse_subdirectory_label(entry.file_name(), is_maildir)).collect()
    }

    fn get_root_label(&self) -> Option<String> {
        // `.` and `..` have no name until they are resolved.
        let resolved = || parse_label(self.root.canonicalize().ok()?.file_name()?);
        self.root.file_name().map_or_else(resolved, parse_label)
    }
}

fn parse_label(name: &OsStr) -> Option<String> {
    parse_directory_label(&decode_file_name(name))
}

fn parse_subdirectory_label(name: &OsStr, is_in_maildir: bool) -> Option<String> {
    let name = decode_file_name(name);
    parse_directory_label(&if is_in_maildir { maildir::parse_folder_name(&name)? } else { name })
}

/// Hidden files, and the metadata files of operating systems, editors and Spark.
fn is_ignored(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.is_hidden()
        || name.starts_with("~$")
        || ["_started_", "_committed_"].iter().any(|start| name.starts_with(start))
        || [
            "Thumbs.db",
            "desktop.ini",
            "__MACOSX",
            "_SUCCESS",
            "_metadata",
            "_common_metadata",
            "_spark_metadata",
            "_temporary",
            "_delta_log",
            "_change_data",
        ]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
}
