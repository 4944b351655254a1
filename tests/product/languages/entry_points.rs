//! `main`, routes and command handlers.

use crate::support::Project;

#[test]
fn mains_routes_and_commands_are_entry_points() {
    let project = Project::new(&[
        (
            "a.py",
            "@app.route('/pay', methods=['POST'])\ndef pay(amount):\n  if amount < 1: raise ValueError('Too small')\n@click.command()\ndef sync(): pass\ndef helper(): pass\nif __name__ == '__main__': sync()\n",
        ),
        (
            "b.js",
            "app.get('/orders', (req, res) => { res.send(1); });\nfunction list() {}\nprogram.command('list <x>').action(list);\ncache.get('/key');\n",
        ),
        (
            "c.go",
            "package main\nfunc health() {}\nvar add = &cobra.Command{Use: \"add\", Run: func() {}}\nfunc main() { http.HandleFunc(\"/health\", health) }\n",
        ),
        (
            "d.java",
            "@RequestMapping(\"/api\") class Api {\n @PutMapping(\"/x\") void put() {}\n public static void main(String[] args) {}\n}\n",
        ),
        ("e.rs", "fn show() {}\nfn main() { Router::new().route(\"/show\", get(show)); }\n"),
        ("f.rb", "post '/login' do\n 1\nend\n"),
        ("tests/test_a.py", "def main(): pass\n"),
    ]);
    let validation = project.extract(&[]);
    let entries = validation["entry_points"].as_array().unwrap();
    let told = |entry: &serde_json::Value| {
        let parts = [&entry["kind"], &entry["symbol"], &entry["io_contract"]["inputs"][0]];
        parts.map(|part| part.as_str().unwrap_or("-")).join(", ")
    };
    let mut found: Vec<String> = entries.iter().map(told).collect();
    found.sort();
    assert_eq!(
        found,
        [
            "command, command add, command add",
            "command, list, command list",
            "command, sync, command sync",
            "main, Api.main, arguments",
            "main, a, -",
            "main, main, -",
            "main, main, -",
            "route, Api.put, PUT /api/x",
            "route, GET /orders, GET /orders",
            "route, POST /login, POST /login",
            "route, health, ANY /health",
            "route, pay, POST /pay",
            "route, show, GET /show",
        ]
    );
    let pay = entries.iter().find(|entry| entry["symbol"] == "pay").unwrap();
    assert_eq!(pay["io_contract"]["errors"][0], "an error: \"Too small\"");
}
