//! Finds the files that a URDF names.

use super::packages::{Crawl, Folder};
use super::text::percent_decoded;
use crate::error::Result;
use crate::{ensure, fail};
use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

/// Lasts for one robot, so each path is crawled at most once for it.
pub struct Finder<'a> {
    search_paths: &'a [PathBuf],
    crawls: HashMap<PathBuf, Crawl>,
}

impl<'a> Finder<'a> {
    pub fn new(search_paths: &'a [PathBuf]) -> Self {
        Self { search_paths, crawls: HashMap::new() }
    }

    pub fn find(&mut self, name: &str) -> Result<PathBuf> {
        let mut tried = Tried::default();
        let found = match name.split_once("://") {
            Some((scheme @ ("package" | "model"), path)) => {
                let path = path.trim_start_matches('/');
                let (package, rest) = path.split_once('/').unwrap_or((path, ""));
                let mut models = Vec::new();
                if scheme == "model" {
                    models = ["GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH"].map(listed_in).concat();
                }
                let package = percent_decoded(package)?;
                let rest = rest.trim_start_matches('/');
                let spellings = [rest, &percent_decoded(rest)?];
                self.in_package(&package, &models, &mut |folder| tried.under(folder, &spellings))?
            }
            Some(("file", mut path)) => {
                path =
                    path.strip_prefix("localhost").filter(|it| it.starts_with('/')).unwrap_or(path);
                // file:///C:/folder
                if cfg!(windows) && path.get(2..3) == Some(":") {
                    path = path.trim_start_matches('/');
                }
                self.plain(&[path, &percent_decoded(path)?], &mut tried)
            }
            Some(_) => {
                return Err(fail!(
                    File,
                    "\"{name}\" is not a path, package://, model:// or file://"
                ));
            }
            None => self.plain(&[name], &mut tried),
        };
        ensure!(!tried.0.is_empty(), File, "\"{name}\" was not found: give a search path");
        found.ok_or_else(|| fail!(File, "\"{name}\" was not found; tried {:?}", tried.0))
    }

    fn plain(&self, spellings: &[&str], tried: &mut Tried) -> Option<PathBuf> {
        if Path::new(spellings[0]).has_root() {
            return tried.under(Path::new(""), spellings);
        }
        self.search_paths.iter().find_map(|folder| tried.under(folder, spellings))
    }

    /// The first true package of the name ends the search even if it lacks the file, since a
    /// later copy may be stale. A folder that only has the name counts if it has the file.
    fn in_package(
        &mut self,
        package: &str,
        models: &[PathBuf],
        file_under: &mut dyn FnMut(&Path) -> Option<PathBuf>,
    ) -> Result<Option<PathBuf>> {
        let mut last_resorts: Vec<_> = models.iter().map(|path| path.join(package)).collect();
        for path in self.search_paths.iter().cloned().chain(listed_in("ROS_PACKAGE_PATH")) {
            // The second test is for "." and "urdf/..".
            let has_name = path.ends_with(package)
                || path.canonicalize().is_ok_and(|it| it.ends_with(package));
            for folder in [path.join(package)].into_iter().chain(has_name.then(|| path.clone())) {
                match Folder::at(&folder)? {
                    Folder::Package(name) if name == package => return Ok(file_under(&folder)),
                    Folder::Plain => {
                        if let Some(file) = file_under(&folder) {
                            return Ok(Some(file));
                        }
                    }
                    _ => last_resorts.push(folder),
                }
            }
            let crawl = self.crawls.entry(path.clone()).or_insert_with(|| Crawl::new(&path));
            if let Some(folder) =
                crawl.find(package).map_err(|error| error.within(path.display()))?
            {
                return Ok(file_under(&folder));
            }
        }
        for share in listed_in("AMENT_PREFIX_PATH").iter().map(|prefix| prefix.join("share")) {
            if share.join("ament_index/resource_index/packages").join(package).is_file() {
                return Ok(file_under(&share.join(package)));
            }
            last_resorts.push(share.join(package));
        }
        Ok(last_resorts.iter().find_map(|folder| file_under(folder)))
    }
}

/// The places looked at so far, for the error.
#[derive(Default)]
struct Tried(Vec<PathBuf>);

impl Tried {
    fn under(&mut self, folder: &Path, spellings: &[&str]) -> Option<PathBuf> {
        spellings.iter().map(|name| folder.join(name)).find(|file| {
            if self.0.last() != Some(file) {
                self.0.push(file.clone());
            }
            file.is_file()
        })
    }
}

fn listed_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}
