// The package's public types as the compiler sees them, whichever files declare them.
//
// A type is its alternatives, joined by " | ". Each is a primitive, a literal, the name of another library's type, or
// "#key" for a shape of ours. A shape maps each of its parts to a type:
//   value x, type x   an entry's exports          .x, [string]    members
//   call(0), call()   a parameter, the result     new(0), new()   the same of a constructor
//   is, <0>           another library's type that it is or extends, and that type's arguments
// A part that may be left out has the alternative "(absent)", and one that may be assigned has "(writable)".
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { root } from '../support/data.js';

export const ABSENT = '(absent)';
export const WRITABLE = '(writable)';
export const OR = ' | ';

const { ModifierFlags, SymbolFlags, TypeFlags } = ts;

const isForeign = (symbol) =>
  symbol.declarations?.every((node) => /\/node_modules\//.test(node.getSourceFile().fileName)) ?? false;

const isForeignClass = ({ symbol }) =>
  Boolean(symbol?.flags & (SymbolFlags.Class | SymbolFlags.Interface)) && isForeign(symbol);

const hasModifier = (symbol, flags) => symbol.declarations?.some((node) => ts.getCombinedModifierFlags(node) & flags);

const isPrivate = (member) =>
  member.name.startsWith('#') || hasModifier(member, ModifierFlags.NonPublicAccessibilityModifier);

function isWritable(member) {
  if (member.flags & SymbolFlags.Accessor) return Boolean(member.flags & SymbolFlags.SetAccessor);
  return Boolean(member.flags & SymbolFlags.Property) && !hasModifier(member, ModifierFlags.Readonly);
}

class Describer {
  shapes = {};
  #keys = new Map();
  #checker;
  #withInherited;

  constructor(checker, withInherited) {
    this.#withInherited = withInherited;
    this.#checker = checker;
  }

  entry(name, file) {
    const checker = this.#checker;
    const shape = {};
    this.shapes[name] = shape;
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(file))) {
      const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      if (symbol.flags & SymbolFlags.Type)
        shape[`type ${exported.name}`] = this.#type(checker.getDeclaredTypeOfSymbol(symbol), exported.name);
      if (symbol.flags & SymbolFlags.Value)
        shape[`value ${exported.name}`] = this.#type(checker.getTypeOfSymbol(symbol), exported.name);
    }
  }

  /** `place` names any shape that has no name of its own. */
  #type(type, place, ...marks) {
    const alternatives = (type.isUnion() ? type.types : [type]).map((one) => this.#alternative(one, place));
    return [...new Set([...alternatives.sort(), ...marks.filter(Boolean)])].join(OR);
  }

  #alternative(type, place) {
    const checker = this.#checker;
    if (type.isTypeParameter()) return this.#type(type.getConstraint() ?? checker.getUnknownType(), place);
    // Text such as a shader's is not part of its type.
    if (type.isStringLiteral()) return /\s/.test(type.value) ? 'string' : `'${type.value}'`;
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return checker.typeToString(type);
    if (isForeignClass(type) && !type.typeArguments?.length) return type.symbol.name;
    if (!this.#keys.has(type)) this.#addShape(type, place);
    return `#${this.#keys.get(type)}`;
  }

  #addShape(type, place) {
    const symbol = type.aliasSymbol ?? type.symbol;
    let key = symbol && !isForeign(symbol) && /^[a-z]/i.test(symbol.name) ? symbol.name : place;
    while (key in this.shapes) key += "'";
    this.#keys.set(type, key);
    this.shapes[key] = {};
    const isLibraryType = isForeignClass(type) || this.#checker.isTupleType(type);
    const parts = isLibraryType ? this.#libraryParts(type, key) : this.#ownParts(type, key);
    this.shapes[key] = Object.fromEntries(parts);
  }

  *#libraryParts(type, key) {
    const { typeParameters = [], readonly } = type.target;
    yield ['is', type.symbol?.name ?? (readonly ? 'readonly tuple' : 'tuple')];
    for (const [index, argument] of this.#checker.getTypeArguments(type).slice(0, typeParameters.length).entries())
      yield [`<${index}>`, this.#type(argument, `${key}<${index}>`)];
  }

  *#ownParts(type, key) {
    const checker = this.#checker;
    const bases = (type.isIntersection() ? type.types : (type.getBaseTypes() ?? [])).filter(isForeignClass);
    if (bases.length > 0) yield ['is', bases.map(({ symbol }) => symbol.name).join(OR)];
    // What is wholly another library's inherits nothing, and its generics may unfold without end.
    const withInherited = this.#withInherited && (type.isIntersection() || !(type.symbol && isForeign(type.symbol)));
    for (const member of checker.getPropertiesOfType(type)) {
      if (isPrivate(member) || (isForeign(member) && !withInherited)) continue;
      const marks = [member.flags & SymbolFlags.Optional && ABSENT, isWritable(member) && WRITABLE];
      // The name of a member such as [Symbol.iterator] ends in a number that changes from run to run.
      const part = `.${member.name.replace(/@\d+$/, '')}`;
      yield [part, this.#type(checker.getTypeOfSymbol(member), key + part, ...marks)];
    }
    for (const { keyType, type: held } of checker.getIndexInfosOfType(type))
      yield [`[${checker.typeToString(keyType)}]`, this.#type(held, `${key}[]`)];
    yield* this.#signatureParts('call', type.getCallSignatures(), key);
    yield* this.#signatureParts('new', type.getConstructSignatures(), key);
  }

  *#signatureParts(kind, signatures, key) {
    const checker = this.#checker;
    for (const [overload, signature] of signatures.entries()) {
      const name = kind + (overload || '');
      for (const [index, parameter] of signature.parameters.entries()) {
        const node = parameter.valueDeclaration;
        const mark = (checker.isOptionalParameter(node) || node.dotDotDotToken) && ABSENT;
        yield [`${name}(${index})`, this.#type(checker.getTypeOfSymbol(parameter), `${key}(${index})`, mark)];
      }
      yield [`${name}()`, this.#type(signature.getReturnType(), `${key}()`)];
    }
  }
}

/**
 * Gives the name of each entry of the built package, and every shape. An entry's shape has the entry's name.
 * `withInherited` adds the members that come from other libraries: they are not ours to keep, but may stand in for ours.
 */
export function describeDeclarations({ withInherited = false } = {}) {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const files = Object.entries(exports)
    .filter(([, target]) => target.types)
    .map(([path, target]) => [`splatpack${path.slice(1)}`, join(root, target.types)]);
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { target, module, lib, types } = config.compilerOptions;
  const { options } = ts.convertCompilerOptionsFromJson({ target, module, lib, types, strict: true }, root);
  const program = ts.createProgram(
    files.map(([, file]) => file),
    options,
  );
  const describer = new Describer(program.getTypeChecker(), withInherited);
  for (const [name, file] of files) describer.entry(name, program.getSourceFile(file));
  return { entries: files.map(([name]) => name), shapes: describer.shapes };
}
