//! Who may read a new file. On Windows its directory decides.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// Whoever the umask allows.
    Umask,
    /// Its owner alone.
    Private,
    /// Those who may read this file, by its mode, its ACL and its directories.
    CopyOf(#[cfg_attr(not(unix), allow(dead_code))] &'a Path),
}

impl Access<'_> {
    /// Creates the file at `path`, which must not exist.
    pub(super) fn create_file(self, path: &Path) -> io::Result<File> {
        let mut options = File::options();
        // Private from the start: whoever opens it now could read all that is written later.
        #[cfg(unix)]
        if !matches!(self, Self::Umask) {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let file = options.write(true).create_new(true).open(path)?;
        // It stays private if a step fails, as on a file system such as FAT that has no modes.
        #[cfg(unix)]
        if let Self::CopyOf(source) = self {
            let _ = unix::copy_access(source, &file, path);
        }
        Ok(file)
    }
}

/// Creates `path` and its missing parents. They list the names of files with this access.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn create_directories(path: &Path, access: Access) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    if !path.is_dir() && !unix::allows_listing(access, path) {
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(path)
}

#[cfg(unix)]
mod unix {
    use std::fs::{File, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    use super::Access;

    const OWNER_BITS: u32 = 0o700;
    const ALL_BITS: u32 = 0o777;

    pub fn allows_listing(access: Access, directory: &Path) -> bool {
        match access {
            Access::Umask => true,
            Access::Private => false,
            Access::CopyOf(source) => {
                compute_reachable_bits(source, directory).is_ok_and(|bits| bits == ALL_BITS)
            }
        }
    }

    /// The permission bits of the classes that can search every directory above `source`. A directory that is
    /// also above `destination` restricts both alike.
    fn compute_reachable_bits(source: &Path, destination: &Path) -> io::Result<u32> {
        let (source, destination) = (source.canonicalize()?, std::path::absolute(destination)?);
        let destination = destination.ancestors().skip(1).find_map(|directory| directory.canonicalize().ok());
        let is_shared =
            |directory: &Path| destination.as_ref().is_some_and(|path| path.starts_with(directory));
        let (group_id, mut bits) = (source.metadata()?.gid(), ALL_BITS);
        for directory in source.ancestors().skip(1).take_while(|directory| !is_shared(directory)) {
            let metadata = directory.metadata()?;
            bits &= match metadata.mode() & 0o011 {
                _ if acl::read(directory)?.is_some() => OWNER_BITS,
                0o011 => ALL_BITS,
                0o010 if metadata.gid() == group_id => 0o770,
                _ => OWNER_BITS,
            };
        }
        Ok(bits)
    }

    pub fn copy_access(source: &Path, file: &File, path: &Path) -> io::Result<()> {
        let (metadata, source_acl) = (source.metadata()?, acl::read(source)?);
        let reachable_bits = compute_reachable_bits(source, path)?;
        // Only a member may assign a file to a group.
        let has_group = fchown(file, None, Some(metadata.gid())).is_ok();
        let mode = metadata.mode() & reachable_bits;
        // The directory's default ACL would take effect with the group bits.
        acl::write(file, None)?;
        match source_acl {
            Some(acl) if has_group && reachable_bits == ALL_BITS => acl::write(file, Some(&acl))?,
            // With an ACL the group bits are its mask, and an entry may deny a user what the others have.
            Some(_) => file.set_permissions(Permissions::from_mode(mode & OWNER_BITS))?,
            None if has_group => file.set_permissions(Permissions::from_mode(mode))?,
            // In another group, everyone but the owner gets what both the group and the others had.
            None => file.set_permissions(Permissions::from_mode(
                (mode & OWNER_BITS) | (((mode >> 3) & mode & 0o7) * 0o011),
            ))?,
        }
        // Only root may change the owner.
        fchown(file, Some(metadata.uid()), None)
    }

    /// A POSIX access ACL, as the bytes of its extended attribute.
    #[cfg(target_os = "linux")]
    mod acl {
        use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
        use rustix::io::Errno;

        use super::{File, Path, io};

        const ATTRIBUTE: &str = "system.posix_acl_access";
        /// Linux's `XATTR_SIZE_MAX`.
        const MAX_BYTES: usize = 1 << 16;

        pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
            let mut acl = Vec::with_capacity(MAX_BYTES);
            match getxattr(path, ATTRIBUTE, rustix::buffer::spare_capacity(&mut acl)) {
                Ok(_) => Ok(Some(acl)),
                Err(Errno::NODATA | Errno::NOTSUP) => Ok(None),
                Err(error) => Err(error.into()),
            }
        }

        /// Setting an ACL also sets the mode. `None` removes it.
        pub fn write(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
            match acl.map_or_else(
                || fremovexattr(file, ATTRIBUTE),
                |acl| fsetxattr(file, ATTRIBUTE, acl, XattrFlags::empty()),
            ) {
                Err(Errno::NODATA | Errno::NOTSUP) if acl.is_none() => Ok(()),
                result => Ok(result?),
            }
        }
    }

    /// The mode bits of other systems don't depend on an ACL.
    #[cfg(not(target_os = "linux"))]
    mod acl {
        use super::{File, Path, io};

        pub fn read(_: &Path) -> io::Result<Option<Vec<u8>>> {
            Ok(None)
        }

        pub fn write(_: &File, _: Option<&[u8]>) -> io::Result<()> {
            Ok(())
        }
    }
}
