# A user's script, written against this release. `sh -ex` runs it beside a copy of the estate.
# OAI_BASE_URL is a model that answers soundly, but says nothing as `mute` and refutes every claim as `doubter`.
# It leaves each JSON output in json/KIND.json or json/KIND.CASE.json.

exits() {
    expected=$1 && shift && status=0
    "$@" || status=$?
    [ "$status" = "$expected" ]
}
keep() {
    cp "$1/validation.json" "json/validation.$1.json"
    cp "$1/run-metadata.json" "json/run-metadata.$1.json"
}
# The id of the first business rule, or of rule $2, of a paragraph of RENEW.
id_of() {
    grep '"program":"RENEW"' rules/validation.json | grep '"class":"business"' | grep "\"symbol\":\"$1\"" |
        grep -o '"id":"[^"]*' | sed -n "${2:-1}p" | cut -d '"' -f 4
}
mkdir json

shallflow --version | grep '^shallflow [0-9]'
shallflow -V
shallflow -h | grep extract
shallflow help extract | grep -e --out
exits 2 shallflow no-such-command
exits 2 shallflow extract no-such-folder --out none
exits 2 shallflow extract estate --out none --set no_such_setting=1

cp -R estate edited
cp -R estate-before/. edited
shallflow extract edited --out rules
cp -R rules before
shallflow review rules accept "$(id_of CHECK-RENEWALS)" --by Ada --comment 'As it was'
shallflow review rules accept "$(id_of WAIVE-CHARGES)"
cp -R estate/. edited
shallflow extract edited -o rules --workers 2 --extractor rules
keep rules
cp rules/requirements-diff.json json/diff.stored.json
test -s rules/requirements.md
test -s rules/requirements-diff.md
test -s rules/report/index.html

# The estate holds a contradiction, which fails Gate 3.
exits 1 shallflow extract estate --out strict --strict
test -s strict/validation.json
shallflow extract estate/cbl/RENEW.cbl --out one -I estate/cpy --include estate/jcl --processes 1 --process 0
grep -c cpy/LOANREC.cpy one/validation.json

one='estate/cbl/RESERVE.cbl -I estate/cpy --extractor llm'
OAI_MODEL=writer shallflow extract $one --out estimate --estimate | grep '[0-9]'
test ! -e estimate/validation.json
OAI_MODEL=writer OAI_EMBED_MODEL_NAME=embedder shallflow extract $one --out writer --set llm.input_price=2
OAI_MODEL=doubter shallflow extract $one --out doubter
exits 1 env OAI_MODEL=mute shallflow extract $one --out mute
keep writer
keep doubter
keep mute

shallflow watch estate/cbl/RENEW.cbl -o watched --poll 1 &
watch=$!
for tick in $(seq 1800); do
    [ ! -e watched/requirements.md ] && kill -0 $watch || break
    sleep 0.1
done 2> /dev/null
kill -INT $watch
wait $watch
test -s watched/requirements.md

shallflow diff before rules --json > json/diff.json
shallflow diff before rules --format json --plumbing > json/diff.plumbing.json
for format in text markdown md; do shallflow diff before rules --format $format | grep RENEW > /dev/null; done
shallflow diff before rules --markdown | grep '^#'
exits 1 shallflow diff before rules --exit-code
shallflow diff rules rules/validation.json --exit-code

shallflow review rules reword "$(id_of CHECK-RENEWALS)" 'A loan shall be renewed five times at most.' -m Plainer
USER=Ben shallflow review rules reject "$(id_of CHECK-QUEUE)" -m 'No longer wanted'
USERNAME=Cy shallflow review rules accept "$(id_of CHECK-DAMAGE 2)" "$(id_of CHECK-DELAY)"
shallflow review rules reopen "$(id_of CHECK-DELAY)"
shallflow review rules comment "$(id_of SET-PERIOD)" 'Ask the desk'
shallflow review rules | grep Ben
shallflow review rules list --status accepted | grep Cy
shallflow review rules list --json > json/review-list.json
{ printf '['; paste -s -d , rules/review.jsonl; printf ']'; } > json/review-log.json
exits 2 shallflow review rules accept NO-SUCH-ID

for file in rules.csv rules.xlsx rules.reqif rules.feature; do
    shallflow export rules --to $file
    test -s $file
done
shallflow export rules --format CSV --to - --business-only --status accepted,reworded | grep 'five times'
shallflow export rules --format reqif | grep -c ReqIF.ForeignID
shallflow export rules --format gherkin | grep -c @boundary
shallflow review rules import rules.xlsx
printf 'ID,Decision\n%s,rejected\n' "$(id_of SET-PERIOD)" > filled.csv
exits 2 shallflow export rules --to filled.csv
shallflow export rules --to filled.csv --force

# Files that change together with and without an edge, and an edge whose ends never do.
commit() {
    for file in "$@"; do echo >> "edited/$file"; done
    git -C edited add .
    git -C edited -c user.name=Ada -c user.email=ada@example.com commit -q -m Edit
}
git init -q edited
commit
for round in 1 2 3 4; do
    commit cbl/RETURNS.cbl cbl/RENEW.cbl cbl/RESERVE.cbl
    commit cpy/LOANREC.cpy
done
echo '{}' > call-graph.json
shallflow graph edited > json/graph.json
shallflow graph edited --files --format json > json/graph.files.json
shallflow graph estate/java --no-history --call-graph call-graph.json > json/graph.java.json
shallflow graph estate --format dot | grep digraph
shallflow graph estate --format mermaid | grep -c -e '->'
shallflow graph estate/java --cost
shallflow query estate callers RENEW --json > json/callers.json
shallflow query estate --json dead-code > json/dead-code.json
shallflow query estate dependents LOANREC.cpy --json > json/dependents.json
shallflow query estate subclasses Item --json > json/subclasses.json
shallflow query edited coupling --json > json/coupling.json
shallflow query estate dead-code | grep OLD-AMNESTY

shallflow bench --lines 300 --shape typical --seed 2 --edits 1 --json > json/bench.json
shallflow bench estate/java --edits 0 --json > json/bench.folder.json
shallflow bench --lines 100 --shape chain --generate generated
test -d generated

shallflow settings > printed.toml
shallflow settings --effective --config printed.toml > /dev/null
for choice in extractor=rules seed_scope=project source.format=auto source.format=variable source.format=free \
    source.encoding=ibm-277 source.encoding=shift_jis llm.embeddings=auto llm.embeddings=on strict=1; do
    OAI_MODEL=writer OAI_EMBED_MODEL_NAME=embedder shallflow settings --effective --set $choice > /dev/null
done
for shell in bash zsh fish powershell elvish; do shallflow completions $shell | grep -c extract; done
shallflow man | grep -c extract
shallflow man --to pages
test -s pages/shallflow-extract.1

# No service is named, so these cannot run.
exits 2 shallflow worker --listen ''
exits 2 shallflow ingest estate --project-id 5b1e7c0e-3f52-4a3b-9d55-0c6f2f8a7e41
exits 2 shallflow index estate
