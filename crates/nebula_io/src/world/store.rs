//! Numbered records in one locked file, each compressed and checked, and written in transactions.

use super::disk::Disk;
use super::guarded_file::GuardedFile;
use super::naming;
use super::pages::{Pages, checksum};
use crate::Fault;
use nebula_voxel::saving::IdSet;
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use redb::{
    Database, DatabaseError, ReadOnlyDatabase, ReadOnlyTable, ReadTransaction, ReadableDatabase,
    ReadableTable, ReadableTableMetadata, TableDefinition, TableError, WriteTransaction,
};
use same_file::Handle;
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempPath;

const TABLE: TableDefinition<u64, &[u8]> = TableDefinition::new("nebula");

/// The game's own records. A world that never had any lacks the table.
const GAME_TABLE: TableDefinition<&str, &[u8]> = TableDefinition::new("game");

/// The terrain has its own cache of nodes, so only the store's own index needs a cache.
const CACHE_BYTES: usize = 16 << 20;

/// LZ4 packs no tighter than this.
const MAX_RATIO: usize = 255;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    /// The file is made under another name, and takes its own when it first holds a world.
    New,
}

/// What one save does besides adding numbered records.
#[derive(Default)]
pub(super) struct Transaction<'a> {
    /// If this is given, all other numbered records are dropped first.
    pub kept_ids: Option<&'a IdSet>,
    pub clears_game_records: bool,
    /// `None` under a key removes that record.
    pub game_records: Option<&'a BTreeMap<String, Option<Vec<u8>>>>,
}

impl Transaction<'_> {
    fn write_game_records(&self, transaction: &WriteTransaction) -> Result<(), redb::Error> {
        if self.clears_game_records {
            transaction.delete_table(GAME_TABLE)?;
        }
        let Some(records) = self.game_records.filter(|records| !records.is_empty()) else {
            return Ok(());
        };
        let mut table = transaction.open_table(GAME_TABLE)?;
        for (key, bytes) in records {
            match bytes {
                Some(bytes) => table.insert(key.as_str(), &*seal(place_of(key), bytes))?,
                None => table.remove(key.as_str())?,
            };
        }
        Ok(())
    }
}

pub(super) struct Store {
    /// As the user gave it.
    path: PathBuf,
    /// The same, whatever the working folder becomes.
    absolute_path: PathBuf,
    access: Access,
    /// `None` only if it could not be opened again after a failure.
    database: RwLock<Option<Connection>>,
    file: Arc<Pages>,
    /// The same open file, which is locked.
    lock: File,
    unnamed: Mutex<Option<TempPath>>,
}

enum Connection {
    /// Until the first save. It never changes the file.
    Reading(ReadOnlyDatabase),
    Writing(Database),
}

pub(super) fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("saved world", cause)
}

impl From<redb::Error> for Fault {
    fn from(error: redb::Error) -> Self {
        match error {
            redb::Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                damaged("it is cut short")
            }
            redb::Error::Corrupted(cause) if cause.contains("truncated") => {
                damaged("it is cut short")
            }
            redb::Error::Io(error) if error.kind() == ErrorKind::InvalidData => damaged(error),
            redb::Error::Io(error) => Self::Io(error),
            error => damaged(error),
        }
    }
}

impl From<redb::BackendError> for Fault {
    fn from(error: redb::BackendError) -> Self {
        redb::Error::from(redb::StorageError::from(error)).into()
    }
}

/// Checksums keep chance damage from redb, but it may still panic on a file that was crafted.
fn guarded<T>(work: impl FnOnce() -> Result<T, redb::Error>) -> Result<T, Fault> {
    Ok(catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged("its index is garbled"))??)
}

/// What a game record's checksum has in the place of an id.
fn place_of(key: &str) -> u64 {
    crc32fast::hash(key.as_bytes()).into()
}

fn game_table(
    transaction: &ReadTransaction,
) -> Result<Option<ReadOnlyTable<&'static str, &'static [u8]>>, TableError> {
    match transaction.open_table(GAME_TABLE) {
        Err(TableError::TableDoesNotExist(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn seal(id: u64, bytes: &[u8]) -> Vec<u8> {
    let mut sealed = lz4_flex::block::compress_prepend_size(bytes);
    sealed.extend(checksum(id, &sealed));
    sealed
}

fn unseal(id: u64, sealed: &[u8]) -> Option<Vec<u8>> {
    let (packed, sum) = sealed.split_last_chunk()?;
    let is_whole = (cfg!(fuzzing) || *sum == checksum(id, packed))
        && u32::from_le_bytes(*packed.first_chunk()?) as usize / MAX_RATIO <= packed.len();
    is_whole.then(|| lz4_flex::block::decompress_size_prepended(packed).ok())?
}

/// Closing writes to the index, and every save is whole without that.
fn close(connection: &mut Option<Connection>) {
    _ = catch_unwind(AssertUnwindSafe(|| *connection = None));
}

impl Store {
    pub fn open(path: &Path, access: Access) -> Result<Self, Fault> {
        let absolute_path = std::path::absolute(path)?;
        let mut options = File::options();
        options.read(true).write(access != Access::Read).create_new(access == Access::New);
        let (file, unnamed) = if access == Access::New {
            let made = tempfile::Builder::new()
                .suffix(".partial")
                .make_in(naming::folder_of(&absolute_path), |path| options.open(path))?;
            let (file, name) = made.into_parts();
            (file, Some(name))
        } else {
            let metadata = path.metadata()?;
            match access {
                _ if !metadata.is_file() => return Err(Fault::NotAWorld),
                Access::Write if metadata.permissions().readonly() => return Err(Fault::ReadOnly),
                _ => (options.open(path)?, None),
            }
        };
        match if access == Access::Read { file.try_lock_shared() } else { file.try_lock() } {
            Err(TryLockError::WouldBlock) => return Err(Fault::InUse),
            locked => locked.map_err(std::io::Error::from)?,
        }
        let lock = file.try_clone()?;
        let file = Arc::new(Pages(GuardedFile::new(file)));
        let store = Self {
            path: path.to_owned(),
            absolute_path,
            access,
            database: RwLock::default(),
            file,
            lock,
            unnamed: Mutex::new(unnamed),
        };
        store.connect(&mut store.database.write(), false)?;
        Ok(store)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn absolute_path(&self) -> &Path {
        &self.absolute_path
    }

    /// Checks that what is written to the open file will be found at the path.
    pub fn check_in_place(&self) -> Result<(), Fault> {
        if self.is_new() {
            return Ok(());
        }
        let is_in_place = self.absolute_path.is_file()
            && Handle::from_path(&self.absolute_path)?
                == Handle::from_file(self.lock.try_clone()?)?
            && self.file.0.is_unchanged();
        if is_in_place { Ok(()) } else { Err(Fault::Displaced) }
    }

    pub fn is_new(&self) -> bool {
        self.unnamed.lock().is_some()
    }

    /// Closes the database and opens it again.
    fn connect(&self, connection: &mut Option<Connection>, is_on_disk: bool) -> Result<(), Fault> {
        close(connection);
        if self.is_new() { self.file.clear() } else { self.file.check() }?;
        let (disk, mut builder) = (Disk::new(self.file.clone(), is_on_disk)?, Database::builder());
        builder.set_cache_size(CACHE_BYTES);
        let read = || builder.open_read_only_with_backend(disk.clone()).map(Connection::Reading);
        let mend = || builder.create_with_backend(disk.clone())?.close();
        let opened = guarded(|| match is_on_disk {
            true => Ok(Connection::Writing(builder.create_with_backend(disk.clone())?)),
            // After a crash it has to be mended first, which is done in memory.
            false => Ok(read().or_else(|error| {
                if self.is_new() || matches!(error, DatabaseError::RepairAborted) {
                    mend().and_then(|()| read())
                } else {
                    Err(error)
                }
            })?),
        });
        opened.map(|opened| *connection = Some(opened))
    }

    pub fn read(&self, id: u64) -> Result<Vec<u8>, Fault> {
        self.view(|all| {
            Ok(all.open_table(TABLE)?.get(id)?.map(|sealed| unseal(id, sealed.value())))
        })?
        .ok_or_else(|| damaged(format!("record {id} is missing")))?
        .ok_or_else(|| damaged(format!("record {id} fails its checksum")))
    }

    /// How many records there are.
    pub fn count(&self) -> Result<u64, Fault> {
        self.view(|all| Ok(all.open_table(TABLE)?.len()?))
    }

    pub fn game_record(&self, key: &str) -> Result<Option<Vec<u8>>, Fault> {
        let found = self.view(|all| {
            let Some(table) = game_table(all)? else { return Ok(None) };
            Ok(table.get(key)?.map(|sealed| unseal(place_of(key), sealed.value())))
        })?;
        let failure = || damaged(format!("the record {key:?} fails its checksum"));
        found.map(|bytes| bytes.ok_or_else(failure)).transpose()
    }

    pub fn game_keys(&self) -> Result<Vec<String>, Fault> {
        self.view(|all| {
            let Some(table) = game_table(all)? else { return Ok(Vec::new()) };
            table.iter()?.map(|entry| Ok(entry?.0.value().to_owned())).collect()
        })
    }

    fn view<T>(
        &self,
        look: impl Fn(&ReadTransaction) -> Result<T, redb::Error>,
    ) -> Result<T, Fault> {
        let attempt = |connection: &Option<Connection>| {
            let transaction = match connection.as_ref().ok_or(redb::Error::PreviousIo)? {
                Connection::Reading(database) => database.begin_read(),
                Connection::Writing(database) => database.begin_read(),
            };
            look(&transaction?)
        };
        match guarded(|| Ok(attempt(&self.database.read())))? {
            // One failure spoils the connection for all, until it is made anew.
            Err(redb::Error::PreviousIo) => {
                let connection = &mut *self.database.write();
                self.connect(connection, false).and_then(|()| guarded(|| attempt(connection)))
            }
            other => Ok(other?),
        }
    }

    /// Makes `changes` and adds `records`, all at once or not at all.
    pub fn write(
        &self,
        changes: &Transaction,
        records: impl Iterator<Item = (u64, Vec<u8>)>,
    ) -> Result<(), Fault> {
        if self.access == Access::Read {
            return Err(Fault::ReadOnly);
        }
        let write = || {
            let mut connection = self.database.write();
            if !matches!(*connection, Some(Connection::Writing(_))) {
                self.connect(&mut connection, true)?;
            }
            let connection = RwLockWriteGuard::downgrade(connection);
            guarded(|| {
                let Some(Connection::Writing(database)) = &*connection else {
                    return Err(redb::Error::PreviousIo);
                };
                let mut transaction = database.begin_write()?;
                // After a crash the file then opens at once, with no need to read it all.
                transaction.set_quick_repair(true);
                let mut table = transaction.open_table(TABLE)?;
                if let Some(kept) = changes.kept_ids {
                    table.retain(|id, _| kept.contains(id))?;
                }
                for (id, bytes) in records {
                    table.insert(id, &*seal(id, &bytes))?;
                }
                drop(table);
                changes.write_game_records(&transaction)?;
                Ok(transaction.commit()?)
            })
        };
        write()
            .and_then(|()| self.take_name())
            .inspect_err(|_| _ = self.connect(&mut self.database.write(), false))?;
        // The header says which format a world has, so the save is whole without this. It is here so that
        // an earlier release calls the file newer and not damaged, and the next save tries again.
        _ = self.file.stamp_version();
        Ok(())
    }

    fn take_name(&self) -> Result<(), Fault> {
        let unnamed = &mut *self.unnamed.lock();
        let Some(name) = unnamed.take() else { return Ok(()) };
        naming::rename_new(name, &self.absolute_path).map_err(|refusal| {
            *unnamed = Some(refusal.path);
            refusal.error
        })?;
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        close(self.database.get_mut());
        // A process that another thread is just starting shares the file, so closing it would not do.
        _ = self.lock.unlock();
    }
}
