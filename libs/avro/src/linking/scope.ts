import { isNamed, simpleNameOf, type Branch, type NamedSchema, type Schema } from '../schema.js';
import { qualify } from '../syntax/names.js';
import { fail, quote } from '../syntax/position.js';
import type { Reference, TypeNode } from '../syntax/syntax-tree.js';

/** The named types of all files, and the way from a written type to its schema. */
export class Scope {
  readonly types = new Map<string, NamedSchema>();
  /** Also keeps `T a, b, c;` from building T once for each field. */
  private readonly resolved = new Map<TypeNode, Schema>();

  /** Ties a reference to a type declared so far, if one fits, so that a later declaration cannot capture it. */
  bindEarly(reference: Reference): void {
    const schema = this.find(reference);
    if (schema) this.resolved.set(reference, schema);
  }

  resolve(node: TypeNode): Schema {
    const schema = this.resolved.get(node) ?? this.build(node);
    this.resolved.set(node, schema);
    return schema;
  }

  private build(node: TypeNode): Schema {
    switch (node.kind) {
      case 'primitive':
        return { type: node.type, logicalType: node.logicalType };
      case 'array':
        return { type: 'array', items: this.resolve(node.element), logicalType: node.logicalType };
      case 'map':
        return { type: 'map', values: this.resolve(node.element), logicalType: node.logicalType };
      case 'union':
        return { type: 'union', branches: this.resolveBranches(node.branches) };
      case 'reference':
        return this.find(node) ?? this.failUnknown(node);
    }
  }

  private resolveBranches(nodes: readonly TypeNode[]): Branch[] {
    const seen = new Set<NamedSchema | string>();
    return nodes.map((node) => {
      const branch = this.resolve(node);
      if (branch.type === 'union') fail(node.at, 'a union cannot directly hold another union');
      const key = isNamed(branch) ? branch : branch.type;
      if (seen.has(key)) fail(node.at, `the union holds ${typeof key === 'string' ? key : key.fullName} twice`);
      seen.add(key);
      return branch;
    });
  }

  private find({ name, namespace }: Reference): NamedSchema | undefined {
    return this.types.get(qualify(name, namespace)) ?? this.types.get(name);
  }

  private failUnknown({ name, namespace, at }: Reference): never {
    const simpleName = simpleNameOf(name);
    const similar = [...this.types.values()].find((schema) => schema.simpleName === simpleName);
    const hint = similar ? `; did you mean ${quote(similar.fullName)}?` : '';
    return fail(at, `the type ${quote(qualify(name, namespace))} is not declared${hint}`);
  }
}
