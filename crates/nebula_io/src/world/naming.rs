//! Gives a new world's file its name, without overwriting a file that took the name meanwhile.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use tempfile::{PathPersistError, TempPath};

/// `path` is absolute.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(super) fn rename_new(file: TempPath, path: &Path) -> Result<(), PathPersistError> {
    match file.persist_noclobber(path) {
        // exFAT and network volumes on macOS have no exclusive rename, and no hard links to stand in for it.
        Err(refusal) if refusal.error.kind() != ErrorKind::AlreadyExists => {
            reserve_and_rename(refusal.path, path)
        }
        other => other,
    }?;
    // The name lasts through a power cut once its folder is flushed, where folders can be.
    _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Works on every file system, but a crash between its two steps leaves an empty file.
fn reserve_and_rename(file: TempPath, path: &Path) -> Result<(), PathPersistError> {
    if let Err(error) = File::create_new(path) {
        return Err(PathPersistError { error, path: file });
    }
    file.persist(path).inspect_err(|_| _ = std::fs::remove_file(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_plain_rename_names_the_file_and_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.nebula");
        let holding = |text: &str| {
            let file = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
            fs::write(&file, text).unwrap();
            file
        };

        let vanished = holding("lost");
        fs::remove_file(&vanished).unwrap();
        assert!(reserve_and_rename(vanished, &path).is_err());
        assert!(!path.exists(), "the name is free again");

        reserve_and_rename(holding("first"), &path).unwrap();
        let refusal = reserve_and_rename(holding("second"), &path).unwrap_err();
        assert_eq!(refusal.error.kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(fs::read(&refusal.path).unwrap(), b"second");
    }
}
