//! Finds the file that a URDF names.

use crate::error::Result;
use crate::{ensure, fail};
use std::env;
use std::path::{Path, PathBuf};

pub fn find(name: &str, search_paths: &[PathBuf]) -> Result<PathBuf> {
    let candidates = match name.split_once("://") {
        Some(("package", rest)) => in_package(rest.trim_start_matches('/'), search_paths),
        // file:///C:/folder
        Some(("file", rest)) if cfg!(windows) && rest.get(2..3) == Some(":") => {
            plain(rest.trim_start_matches('/'), search_paths)
        }
        Some(("file", rest)) => plain(rest, search_paths),
        Some(_) => {
            return Err(fail!(File, "\"{name}\" is not a path, package:// or file://"));
        }
        None => plain(name, search_paths),
    };
    ensure!(!candidates.is_empty(), File, "\"{name}\" was not found: give a search path");
    let found = candidates.iter().find(|path| path.is_file());
    let found =
        found.ok_or_else(|| fail!(File, "\"{name}\" was not found; tried {candidates:?}"))?;
    Ok(found.clone())
}

fn plain(name: &str, search_paths: &[PathBuf]) -> Vec<PathBuf> {
    if Path::new(name).has_root() {
        return vec![name.into()];
    }
    search_paths.iter().map(|folder| folder.join(name)).collect()
}

fn in_package(name: &str, search_paths: &[PathBuf]) -> Vec<PathBuf> {
    let (package, rest) = name.split_once('/').unwrap_or((name, ""));
    let rest = rest.trim_start_matches('/');
    let ament = listed_in("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
    let mut candidates = Vec::new();
    for folder in search_paths.iter().cloned().chain(listed_in("ROS_PACKAGE_PATH")).chain(ament) {
        candidates.push(folder.join(package).join(rest));
        // The second test is for "." and "urdf/..".
        if folder.ends_with(package) || folder.canonicalize().is_ok_and(|it| it.ends_with(package))
        {
            candidates.push(folder.join(rest));
        }
    }
    candidates
}

fn listed_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}
