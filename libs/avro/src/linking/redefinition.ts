import type { Schema } from '../schema.js';
import { TypeTable } from '../stored-form/type-table.js';
import { fail, quote } from '../syntax/position.js';
import type { Declaration, FieldNode, TypeNode } from '../syntax/syntax-tree.js';
import { valueText } from '../syntax/values.js';

/** A type may be declared again if it is the same, as happens when two imports each hold a copy. */
export class Redefinitions {
  private readonly table = new TypeTable(1);
  private readonly shapes = new Map<Declaration, string>();

  constructor(private readonly resolve: (node: TypeNode) => Schema) {}

  check(first: Declaration, again: Declaration): void {
    const shape = this.shapes.get(first) ?? this.shapeOf(first);
    this.shapes.set(first, shape);
    if (shape !== this.shapeOf(again)) {
      fail(again.at, `the type ${quote(again.fullName)} is already declared differently in ${first.at.source.path}`);
    }
  }

  private shapeOf(declaration: Declaration): string {
    const head = [declaration.kind, declaration.aliases.toSorted(), declaration.logicalType];
    switch (declaration.kind) {
      case 'fixed':
        return JSON.stringify([head, declaration.size]);
      case 'enum':
        return JSON.stringify([head, declaration.symbols.map(({ text }) => text), declaration.defaultSymbol?.text]);
      case 'record':
        return JSON.stringify([head, declaration.fields.map((field) => this.shapeOfField(field))]);
    }
  }

  private shapeOfField({ name, aliases, type, defaultValue }: FieldNode): unknown[] {
    const typeIndex = this.table.indexOf(this.resolve(type));
    return [name.text, aliases.toSorted(), typeIndex, defaultValue && valueText(defaultValue)];
  }
}
