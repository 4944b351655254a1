// Prints the truth that score.py reads, from the TypeScript compiler's resolution of each call.
// Usage: node truth.cjs FOLDER   (with the package "typescript" on NODE_PATH)
const path = require("path");
const ts = require("typescript");

const folder = path.resolve(process.argv[2]);
const names = ts.sys.readDirectory(folder, [".ts", ".js", ".mjs", ".cjs"]).filter((name) => !name.endsWith(".d.ts"));
const options = { allowJs: true, checkJs: true, target: "esnext", module: "esnext", moduleResolution: "bundler" };
const program = ts.createProgram(names, ts.convertCompilerOptionsFromJson(options, folder).options);
const checker = program.getTypeChecker();

/** A callback has no name, and is part of the function around it. */
function isNamed(node) {
  if (ts.isArrowFunction(node) || ts.isFunctionExpression(node)) {
    const holder = ts.walkUpParenthesizedExpressions(node.parent);
    return Boolean(ts.getNameOfDeclaration(node)) || ts.isPropertyDeclaration(holder) || ts.isVariableDeclaration(holder);
  }
  return ts.isMethodSignature(node) || ts.isAccessor(node) || isDeclared(node);
}

function isDeclared(node) {
  return ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isConstructorDeclaration(node);
}

/** Of several overloads, the one with the body. */
function implementation(node) {
  return (isDeclared(node) && !node.body && node.symbol.declarations.find((other) => other.body)) || node;
}

const functions = new Map();
function indexOf(node) {
  if (!node || !names.includes(node.getSourceFile().fileName) || !isNamed(node)) return undefined;
  const defined = implementation(node);
  if (!functions.has(defined)) functions.set(defined, functions.size);
  return functions.get(defined);
}

function derives(type, base) {
  const clauses = (type.symbol?.declarations ?? []).flatMap((declaration) => declaration.heritageClauses ?? []);
  const parents = clauses.flatMap((clause) => clause.types).map((parent) => checker.getTypeAtLocation(parent));
  return parents.some((parent) => parent.symbol === base || derives(parent, base));
}

const calls = [];
function visit(node, caller) {
  caller = indexOf(node) ?? caller;
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    // A function that is declared with a type resolves to that type's signature, which is no function.
    const initializer = checker.getSymbolAtLocation(node.expression)?.valueDeclaration?.initializer;
    calls.push([caller, indexOf(checker.getResolvedSignature(node)?.declaration) ?? indexOf(initializer)]);
  } else if (ts.isPropertyAccessExpression(node)) {
    const isWritten = ts.isAssignmentTarget(node);
    const declarations = checker.getSymbolAtLocation(node.name)?.declarations ?? [];
    calls.push([caller, indexOf(declarations.find(isWritten ? ts.isSetAccessor : ts.isGetAccessor))]);
  }
  ts.forEachChild(node, (child) => visit(child, caller));
}
names.forEach((name) => visit(program.getSourceFile(name), undefined));

const nodes = [...functions.keys()];
const known = calls.filter(([caller, callee]) => caller !== undefined && callee !== undefined);
const overrides = (node, base) =>
  node.name && node.name.text === base.name?.text && ts.isClassLike(node.parent) &&
  derives(checker.getTypeAtLocation(node.parent), base.parent.symbol);
const allowed = known.flatMap(([caller, callee]) =>
  nodes.flatMap((node, index) => (overrides(node, nodes[callee]) ? [[caller, index]] : [])));
const place = (node) => {
  const file = node.getSourceFile();
  return [path.relative(folder, file.fileName), file.getLineAndCharacterOfPosition(node.getStart()).line + 1];
};
console.log(JSON.stringify({ functions: nodes.map(place), calls: known, allowed }));
