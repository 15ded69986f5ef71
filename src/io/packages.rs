//! The ROS packages under one folder, by rospkg's rules.

use super::read_bytes;
use super::text::decode;
use super::xml::Document;
use crate::ensure;
use crate::error::{Error, Result};
use crate::memory::push;
use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

/// Files and folders that one crawl may list: a second or so, and far more than a workspace has
/// outside its packages.
pub const MAX_ENTRIES: usize = 1_000_000;
/// What marks a folder of built or installed copies: colcon's, ament's and catkin's.
const OUTPUT_MARKERS: [&str; 3] = ["COLCON_IGNORE", "AMENT_IGNORE", ".catkin"];

pub enum Folder {
    Package(String),
    Ignored,
    Plain,
}

impl Folder {
    pub fn at(path: &Path) -> Result<Self> {
        let has = |name| path.join(name).is_file();
        let own_name = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(if has("CATKIN_IGNORE") {
            Self::Ignored
        } else if has("package.xml") {
            match name_in(&path.join("package.xml")) {
                Err(Error::Memory) => return Err(Error::Memory),
                // One broken manifest must not hide the other packages.
                name => Self::Package(name.unwrap_or_else(|_| own_name())),
            }
        } else if has("manifest.xml") {
            Self::Package(own_name())
        } else {
            Self::Plain
        })
    }
}

fn name_in(manifest: &Path) -> Result<String> {
    let bytes = read_bytes(manifest)?;
    let text = decode(&bytes)?;
    let document = Document::parse(&text)?;
    let name = document.root("package")?.child("name")?.words().next().unwrap_or_default();
    ensure!((1..=255).contains(&name.len()), File, "the name could not be a folder's");
    Ok(String::from_utf8_lossy(name).into_owned())
}

/// Breadth first and in order of name, where rospkg takes the order of the disk. It goes only as
/// far as a look-up needs, and the next one resumes it.
pub struct Crawl {
    waiting: VecDeque<PathBuf>,
    /// Folders with one of `OUTPUT_MARKERS`. rospkg does look in them, but their copies must not
    /// hide the sources.
    put_off: VecDeque<PathBuf>,
    /// With symbolic links resolved, so that a loop of them ends.
    seen: HashSet<PathBuf>,
    packages: HashMap<String, PathBuf>,
    entries: usize,
}

impl Crawl {
    pub fn new(top: &Path) -> Self {
        let top = top.canonicalize().ok();
        Self {
            waiting: top.iter().cloned().collect(),
            put_off: VecDeque::new(),
            seen: top.into_iter().collect(),
            packages: HashMap::new(),
            entries: 0,
        }
    }

    pub fn find(&mut self, package: &str) -> Result<Option<PathBuf>> {
        while !self.packages.contains_key(package) {
            let Some(folder) = self.waiting.pop_front().or_else(|| self.put_off.pop_front()) else {
                return Ok(None);
            };
            match Folder::at(&folder)? {
                Folder::Package(name) => {
                    self.packages.try_reserve(1)?;
                    self.packages.entry(name).or_insert(folder);
                }
                Folder::Plain if !folder.join("rospack_nosubdirs").exists() => {
                    self.list(&folder)?
                }
                _ => {}
            }
        }
        Ok(self.packages.get(package).cloned())
    }

    /// A folder that cannot be read is skipped, as in rospkg.
    fn list(&mut self, folder: &Path) -> Result<()> {
        let mut below = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.entries += 1;
            ensure!(
                self.entries <= MAX_ENTRIES,
                Limit,
                "the search for packages passed the limit of {MAX_ENTRIES} files and folders; \
                 give a path that is nearer to them"
            );
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => push(&mut below, entry.path())?,
                Ok(kind) if kind.is_symlink() => {
                    if let Some(target) = entry.path().canonicalize().ok().filter(|it| it.is_dir())
                    {
                        push(&mut below, target)?;
                    }
                }
                _ => {}
            }
        }
        below.sort_unstable();
        for folder in below {
            self.seen.try_reserve(1)?;
            if self.seen.insert(folder.clone()) {
                let is_put_off = OUTPUT_MARKERS.iter().any(|name| folder.join(name).exists());
                let queue = if is_put_off { &mut self.put_off } else { &mut self.waiting };
                queue.try_reserve(1)?;
                queue.push_back(folder);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crawl_is_resumed_and_bounded() {
        let top = tempfile::tempdir().unwrap();
        for package in ["near", "group/far"] {
            fs::create_dir_all(top.path().join(package)).unwrap();
            fs::write(top.path().join(package).join("manifest.xml"), "").unwrap();
        }
        let mut crawl = Crawl::new(top.path());
        for (package, is_there) in [("far", true), ("near", true), ("none", false), ("far", true)] {
            assert_eq!(crawl.find(package).unwrap().is_some(), is_there);
            assert_eq!(crawl.entries, 3);
        }
        let mut crawl = Crawl { entries: MAX_ENTRIES - 2, ..Crawl::new(top.path()) };
        assert_eq!(crawl.find("far"), Err(Error::Limit));
    }
}
