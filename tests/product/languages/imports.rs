//! Import edges by each language's own rules.

use super::Graph;

#[track_caller]
fn check(files: &[(&str, &str)], imports: &[&str], phantoms: &[&str]) {
    let graph = Graph::of(files);
    assert_eq!(graph.edges("IMPORTS"), imports);
    assert_eq!(graph.unresolved("PHANTOM_IMPORT"), phantoms);
}

#[test]
fn python_has_packages_and_relative_imports() {
    check(
        &[
            ("src/shop/__init__.py", "from . import cart\n"),
            (
                "src/shop/cart.py",
                "import json, requests\nfrom .tax import rate\nfrom .gone import x\nimport shop.lost\n",
            ),
            ("src/shop/tax.py", "rate = 1\n"),
            ("src/shop/json.py", ""),
            ("tests/test_cart.py", "from shop.cart import rate\n"),
        ],
        &[
            "src/shop/__init__.py -> src/shop/cart.py",
            "src/shop/cart.py -> src/shop/tax.py",
            "tests/test_cart.py -> src/shop/cart.py",
        ],
        &[".gone", "shop.lost"],
    );
}

#[test]
fn typescript_has_paths_index_files_and_workspaces() {
    check(
        &[
            ("base.json", "{}"),
            (
                "tsconfig.base.json",
                "{ // shared\n \"compilerOptions\": { \"paths\": { \"@app/*\": [\"web/*\"], }, }, }",
            ),
            ("tsconfig.json", r#"{ "extends": "./tsconfig.base" }"#),
            (
                "web/main.ts",
                "import '@app/cart';\nimport './tax.js';\nimport '@shop/money';\nimport 'react';\nimport 'node:fs';\nimport './a.css';\nimport '@app/gone';\nimport './lost';\n",
            ),
            ("web/cart/index.tsx", ""),
            ("web/tax.ts", ""),
            ("money/package.json", r#"{ "name": "@shop/money", "main": "dist/entry.js" }"#),
            ("money/src/entry.ts", ""),
        ],
        &["web/main.ts -> money/src/entry.ts", "web/main.ts -> web/cart/index.tsx", "web/main.ts -> web/tax.ts"],
        &["@app/gone", "./lost"],
    );
}

#[test]
fn go_has_modules() {
    check(
        &[
            ("go.mod", "module example.com/shop\n"),
            (
                "main.go",
                "package main\nimport (\n\"fmt\"\n\"github.com/x/tax\"\n\"example.com/shop/tax\"\n\"example.com/shop/gone\"\n)\n",
            ),
            ("tax/rate.go", "package tax\n"),
            ("tax/rate_test.go", "package tax\n"),
        ],
        &["main.go -> tax/rate.go"],
        &["example.com/shop/gone"],
    );
}

#[test]
fn java_has_packages() {
    check(
        &[
            (
                "a/Cart.java",
                "package com.shop.cart;\nimport java.util.List;\nimport com.google.Gson;\nimport com.shop.tax.Rate;\nimport com.shop.tax.Gone;\nimport com.shop.lost.X;\nclass Cart {}\n",
            ),
            ("b/Rate.java", "package com.shop.tax;\npublic class Rate {}\n"),
        ],
        &["a/Cart.java -> b/Rate.java"],
        &["com.shop.tax.Gone", "com.shop.lost.X"],
    );
}

#[test]
fn rust_has_modules_and_workspaces() {
    check(
        &[
            ("app/Cargo.toml", "[package]\nname = \"app\"\n"),
            ("app/src/main.rs", "mod cart;\nmod gone;\nuse std::fmt;\nuse serde::Serialize;\nfn top() {}\n"),
            ("app/src/cart/mod.rs", "mod line;\nuse shop_tax::rate;\n"),
            ("app/src/cart/line.rs", "use crate::top;\nuse super::lost;\n"),
            ("tax/Cargo.toml", "[package]\nname = \"shop-tax\"\n"),
            ("tax/src/lib.rs", "pub fn rate() {}\n"),
        ],
        &[
            "app/src/cart/line.rs -> app/src/cart/mod.rs",
            "app/src/cart/line.rs -> app/src/main.rs",
            "app/src/cart/mod.rs -> app/src/cart/line.rs",
            "app/src/cart/mod.rs -> tax/src/lib.rs",
            "app/src/main.rs -> app/src/cart/mod.rs",
        ],
        &["super::lost", "gone"],
    );
}

#[test]
fn ruby_has_requires() {
    check(
        &[
            ("lib/shop.rb", "require 'json'\nrequire 'shop/cart'\nrequire 'shop/lost'\n"),
            ("lib/shop/cart.rb", "require_relative 'json'\nrequire_relative 'gone'\n"),
            ("lib/shop/json.rb", ""),
        ],
        &["lib/shop.rb -> lib/shop/cart.rb", "lib/shop/cart.rb -> lib/shop/json.rb"],
        &["shop/lost", "gone"],
    );
}

#[test]
fn c_has_include_paths() {
    check(
        &[
            ("compile_commands.json", r#"[{ "directory": "/ci/shop/build", "command": "cc -I../second -c main.c" }]"#),
            (
                "src/main.c",
                "#include <time.h>\n#include \"own.h\"\n#include \"rate.h\"\n#include <shop/tax.h>\n#include \"gone.h\"\n",
            ),
            ("src/own.h", ""),
            ("src/time.h", ""),
            ("first/rate.h", ""),
            ("second/rate.h", ""),
            ("include/shop/tax.h", ""),
        ],
        &["src/main.c -> include/shop/tax.h", "src/main.c -> second/rate.h", "src/main.c -> src/own.h"],
        &["gone.h"],
    );
}
