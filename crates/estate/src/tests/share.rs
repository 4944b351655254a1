//! An estate whose programs are read by peers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use shallflow_settings::Settings;

use super::fuzz::{mutate, seeds};
use crate::{Estate, Peer, Peers};

type Files = Vec<(String, Option<Vec<u8>>)>;

/// Two peers in this process, with a seat for every program. They are lost after so many replies.
#[derive(Default)]
struct Nearby {
    peers: [Mutex<Peer>; 2],
    replies: Mutex<VecDeque<(usize, Vec<u8>)>>,
    replies_left: Mutex<usize>,
}

impl Peers for Nearby {
    fn seats(&self) -> Vec<usize> {
        [0, 1].repeat(100)
    }

    fn send(&self, process: usize, ticket: usize, request: Vec<u8>) {
        let work = self.peers[process].lock().unwrap().take(&request).unwrap();
        self.replies.lock().unwrap().extend(work.map(|read| (ticket, read())));
    }

    fn reply(&self) -> Option<(usize, Vec<u8>)> {
        let mut left = self.replies_left.lock().unwrap();
        *left = left.checked_sub(1)?;
        self.replies.lock().unwrap().pop_front()
    }
}

/// Gives the number of programs that were read here, once the result is known to be that of one process.
fn share(files: &Files, settings: &Settings, replies: usize) -> usize {
    let gated = Arc::new(Mutex::new(0));
    let count = gated.clone();
    let mut shared = Estate::in_memory(settings).unwrap().with_gate(Arc::new(move |derivation| {
        *count.lock().unwrap() += 1;
        shallflow_check::check(derivation)
    }));
    shared.share_with(Arc::new(Nearby { replies_left: replies.into(), ..Nearby::default() }));
    assert!(shared.apply(files.clone()).unwrap() == Estate::in_memory(settings).unwrap().apply(files.clone()).unwrap());
    *gated.lock().unwrap()
}

fn program(name: &str, code: &str) -> (String, Option<Vec<u8>>) {
    let text = format!(
        ">>SOURCE FREE\nPROGRAM-ID. {name}.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\nCOPY {name}.\n\
         PROCEDURE DIVISION.\nADD 1 TO FEE.\n{code}\nEND PROGRAM {name}.\n"
    );
    (format!("cbl/{name}.cbl"), Some(text.into_bytes()))
}

#[test]
fn a_reading_is_the_same_wherever_it_is_made() {
    let (seeds, mut rng) = (seeds(), Rng::with_seed(23));
    let mut files: Files = seeds.iter().map(|(path, bytes)| (path.clone(), Some(bytes.clone()))).collect();
    for setting in ["cobol.dialect=ibm", "cobol.dialect=gnucobol", "source.max_node_tokens=50"] {
        share(&files, &Settings::with(&[setting]).unwrap(), usize::MAX);
        for _ in 0..5 {
            let (path, bytes) = &seeds[rng.usize(..seeds.len())];
            files.push((format!("old/{path}"), Some(mutate(bytes, &seeds, &mut rng))));
        }
    }
}

#[test]
fn a_program_is_read_here_if_it_copies_a_program_or_its_peer_is_lost() {
    let record = |name| (format!("cpy/{name}.cpy"), Some(b">>SOURCE FREE\n01 FEE PIC 9.\n".to_vec()));
    let (mut files, settings) =
        (vec![program("A", ""), program("B", ""), record("A"), record("B")], Settings::default());
    assert_eq!(share(&files, &settings, usize::MAX), 0);
    assert_eq!(share(&files, &settings, 1), 1);
    files.extend([program("OUTER", "COPY 'B.cbl'."), record("OUTER")]);
    assert!(share(&files, &settings, usize::MAX) > 0);
}
