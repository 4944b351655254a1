//! The files of one folder, and no others.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    /// The folder must exist.
    pub fn open(path: &Path) -> io::Result<Self> {
        let root = path.canonicalize()?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self { root })
    }

    /// Refuses a name that leads out, by its own parts or through a link, and one that is not a regular file.
    fn locate(&self, name: &str) -> io::Result<PathBuf> {
        let outside = || io::Error::other("the name leads out of the folder of files");
        let mut path = self.root.clone();
        for part in Path::new(name).components() {
            match part {
                Component::Normal(part) => path.push(part),
                Component::CurDir => {}
                _ => return Err(outside()),
            }
            if path.is_symlink() {
                path = path.canonicalize().ok().filter(|real| real.starts_with(&self.root)).ok_or_else(outside)?;
            }
        }
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(path)
    }

    pub(super) fn read(&self, name: &str, most: usize) -> io::Result<Option<Vec<u8>>> {
        let file = match fs::File::open(self.locate(name)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let mut bytes = Vec::new();
        file.take(most as u64).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    pub(super) fn write(&self, name: &str, bytes: &[u8], append: bool) -> io::Result<()> {
        let path = self.locate(name)?;
        // Opening it first makes it with the usual permissions, and fails if it may not be written.
        let mut file = fs::File::options().append(true).create(true).open(&path)?;
        if append {
            return file.write_all(bytes);
        }
        // The old content stays whole until the new is.
        let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&self.root))?;
        new.as_file().set_permissions(file.metadata()?.permissions())?;
        new.write_all(bytes)?;
        new.persist(&path)?;
        Ok(())
    }
}
