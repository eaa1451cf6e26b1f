//! Makes a drive C: from a ZIP or from loose files, and a ZIP from a drive.

use engine::drive::{DriveFile, DriveFiles, LocalTime, path_text};
use engine::error::Result;
use fgodmom::container::{self, Member, to_zip};
use godmom_core::{dos_names, starters};
use sha2::{Digest, Sha256};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

/// The files in a ZIP, under the names that they have there.
#[wasm_bindgen]
pub fn unzip(bytes: &[u8]) -> Result<Ts<DriveFiles>> {
    let file = |Member { path, contents, modified }| {
        (
            path,
            contents.map(|bytes| DriveFile { bytes: bytes.into(), modified: modified.map(LocalTime::from) }),
        )
    };
    Ok(DriveFiles(container::unzip(bytes)?.into_iter().map(file).collect()).into_ts()?)
}

/// `files` under the names that the command line gives to the files of a folder. With `unwraps`, a folder that holds
/// all of them is left out, and they move to the top.
#[wasm_bindgen(js_name = withDosNames)]
pub fn with_dos_names(files: Ts<DriveFiles>, unwraps: bool) -> Result<Ts<DriveFiles>> {
    let files = files.to_rust()?.0;
    let paths: Vec<_> = files.iter().map(|(path, file)| (&path[..], file.is_some())).collect();
    let named = dos_names::assign_paths(&paths, unwraps).into_iter();
    let named = named.map(|(path, index)| (path_text(&path), index.and_then(|index| files[index].1.clone())));
    Ok(DriveFiles(named.collect()).into_ts()?)
}

/// Which of the programs at `paths` starts the game called `title`, if that is clear.
#[wasm_bindgen(js_name = obviousStarter)]
pub fn obvious_starter(paths: Vec<String>, title: &str) -> Option<String> {
    starters::obvious(&paths, title).map(|index| paths[index].clone())
}

/// A hash of the files' names and bytes, by which the page knows that it has been given the same ones before.
#[wasm_bindgen]
pub fn fingerprint(files: Ts<DriveFiles>) -> Result<String> {
    let mut hash = Sha256::new();
    for (path, bytes) in files.to_rust()?.files() {
        hash.update(format!("{path}:{}:", bytes.len()));
        hash.update(bytes);
    }
    Ok(format!("{:.16x}", hash.finalize()))
}

#[wasm_bindgen]
pub fn zip(files: Ts<DriveFiles>) -> Result<Vec<u8>> {
    let member = |(path, file): (String, Option<DriveFile>)| Member {
        path: path.replace('\\', "/"),
        modified: file.as_ref().and_then(|file| file.modified?.stamp()),
        contents: file.map(|file| file.bytes.into_vec()),
    };
    Ok(to_zip(files.to_rust()?.0.into_iter().map(member))?)
}
