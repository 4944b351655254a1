//! Call, type-flow and inheritance edges.

use super::{Graph, try_run};
use crate::support::{Project, stderr};

#[test]
fn python_calls_follow_aliases_reexports_and_inheritance() {
    let graph = Graph::of(&[
        ("bank/__init__.py", "from .account import Savings as Deposit\n"),
        (
            "bank/account.py",
            "class Account:\n  def __init__(self): pass\n  def pay(self): self.fee()\n  def fee(self): pass\nclass Savings(Account):\n  def fee(self): super().fee()\n",
        ),
        (
            "app.py",
            "import bank as b\nfrom bank.account import Account\ndef run(): b.Deposit().pay()\ndef show(all: list[Account]): pass\n",
        ),
    ]);
    assert_eq!(
        graph.edges("CALLS"),
        [
            "Account.pay -> Account.fee",
            "Account.pay -> Savings.fee 0.3",
            "Savings.fee -> Account.fee",
            "run -> Account.__init__",
            "run -> Account.pay"
        ]
    );
    assert_eq!(graph.edges("INHERITS_FROM"), ["Savings -> Account"]);
    assert_eq!(graph.edges("TYPE_FLOW"), ["show -> Account"]);
}

#[test]
fn python_calls_follow_assignments_arguments_and_results() {
    let graph = Graph::of(&[(
        "a.py",
        "def a(): pass\ndef b(): pass\ndef c(): pass\ndef give(): return b\ndef take(f): f()\n\
         def run():\n  x = c\n  x = a\n  x()\n  give()()\n  take({'k': c, 'other': a}['k'])\n",
    )]);
    assert_eq!(graph.edges("CALLS"), ["run -> a", "run -> b", "run -> give", "run -> take", "take -> c"]);
}

#[test]
fn a_method_of_an_unknown_object_is_guessed_by_its_name() {
    let graph = Graph::of(&[
        ("a.py", "class A:\n  def only(self): pass\n  def both(self): pass\nclass B:\n  def both(self): pass\n"),
        ("b.py", "import a\ndef run(x):\n  x.only()\n  x.both()\n  x.strip()\n"),
    ]);
    assert_eq!(graph.edges("CALLS"), ["run -> A.both 0.3", "run -> A.only 0.6", "run -> B.both 0.3"]);
    assert_eq!(graph.unresolved("BROKEN_CALL"), [""; 0]);
}

#[test]
fn broken_calls_are_counted_for_each_file() {
    let graph = Graph::of(&[
        ("a.py", "class A: pass\n"),
        (
            "b.py",
            "import a, os\nfrom .lost import f\ndef run():\n  a.gone()\n  a.A().absent()\n  f()\n  nowhere()\n  os.getcwd()\n  len([])\n",
        ),
    ]);
    assert_eq!(graph.unresolved("BROKEN_CALL"), ["a.gone", "absent", "f", "nowhere"]);
    assert!(graph.edges("CALLS").contains(&"run -> a.py 0.6".to_owned()));
    assert_eq!(graph.list("files")[1]["broken_call_count"], 4);
    assert_eq!(graph.list("files")[1]["phantom_import_count"], 1);
}

#[test]
fn a_supplied_call_graph_is_merged() {
    let project = Project::new(&[("src/app/a.py", "def hidden(): pass\ndef run(): eval('hidden()')\n")]);
    let supplied = project.root.path().join("calls.json");
    std::fs::write(&supplied, r#"{"app.a.run": ["app.a.hidden", "<builtin>.eval"]}"#).unwrap();
    let flags = ["--call-graph", supplied.to_str().unwrap()];
    assert_eq!(Graph::with(&project, &flags).edges("CALLS"), ["run -> hidden"]);

    std::fs::write(&supplied, "[1]").unwrap();
    assert!(stderr(&try_run(&project, "graph", &flags)).contains("calls.json: not a call graph"));
}

#[test]
fn javascript_calls_cross_commonjs_and_prototypes() {
    let graph = Graph::of(&[
        (
            "cart.js",
            "function Cart() {}\nCart.prototype.add = function () { this.total(); };\nCart.prototype.total = function () {};\nmodule.exports = Cart;\n",
        ),
        ("tax.js", "const rate = () => 1;\nmodule.exports = { rate };\nexports.due = function () {};\n"),
        (
            "app.js",
            "const Cart = require('./cart');\nconst { rate: r } = require('./tax');\nfunction run() { new Cart().add(); [1].forEach(() => r()); require('./tax').due(); }\n",
        ),
    ]);
    assert_eq!(
        graph.edges("CALLS"),
        ["Cart.add -> Cart.total", "run -> Cart", "run -> Cart.add", "run -> due", "run -> rate"]
    );
    assert_eq!(graph.edges("TYPE_FLOW"), [""; 0]);
}

#[test]
fn typescript_calls_follow_types_and_barrels() {
    let graph = Graph::of(&[
        (
            "lib/repo.ts",
            "export interface Store { save(): void }\nexport default class Repo implements Store { save() {} }\n",
        ),
        ("lib/index.ts", "export * from './repo';\nexport { default as Sql } from './repo';\n"),
        (
            "app.ts",
            "import { Store, Sql } from './lib';\nclass App { constructor(private all: Store[]) {}\n run() { for (const s of this.all) s.save(); } }\nfunction one() { new Sql().save(); }\n",
        ),
    ]);
    assert_eq!(
        graph.edges("CALLS"),
        ["App.run -> Repo.save 0.3", "App.run -> Store.save", "one -> Repo", "one -> Repo.save"]
    );
    assert_eq!(graph.edges("TYPE_FLOW"), ["App -> Store", "App.constructor -> Store"]);
}

#[test]
fn a_callback_takes_its_types_from_its_place_and_a_barrel_may_be_imported_by_its_own_files() {
    let graph = Graph::of(&[
        ("all.ts", "export * from './cart';\nexport * from './use';\n"),
        ("cart.ts", "export class Cart { add() {} }\nexport function open(work: (cart: Cart) => void) {}\n"),
        ("use.ts", "import { open } from './all';\nfunction run() { open((cart) => cart.add()); }\n"),
    ]);
    assert_eq!(graph.edges("CALLS"), ["run -> Cart.add", "run -> open"]);
}

#[test]
fn go_calls_follow_embedding_and_interfaces() {
    let graph = Graph::of(&[
        ("go.mod", "module shop\n"),
        (
            "db/db.go",
            "package db\ntype Base struct{}\ntype Repo struct{ Base }\nfunc Open() (*Repo, error) { return nil, nil }\n",
        ),
        ("db/save.go", "package db\nfunc (b *Base) Save() {}\n"),
        (
            "main.go",
            "package main\nimport \"shop/db\"\ntype Saver interface{ Save() }\nfunc main() {\n db, _ := db.Open()\n db.Save()\n}\nfunc keep(s Saver) { s.Save() }\n",
        ),
    ]);
    assert_eq!(
        graph.edges("CALLS"),
        ["keep -> Base.Save 0.3", "keep -> Saver.Save", "main -> Base.Save", "main -> Open"]
    );
    assert_eq!(graph.edges("INHERITS_FROM"), ["Base -> Saver 0.6", "Repo -> Base", "Repo -> Saver 0.6"]);
}

#[test]
fn java_calls_choose_among_overloads() {
    let graph = Graph::of(&[
        (
            "Log.java",
            "package p;\nclass Log {\n void put(int n) { number(); }\n void put(String s) { }\n static void number() {}\n}\n",
        ),
        (
            "App.java",
            "package p;\nclass App extends Log {\n java.util.List<Log> logs;\n App() { super(); }\n void run() { logs.get(0).put(\"a\"); int number = 1; number(); missing(); }\n}\n",
        ),
    ]);
    assert_eq!(graph.edges("CALLS"), ["App.run -> Log.number", "App.run -> Log.put", "Log.put -> Log.number"]);
    let text = graph.list("nodes").iter().find(|node| node["symbol"] == "Log.put" && node["start_line"] == 4).unwrap();
    assert!(graph.list("edges").iter().any(|edge| edge["type"] == "CALLS" && edge["target"] == text["id"]));
    assert_eq!(graph.unresolved("BROKEN_CALL"), ["missing"]);
}

#[test]
fn rust_calls_follow_impls_options_and_macros() {
    let graph = Graph::of(&[
        (
            "src/cart.rs",
            "pub struct Cart;\npub trait Priced { fn price(&self) -> u32; }\nimpl Cart { pub fn find() -> Option<Self> { None } }\nimpl Priced for Cart { fn price(&self) -> u32 { 1 } }\n",
        ),
        (
            "src/main.rs",
            "mod cart;\nuse cart::Cart as Basket;\nfn main() { if let Some(c) = Basket::find() { println!(\"{}\", c.price()); } }\n",
        ),
    ]);
    assert_eq!(graph.edges("CALLS"), ["main -> Cart.find", "main -> Cart.price"]);
    assert_eq!(graph.edges("INHERITS_FROM"), ["Cart -> Priced"]);
}

#[test]
fn ruby_calls_follow_mixins_and_reopened_modules() {
    let graph = Graph::of(&[
        ("tax.rb", "module Shop\n module Taxed\n  def tax; end\n end\nend\n"),
        (
            "cart.rb",
            "module Shop\n class Cart\n  include Taxed\n  def initialize; end\n  def total; tax; end\n end\nend\ndef run\n Shop::Cart.new.total\nend\n",
        ),
    ]);
    assert_eq!(
        graph.edges("CALLS"),
        ["Shop.Cart.total -> Shop.Taxed.tax", "run -> Shop.Cart.initialize", "run -> Shop.Cart.total"]
    );
}

#[test]
fn c_calls_reach_definitions_through_headers_and_macros() {
    let graph = Graph::of(&[
        ("tax.h", "int rate(void);\n#define DUE(x) ((x) * rate())\n"),
        ("tax.c", "static int own(void) { return 1; }\nint rate(void) { return own(); }\n"),
        ("cart.hpp", "namespace shop { class Cart { public: Cart(int n); int total() const; }; }\n"),
        (
            "cart.cpp",
            "#include \"tax.h\"\nnamespace shop { Cart::Cart(int n) {}\nint Cart::total() const { return DUE(2); } }\n",
        ),
        ("main.cpp", "int main() { shop::Cart cart(1); own(); return cart.total(); }\n"),
    ]);
    assert_eq!(graph.edges("CALLS"), ["Cart.total -> rate", "main -> Cart.Cart", "main -> Cart.total", "rate -> own"]);
}
