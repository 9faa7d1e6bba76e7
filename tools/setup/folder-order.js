import { dirname, relative, resolve, sep } from 'node:path';

/**
 * An ESLint rule. Its option lists, for each `src` folder, the folders in it from the top down. A folder may import only
 * those after it, so there can be no cycle. Files directly in `src` compose or configure the whole, and are exempt.
 * A file that is listed by itself, without its extension, has that place and not its folder's.
 * @type {import('eslint').Rule.RuleModule}
 */
export default {
  meta: { schema: [{ type: 'object' }] },
  create({ filename, cwd, options, report }) {
    const [project = ''] = relative(cwd, filename).split(sep).join('/').split('/src/');
    /** @type {string[]} */
    const order = options[0][project] ?? [];
    /** @type {(file: string) => string | undefined} */
    const placeOf = (file) => {
      const inSource =
        relative(cwd, file)
          .split(sep)
          .join('/')
          .split('/src/')[1]
          ?.replace(/\.\w+$/, '') ?? '';
      return order.includes(inSource) && inSource.includes('/') ? inSource : /(.*)\//.exec(inSource)?.[1];
    };
    const own = placeOf(filename);
    return {
      /** @param {import('estree').Literal} node */
      ':matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration) > Literal'(node) {
        const path = String(node.value);
        const target = placeOf(resolve(dirname(filename), path));
        if (!path.startsWith('.') || !own || !target || own === target) return;
        if (order.includes(own) && order.indexOf(own) < order.indexOf(target)) return;
        report({ node, message: `${own} may import ${target} only if it comes before it in folders.json.` });
      },
    };
  },
};
