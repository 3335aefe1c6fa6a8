//! Files that outlive a run: the cache folder, keys by content, and writes that are safe beside another run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::EnvironmentError;

/// The folder for one kind of cached thing, made on first use. `PKGDRILL_CACHE` moves it.
pub fn folder(kind: &str) -> Result<PathBuf, EnvironmentError> {
    let root = std::env::var_os("PKGDRILL_CACHE")
        .map(PathBuf::from)
        .or_else(|| dirs::cache_dir().map(|caches| caches.join("pkgdrill")))
        .ok_or_else(|| EnvironmentError::new("this user has no cache folder; set PKGDRILL_CACHE"))?;
    let folder = root.join(kind);
    fs::create_dir_all(&folder).map_err(EnvironmentError::during(format!("making {}", folder.display())))?;
    Ok(folder)
}

/// A name for whatever is made from exactly these parts.
pub fn content_key<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..12])
}

/// Waits for every other holder of `name`, in any process, and holds it until the file is dropped.
pub fn lock(name: &str) -> Result<File, EnvironmentError> {
    let path = folder("locks")?.join(content_key([name]));
    File::create(&path)
        .and_then(|file| file.lock().map(|()| file))
        .map_err(EnvironmentError::during(format!("locking {}", path.display())))
}

/// Replaces `path` by rename, so that a reader sees all of the old content or all of the new.
/// The file is readable by its owner alone.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    replace(path, content, 0o600)
}

/// As [`write_whole`], for a file of the user's project, with the mode that their umask gives.
pub fn write_shared(path: &Path, content: &[u8]) -> io::Result<()> {
    replace(path, content, 0o666)
}

fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let parent = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(mode)).tempfile_in(parent)?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}
