//! The cache of compiled catalogs.
//!
//! A catalog holds secrets, and not only where it marks them. All of them come from its inputs, so each entry is
//! encrypted with a key made from those: only someone who could compile it again can read it.

use std::fs::{self, File};
use std::path::PathBuf;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use sha2::{Digest, Sha256};

use crate::cache;
use crate::error::EnvironmentError;

const NONCE_BYTES: usize = 12;

/// The place for what is made from certain inputs. No other run uses it while this is held.
pub struct Slot {
    path: PathBuf,
    cipher: ChaCha20Poly1305,
    _lock: File,
}

impl Slot {
    pub fn hold(inputs: &[&str]) -> Result<Self, EnvironmentError> {
        let name = cache::content_key(inputs);
        Ok(Self { path: cache::folder("catalogs")?.join(&name), cipher: cipher(inputs), _lock: cache::lock(&name)? })
    }

    /// `None` if it is empty or damaged.
    pub fn read(&self) -> Option<String> {
        open(&self.cipher, &fs::read(&self.path).ok()?)
    }

    pub fn write(&self, text: &str) -> Result<(), EnvironmentError> {
        let doing = format!("writing {}", self.path.display());
        let sealed = seal(&self.cipher, text).map_err(EnvironmentError::during(&doing))?;
        cache::write_whole(&self.path, &sealed).map_err(EnvironmentError::during(doing))
    }
}

fn cipher(inputs: &[&str]) -> ChaCha20Poly1305 {
    let key = cache::content_key(["key"].iter().chain(inputs));
    ChaCha20Poly1305::new(&Sha256::digest(key))
}

fn seal(cipher: &ChaCha20Poly1305, text: &str) -> Result<Vec<u8>, chacha20poly1305::Error> {
    let nonce: [u8; NONCE_BYTES] = rand::random();
    Ok([&nonce[..], &cipher.encrypt(&nonce.into(), text.as_bytes())?].concat())
}

fn open(cipher: &ChaCha20Poly1305, sealed: &[u8]) -> Option<String> {
    let (nonce, body) = sealed.split_first_chunk::<NONCE_BYTES>()?;
    String::from_utf8(cipher.decrypt(&(*nonce).into(), body).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_inputs_open_an_entry() {
        let sealed = seal(&cipher(&["manifest"]), "password=hunter2").unwrap();
        assert!(!String::from_utf8_lossy(&sealed).contains("hunter2"));
        assert_eq!(open(&cipher(&["manifest"]), &sealed).as_deref(), Some("password=hunter2"));
        assert_eq!(open(&cipher(&["another"]), &sealed), None);
        assert_eq!(open(&cipher(&["manifest"]), &sealed[..sealed.len() - 1]), None);
    }
}
