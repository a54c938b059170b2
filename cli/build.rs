//! Builds the extension, and writes `embedded.rs`, which puts its files in the binary.

use std::{
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

const TARGET: &str = "wasm32-unknown-unknown";

/// Each WebAssembly package, and the bundle that its output joins.
const PACKAGES: &[(&str, &str)] = &[
    ("reins-worker", "extension"),
    ("reins-popup", "extension"),
    ("reins-dashboard", "dashboard"),
];
/// Each folder of plain files, and the bundle that it joins.
const STATIC_FILES: &[(&str, &str)] = &[
    ("extension/static", "extension"),
    ("views/static", "extension"),
    ("dashboard/static", "dashboard"),
    ("views/static", "dashboard"),
];
/// Each becomes a constant in `embedded.rs`, with its name in capitals.
const BUNDLES: &[&str] = &["extension", "dashboard"];
const SOURCES: &[&str] =
    &["dashboard", "extension", "manifest", "shared", "views", "Cargo.toml", "Cargo.lock"];

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    if !has_wasm_target()? {
        println!(
            "cargo::error=the {TARGET} target is missing. Run `rustup target add {TARGET}`, or \
             build with scripts/cargo"
        );
        return Ok(());
    }

    link_statically(&out.join("static"))?;

    let bundles = out.join("bundles");
    if bundles.exists() {
        fs::remove_dir_all(&bundles)?;
    }
    build_wasm(root, &out, &bundles)?;
    for (folder, bundle) in STATIC_FILES {
        for (name, path) in files_in(&root.join(folder))? {
            let copy = bundles.join(bundle).join(name);
            fs::create_dir_all(copy.parent().context("no folder")?)?;
            fs::copy(path, copy)?;
        }
    }
    let extension = bundles.join("extension");
    fs::write(extension.join("page.js"), page_script(&root.join("extension/page"))?)?;
    let id = write_manifest(&root.join("manifest"), &extension)?;

    let mut code = format!("pub const EXTENSION_ID: &str = {id:?};\n");
    for bundle in BUNDLES {
        writeln!(code, "pub static {}: &[(&str, &[u8])] = &[", bundle.to_uppercase())?;
        for (name, path) in files_in(&bundles.join(bundle))? {
            writeln!(code, "    ({name:?}, include_bytes!({path:?})),")?;
        }
        code.push_str("];\n");
    }
    Ok(fs::write(out.join("embedded.rs"), code)?)
}

/// Loading shared libraries and relocating take a quarter of a command's time, so a release build
/// for GNU/Linux does neither. `crt-static` would also apply to the procedural macros and break
/// them; here linker scripts stand in for the shared libraries that `rustc` asks for.
fn link_statically(scripts: &Path) -> Result<()> {
    let target = env::var("TARGET")?;
    if env::var("PROFILE")? != "release"
        || !target.ends_with("linux-gnu")
        || target != env::var("HOST")?
    {
        return Ok(());
    }
    let linker = env::var("RUSTC_LINKER").unwrap_or("cc".into());
    let libc = Command::new(linker).arg("-print-file-name=libc.a").output()?.stdout;
    if !Path::new(String::from_utf8(libc)?.trim()).is_absolute() {
        return Ok(());
    }
    fs::create_dir_all(scripts)?;
    for name in ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"] {
        let archives = "-l:libm.a -l:libutil.a -l:librt.a -l:libdl.a -l:libpthread.a -l:libc.a";
        fs::write(
            scripts.join(format!("lib{name}.so")),
            format!("GROUP({archives} -lgcc_eh -lgcc)"),
        )?;
    }
    println!("cargo::rustc-link-search={}", scripts.display());
    println!("cargo::rustc-link-arg=-static\ncargo::rustc-link-arg=-no-pie");
    Ok(())
}

fn has_wasm_target() -> Result<bool> {
    let asked = ["--print", "target-libdir", "--target", TARGET];
    let libraries = Command::new(env::var("RUSTC")?).args(asked).output()?.stdout;
    Ok(Path::new(String::from_utf8(libraries)?.trim()).is_dir())
}

fn build_wasm(root: &Path, out: &Path, bundles: &Path) -> Result<()> {
    let profile = if env::var("PROFILE")? == "release" { "wasm" } else { "wasm-dev" };
    // Beside Cargo's `build` folder, so that check, clippy and build share one result.
    let target_dir = out.ancestors().nth(3).context("no target folder")?.join("wasm");
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .args(PACKAGES.iter().flat_map(|(package, _)| ["--package", package]))
        // These are meant for the outer build.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the WebAssembly build failed");

    for (package, bundle) in PACKAGES {
        let file = format!("{}.wasm", package.replace('-', "_"));
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(target_dir.join(TARGET).join(profile).join(file))
            .web(true)?
            .typescript(false)
            .omit_default_module_path(false)
            .generate(bundles.join(bundle))?;
    }
    Ok(())
}

/// The files below a folder, in name order, each with its name relative to the folder.
fn files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() && !path.to_string_lossy().ends_with(".d.ts") {
            files.push((path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"), path));
        }
    }
    Ok(files)
}

/// The page script's files as one, which does nothing in a document that already runs it.
fn page_script(folder: &Path) -> Result<String> {
    let mut files = files_in(folder)?;
    files.retain(|(name, _)| name.ends_with(".js"));
    files.sort_by_key(|(name, _)| name == "main.js");
    let parts: Result<String, _> = files.iter().map(|(_, path)| fs::read_to_string(path)).collect();
    let start = "\"use strict\";\nif (globalThis.reinsAlive?.()) return;";
    Ok(format!("(() => {{\n{start}\n{}}})();\n", parts?))
}

/// Returns the extension's id, which Chrome derives from the manifest's key.
fn write_manifest(source: &Path, extension: &Path) -> Result<String> {
    let mut manifest: serde_json::Map<String, serde_json::Value> =
        serde_json::from_slice(&fs::read(source.join("extension.json"))?)?;
    manifest.insert("version".into(), env!("CARGO_PKG_VERSION").into());
    fs::write(extension.join("manifest.json"), serde_json::to_string_pretty(&manifest)?)?;
    fs::copy(source.join("managed-schema.json"), extension.join("managed-schema.json"))?;

    let key = manifest.get("key").and_then(|key| key.as_str()).context("no key")?;
    let digest = Sha256::digest(BASE64_STANDARD.decode(key)?);
    let nibbles = digest.iter().take(16).flat_map(|byte| [byte >> 4, byte & 15]);
    Ok(nibbles.map(|nibble| char::from(b'a' + nibble)).collect())
}
