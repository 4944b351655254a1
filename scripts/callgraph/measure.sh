#!/usr/bin/env bash
# Measures call edges against each language's own tools, on public projects from the package registries.
# Usage: measure.sh SHALLFLOW WORK_FOLDER [PROJECT...]   (LIST=--list prints each wrong and missed edge)
# Needs node, go, maven, a JDK, cargo, gcc, g++, ruby, and Debian's package googletest.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
shallflow=$(realpath "$1")
mkdir -p "$2" && cd "$2" && shift 2
work=$PWD

# Each of these puts a project's sources in ./src and prints its truth.
from_npm() {
  npm install --silent --ignore-scripts --prefix . typescript@5.6.3 "$1" >&2
  cp -r "node_modules/${1%@*}/$2" src
  NODE_PATH=$PWD/node_modules node "$here/truth.cjs" src
}

from_go() {
  [ -x "$work/bin/callgraph" ] || GOBIN=$work/bin go install golang.org/x/tools/cmd/callgraph@v0.54.0
  go mod download "$1" && cp -r --no-preserve=mode "$(go env GOMODCACHE)/$1" src
  PATH=$work/bin:$PATH python3 "$here/truth.py" go src
}

from_maven() {
  for artifact in "$1" "$1:jar:sources"; do
    mvn -q dependency:copy -Dartifact="$artifact" -DoutputDirectory=. -Dmdep.stripVersion >&2
  done
  local name && name=$(cut -d: -f2 <<<"$1")
  python3 -m zipfile -e "$name.jar" classes && python3 -m zipfile -e "$name-sources.jar" src
  python3 "$here/truth.py" java classes
}

crate() {
  cargo info -q "$1@$2" >&2
  echo "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$1-$2"
}

from_crate() {
  cp -r "$(crate "$1" "$2")/src" src
  rustc --edition 2021 --crate-type lib --cap-lints allow --cfg 'feature="std"' --emit llvm-ir -o crate.ll \
    -Cdebuginfo=1 -Copt-level=0 -Clink-dead-code "$PWD/src/lib.rs"
  python3 "$here/truth.py" llvm src crate.ll
}

from_gcc() {
  "$1" -w -O0 -c -fcallgraph-info "${@:2}"
  python3 "$here/truth.py" gcc src ./*.ci
}

commander() { from_npm commander@12.1.0 lib; }
markdown-it() { from_npm markdown-it@14.1.0 lib; }
rxjs() { from_npm rxjs@7.8.1 src; }
immer() { from_npm immer@10.1.1 src; }
goldmark() { from_go github.com/yuin/goldmark@v1.7.8; }
cobra() { from_go github.com/spf13/cobra@v1.8.1; }
jsoup() { from_maven org.jsoup:jsoup:1.18.1; }
gson() { from_maven com.google.code.gson:gson:2.11.0; }
regex-syntax() { from_crate regex-syntax 0.8.12; }
semver() { from_crate semver 1.0.28; }

lua() {
  cp -r "$(crate lua-src 547.0.0)/lua-5.4.7" src
  from_gcc gcc "$PWD"/src/*.c
}

zlib() {
  mkdir src && cp "$(crate libz-sys 1.1.20)"/src/zlib/*.[ch] src
  from_gcc gcc "$PWD"/src/*.c
}

googletest() {
  mkdir src && cp -r /usr/src/googletest/googletest/{src,include} src
  from_gcc g++ -I"$PWD/src" -I"$PWD/src/include" "$PWD/src/src/gtest-all.cc"
}

# Ruby's own RDoc, as it documents Ruby's Set and Logger.
rdoc() {
  local library && library=$(ruby -e 'print RbConfig::CONFIG["rubylibdir"]')
  mkdir src && cp -r "$library"/rdoc{,.rb} src
  FOLDER=src TRUTH=trace.json ruby -Isrc -r "$here/truth.rb" -r rdoc/rdoc \
    -e 'RDoc::RDoc.new.document(ARGV)' -- -q -o pages "$library"/{set,logger}.rb >&2
  cat trace.json
}

# Minitest, as it runs its own tests.
minitest() {
  local gem && gem=$(ruby -e 'print Gem::Specification.find_by_name("minitest").gem_dir')
  cp -r "$gem/lib" src
  FOLDER=src TRUTH=trace.json ruby -Isrc -I"$gem/test" -r "$here/truth.rb" \
    -e 'Dir["#{ARGV.shift}/test_*.rb"].sort.each { |test| require test }' -- "$gem/test/minitest" --seed 1 >&2 || true
  cat trace.json
}

projects=(commander markdown-it rxjs immer goldmark cobra jsoup gson regex-syntax semver rdoc minitest lua zlib googletest)
for project in "${@:-${projects[@]}}"; do
  if [ ! -s "$project/truth.json" ]; then
    rm -rf "${work:?}/$project" && mkdir "$project"
    (cd "$project" && "$project" >truth.part && mv truth.part truth.json)
  fi
  printf '%-14s' "$project"
  python3 "$here/score.py" "$shallflow" "$project/src" "$project/truth.json" ${LIST:-}
done
