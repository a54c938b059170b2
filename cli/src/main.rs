//! The `reins` command.

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

fn main() {
    println!("{} has {} files", embedded::EXTENSION_ID, embedded::EXTENSION.len());
}
