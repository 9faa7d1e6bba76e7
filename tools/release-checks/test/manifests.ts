import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@waypost/testing';
import { parseAllDocuments } from 'yaml';

export const render = (folder) =>
  parseAllDocuments(execFileSync('kubectl', ['kustomize', folder], { encoding: 'utf8' })).map((document) =>
    document.toJS(),
  );

/** Renders a folder below k8s with one of the components added. */
export function renderWith(component, folder) {
  const copy = scratchFolder();
  cpSync('k8s', copy, { recursive: true });
  const kustomization = { resources: [folder], components: [`components/${component}`] };
  writeFileSync(join(copy, 'kustomization.yaml'), JSON.stringify(kustomization));
  return render(copy);
}

export const ofKind = (resources, wanted) => resources.filter(({ kind }) => kind === wanted);

export const named = (resources, kind, name) => ofKind(resources, kind).find(({ metadata }) => metadata.name === name);
