//! Tells one build of the product from another.

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

/// The linker puts the notes right after the program's headers.
const HEAD_BYTES: u64 = 4096;
/// In an ELF note, what follows the two lengths: the type `NT_GNU_BUILD_ID`, and the owner.
const NOTE: &[u8] = b"\x03\0\0\0GNU\0";

/// Where the linker gave the program an id, a copy of it is the same build. Elsewhere its size and time stand for that.
pub fn build_id() -> u128 {
    static ID: LazyLock<u128> = LazyLock::new(|| {
        let (program, mut head) = (std::env::current_exe().and_then(File::open).ok(), Vec::new());
        program.iter().for_each(|program| _ = program.take(HEAD_BYTES).read_to_end(&mut head));
        let linked = linker_id(&head);
        let file = program.filter(|_| linked.is_none()).and_then(|program| program.metadata().ok());
        crate::digest(&(env!("CARGO_PKG_VERSION"), linked, file.map(|file| (file.len(), file.modified().ok()))))
    });
    *ID
}

fn linker_id(head: &[u8]) -> Option<&[u8]> {
    let at = head.starts_with(b"\x7fELF").then(|| head.windows(NOTE.len()).position(|bytes| bytes == NOTE))??;
    let length = u32::from_le_bytes(*head[..at].last_chunk()?) as usize;
    head[at + NOTE.len()..].get(..length).filter(|id| id.len() >= 8)
}

#[test]
fn the_id_is_that_of_the_note_and_other_formats_have_none() {
    let notes = b"\x04\0\0\0\x04\0\0\0\x01\0\0\0GNU\0abi \x04\0\0\0\x08\0\0\0\x03\0\0\0GNU\x0012345678more";
    assert_eq!(linker_id(&[b"\x7fELF", &notes[..]].concat()), Some(&b"12345678"[..]));
    assert_eq!(linker_id(&[b"\x7fELF", &notes[..40]].concat()), None);
    assert_eq!(linker_id(&[b"MZ", &notes[..]].concat()), None);
}
