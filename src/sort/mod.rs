//! Copies documents into one directory per domain.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use textral_common::{BACKGROUND_LABEL, Document};
use textral_readers::{
    Origin, UNREADABLE_DIRECTORY, encode_file_name, is_standard_input, sanitize_file_name,
};
use textral_store::atomic_file::{Access, WriteLock, create_directories};
use xxhash_rust::xxh3::Xxh3;

/// The output directory of a document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputCategory<'a> {
    /// The directory of this domain.
    Domain(&'a str),
    /// `_none`.
    None,
    /// `_unreadable`.
    Unreadable,
}

impl OutputCategory<'_> {
    /// Returns the directory name. It is escaped, so that no domain name traverses paths or collides with another.
    pub fn get_directory_name(self) -> String {
        match self {
            Self::Domain(name) => encode_file_name(name),
            Self::None => BACKGROUND_LABEL.to_owned(),
            Self::Unreadable => UNREADABLE_DIRECTORY.to_owned(),
        }
    }
}

/// Assigns unique names to the entries of an archive, by the rules of [`Sorter`].
#[derive(Default)]
pub struct ArchiveNames(HashMap<String, usize>);

impl ArchiveNames {
    /// A file keeps its relative path. Any other document becomes a text file.
    pub fn next(&mut self, category: OutputCategory, id: &str, is_file: bool) -> String {
        let steps = id.split('/').filter(|step| !step.is_empty()).map(sanitize_file_name);
        let name = if is_file { Vec::from_iter(steps).join("/") } else { encode_file_name(id) + ".txt" };
        let target_path = format!("{}/{name}", category.get_directory_name());
        let mut free = target_path.clone();
        // Names are compared case-insensitively, as the file systems of Windows and macOS do.
        while self.0.contains_key(&free.to_lowercase()) {
            let copy_number = self.0.entry(target_path.to_lowercase()).or_default();
            *copy_number += 1;
            let (directory, name) = target_path.rsplit_once('/').unwrap_or_default();
            let numbered = format_numbered_name(Path::new(name), *copy_number);
            free = format!("{directory}/{}", sanitize_file_name(&numbered.to_string_lossy()));
        }
        self.0.insert(free.to_lowercase(), 1);
        free
    }
}

/// The result of copying a document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placed {
    /// The copy's path.
    pub path: PathBuf,
    /// False if an identical file already existed.
    pub is_new: bool,
}

/// Copies documents into one output directory. It never moves or overwrites a file, and each copy is atomic.
pub struct Sorter {
    root: PathBuf,
    lock: WriteLock,
    /// The existing copies with one name, by content digest.
    collisions: HashMap<PathBuf, NameCollisions>,
}

#[derive(Default)]
struct NameCollisions {
    /// The number of numbered names that have been tried.
    attempt_count: usize,
    copies: HashMap<u128, PathBuf>,
}

impl Sorter {
    /// Creates and locks the directory. If another sorter holds the lock, calls `on_wait` and blocks.
    pub fn new(root: impl Into<PathBuf>, on_wait: impl FnOnce()) -> io::Result<Self> {
        let root = root.into();
        fs::create_dir_all(&root)?;
        Ok(Self { lock: WriteLock::acquire(&root, "sort", on_wait)?, root, collisions: HashMap::new() })
    }

    /// Copies a file under its relative path, with the original's read permissions. A row or a piped text is written as
    /// `ID.txt`, readable only by its owner, and yields `None` if it was unreadable. If a different file has the name,
    /// a number is appended.
    pub fn place(
        &mut self,
        category: OutputCategory,
        origin: &Origin,
        document: Option<&Document>,
    ) -> io::Result<Option<Placed>> {
        let directory = self.root.join(category.get_directory_name());
        let placement = match (origin, document) {
            (Origin::File { path, relative }, _) => {
                self.copy(&mut File::open(path)?, Some(path), &directory.join(relative))?
            }
            (_, None) => return Ok(None),
            (_, Some(Document { id, text, .. })) => {
                let name = match origin {
                    Origin::Row(table) => {
                        let row_id = id.strip_prefix(&format!("{}:", table.display())).unwrap_or(id);
                        let table = table.file_stem().filter(|_| !is_standard_input(table));
                        Path::new(&encode_file_name(&table.map_or("stdin".into(), OsStr::to_string_lossy)))
                            .join(encode_file_name(row_id))
                    }
                    _ => "stdin".into(),
                };
                self.copy(&mut Cursor::new(text), None, &directory.join(name).with_added_extension("txt"))?
            }
        };
        Ok(Some(placement))
    }

    fn copy(
        &mut self,
        source: &mut (impl Read + Seek),
        original: Option<&Path>,
        target_path: &Path,
    ) -> io::Result<Placed> {
        let access = original.map_or(Access::Private, Access::CopyOf);
        create_directories(target_path.parent().unwrap_or(&self.root), access)?;
        let mut path = target_path.to_owned();
        if path.symlink_metadata().is_ok() {
            let (source_digest, mut collisions) =
                (compute_digest(source)?, self.collisions.remove(target_path).unwrap_or_default());
            while !collisions.copies.contains_key(&source_digest) {
                if collisions.attempt_count > 0 {
                    path.set_file_name(format_numbered_name(target_path, collisions.attempt_count + 1));
                }
                if path.symlink_metadata().is_err() {
                    break;
                }
                // An unreadable existing file occupies its name, and matches no digest.
                if path.is_file()
                    && let Ok(existing_digest) =
                        File::open(&path).and_then(|mut file| compute_digest(&mut file))
                {
                    collisions.copies.entry(existing_digest).or_insert_with(|| path.clone());
                }
                collisions.attempt_count += 1;
            }
            let existing_copy = collisions.copies.get(&source_digest).cloned();
            // Caches only real collisions: a rerun finds every name occupied exactly once.
            self.collisions
                .extend((collisions.attempt_count > 1).then(|| (target_path.to_owned(), collisions)));
            if let Some(path) = existing_copy {
                return Ok(Placed { path, is_new: false });
            }
        }
        let mut draft = self.lock.create_temporary_file(access)?;
        source.rewind()?;
        io::copy(source, &mut draft.file)?;
        original.map(|original| draft.file.set_modified(original.metadata()?.modified()?));
        draft.create(&path)?;
        Ok(Placed { path, is_new: true })
    }
}

fn compute_digest(source: &mut impl Read) -> io::Result<u128> {
    let mut hasher = Xxh3::new();
    io::copy(source, &mut hasher)?;
    Ok(hasher.digest128())
}

/// Formats a name such as `report (2).pdf`.
fn format_numbered_name(path: &Path, copy_number: usize) -> OsString {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!(" ({copy_number})"));
    PathBuf::from(name).with_added_extension(path.extension().unwrap_or_default()).into()
}
