//! The ZIP container of a DOCX or OpenDocument file.

use std::io::{Cursor, Read};

use foldhash::HashMap;
use zip::ZipArchive;

use super::text::create_damaged_error;
use super::xml::{Node, walk};
use crate::entry::ParseError;
use crate::format::decode;

const MAX_PART_BYTES: u64 = 128 << 20;
const MAX_DECOMPRESSED_BYTES: u64 = 512 << 20;

pub(super) struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: u64,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ParseError> {
        Ok(Self { zip: ZipArchive::new(Cursor::new(bytes)).map_err(create_damaged_error)?, unpacked: 0 })
    }

    /// Part names are case-insensitive.
    pub fn find_index(&self, part: &str) -> Option<usize> {
        let similar =
            || self.zip.file_names().find(|name| name.replace('\\', "/").eq_ignore_ascii_case(part));
        self.zip.index_for_name(part).or_else(|| self.zip.index_for_name(similar()?))
    }

    pub fn read_bytes(&mut self, part: &str) -> Result<Vec<u8>, ParseError> {
        let index =
            self.find_index(part).ok_or_else(|| create_damaged_error(format!("{part} is missing")))?;
        let (file, mut bytes) = (self.zip.by_index(index).map_err(create_damaged_error)?, Vec::new());
        let stated = file.size();
        if stated <= MAX_PART_BYTES {
            self.unpacked +=
                file.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes).map_err(create_damaged_error)? as u64;
        }
        match stated.max(bytes.len() as u64) > MAX_PART_BYTES || self.unpacked > MAX_DECOMPRESSED_BYTES {
            true => Err(ParseError::UnpacksTooLarge(format!(
                "{} MiB for a part, and {} MiB in all",
                MAX_PART_BYTES >> 20,
                MAX_DECOMPRESSED_BYTES >> 20
            ))),
            false => Ok(bytes),
        }
    }

    pub fn read_xml(&mut self, part: &str) -> Result<String, ParseError> {
        decode(self.read_bytes(part)?)
    }

    /// The kind and the name of each part that this one refers to, by its ID.
    pub fn read_relations(&mut self, part: &str) -> Result<HashMap<String, (String, String)>, ParseError> {
        let (directory, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let (list, mut relations) = (format!("{directory}_rels/{name}.rels"), HashMap::default());
        if self.find_index(&list).is_none() {
            return Ok(relations);
        }
        walk(&self.read_xml(&list)?, |node, _| {
            if let Node::Open(tag) = node
                && let [Some(id), Some(kind), Some(target), None] = ["Id", "Type", "Target", "TargetMode"]
                    .map(|name| tag.get_attribute(name).filter(|value| value != "Internal"))
            {
                let mut path =
                    Vec::from_iter(directory.split_terminator('/').filter(|_| !target.starts_with('/')));
                for step in target.split('/').filter(|step| !matches!(*step, "" | ".")) {
                    if step == ".." { path.truncate(path.len().saturating_sub(1)) } else { path.push(step) }
                }
                relations
                    .insert(id, (kind.rsplit('/').next().unwrap_or_default().to_owned(), path.join("/")));
            }
            Ok(())
        })?;
        Ok(relations)
    }
}
