// Finds the built-in APIs that the source uses, by what TypeScript resolves each name to.
import { join, relative } from 'node:path';
import ts from 'typescript';
import { root } from '../support/data.js';

/** The interface, class or namespace that declares a member, and whether the member is its constructor's. */
function ownerOf({ parent }) {
  const holder = ts.isVariableDeclarationList(parent) ? parent.parent.parent : parent;
  if (ts.isSourceFile(holder)) return undefined;
  if (ts.isModuleBlock(holder)) return { owner: holder.parent.name.text, isStatic: true };
  // `declare var URL: { canParse(…) }`
  if (ts.isTypeLiteralNode(holder)) return { owner: holder.parent.name?.text, isStatic: true };
  return {
    owner: holder.name?.text?.replace(/Constructor$/, ''),
    isStatic: holder.name?.text?.endsWith('Constructor'),
  };
}

/** `a.b?.()` and `a.b ?? c` do without `b`. */
function isOptional(name) {
  const use = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  const { parent } = use;
  if (ts.isBinaryExpression(parent))
    return parent.left === use && parent.operatorToken.kind === ts.SyntaxKind.QuestionQuestionToken;
  return Boolean(parent.questionDotToken) && parent.expression === use;
}

/**
 * Each use that `files` make of a global or a member of TypeScript's own libraries, as `{ place, owners, name, isStatic }`.
 * A global has no owners. A member has the type that it is used on, and the one that declares it, which may be a mixin.
 */
export function findWebApis(files) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const program = ts.createProgram(files, { ...options, lib: ['lib.esnext.d.ts', 'lib.dom.d.ts'], types: [] });
  const checker = program.getTypeChecker();
  const isBuiltIn = (declaration) => program.isSourceFileDefaultLibrary(declaration.getSourceFile());
  const typeNameOf = (node) =>
    checker.getApparentType(checker.getNonNullableType(checker.getTypeAtLocation(node))).symbol?.name;
  const uses = [];

  function describe(name) {
    const { parent } = name;
    const isDestructured = ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent);
    const symbol = isDestructured
      ? checker.getTypeAtLocation(parent.parent).getProperty(name.text)
      : checker.getSymbolAtLocation(name);
    const declaration = symbol?.flags & ts.SymbolFlags.Value && symbol.valueDeclaration;
    if (!declaration || !isBuiltIn(declaration)) return undefined;
    const { owner, isStatic } = ownerOf(declaration) ?? {};
    const usedOn = owner && ts.isPropertyAccessExpression(parent) && typeNameOf(parent.expression);
    return { name: name.text, owners: [usedOn, owner].filter(Boolean), isStatic };
  }

  function visit(node) {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    const isLoop = ts.isForOfStatement(node) && node.awaitModifier;
    const use = isLoop
      ? { name: '@@asyncIterator', owners: [typeNameOf(node.expression) ?? 'a union'] }
      : ts.isIdentifier(node) && !isOptional(node) && describe(node);
    if (use) {
      const file = node.getSourceFile();
      const { line } = file.getLineAndCharacterOfPosition(node.getStart());
      uses.push({ ...use, place: `${relative(root, file.fileName)}:${line + 1}` });
    }
    ts.forEachChild(node, visit);
  }

  for (const file of files) visit(program.getSourceFile(file));
  return uses;
}
