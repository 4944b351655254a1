//! A warm engine gives the same bytes as a fresh one, whatever is edited.

use std::collections::BTreeMap;

use shallflow::{Engine, Options};

use super::requirements::SHIPPING;

/// Files that lean on others for their constants, their callees and the way to both.
const LINKED: [(&str, &str); 10] = [
    (
        "use.py",
        "from fee import FREE_LIMIT, shipping_fee\ndef main(total):\n  if total > FREE_LIMIT: return shipping_fee(total, 2)\n",
    ),
    (
        "use.ts",
        "import { shippingFee } from '@shop';\nexport function quote(n: number) { if (n > 2) return shippingFee(n, 5); }\n",
    ),
    ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "@shop": ["fee.ts"] } } }"#),
    ("go.mod", "module shop\n"),
    (
        "cmd/main.go",
        "package main\nimport fee \"shop\"\nfunc main() { if total > fee.FreeLimit { fee.ShippingFee(total, 2) } }\n",
    ),
    (
        "Use.java",
        "class Use extends Fee { int quote(int n) { if (n > FREE_LIMIT) return 5; return shippingFee(n, 2); } }\n",
    ),
    ("main.rs", "mod fee;\nuse fee::*;\nfn main() { if total > FREE_LIMIT { shipping_fee(total, 2); } }\n"),
    ("use.rb", "require_relative 'fee'\ndef quote(n)\n shipping_fee(n, 2) if n > FREE_LIMIT\nend\n"),
    ("use.c", "int quote(int n) { if (n > FREE_LIMIT) return shipping_fee(n, 2); return 5; }\n"),
    ("PAY.cbl", "       PROGRAM-ID. PAY.\n       PROCEDURE DIVISION.\n           IF TOTAL > 100 DISPLAY TOTAL.\n"),
];

fn validation(engine: &Engine) -> String {
    let mut bytes = Vec::new();
    engine.write_validation(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn every_edit_gives_what_a_fresh_run_gives() {
    let options = Options::default().set("workers", "1").unwrap();
    let originals: Vec<(&str, &str)> = SHIPPING.into_iter().chain(LINKED).collect();
    let mut files: BTreeMap<&str, String> = originals.iter().map(|(path, text)| (*path, (*text).to_owned())).collect();
    let (mut warm, mut random) = (Engine::in_memory(&options).unwrap(), fastrand::Rng::with_seed(9));
    warm.replace(files.clone()).unwrap();
    for step in 0..2 * originals.len() {
        let (path, original) = originals[step % originals.len()];
        let edited = match random.u8(0..5) {
            0 => None,
            1 => Some(original[..random.usize(..original.len())].to_owned()),
            2 => Some(format!("\n\n{original}")),
            3 => Some(original.replace("ee(", "ees(")),
            _ => Some(original.replace("100", &random.u16(..).to_string())),
        };
        match &edited {
            Some(text) => files.insert(path, text.clone()),
            None => files.remove(path),
        };
        warm.apply([(path, edited)]).unwrap();
        let mut fresh = Engine::in_memory(&options).unwrap();
        fresh.replace(files.clone()).unwrap();
        assert_eq!(validation(&warm), validation(&fresh), "step {step}, {path}");
    }
}

#[test]
fn moving_lines_extracts_nothing_again() {
    let mut engine = Engine::in_memory(&Options::default()).unwrap();
    assert!(engine.replace(SHIPPING).unwrap().extractions() > 0);
    let update = engine.replace(SHIPPING.map(|(path, text)| (path, format!("\n\n{text}")))).unwrap();
    assert_eq!((update.extractions(), update.added().len(), update.removed().len()), (0, 0, 0));
}
