import { readFileSync } from 'node:fs';

export interface LabelledPair {
  id: string;
  readerIdl: string;
  writerIdl: string;
  reader?: unknown;
  writer?: unknown;
  compatible: boolean;
  specDisagrees?: boolean;
  decodes?: boolean;
  kinds?: string[];
}

export function labelledPairs(file: 'schema-pairs' | 'decoded-pairs' | 'unsafe-corner-cases'): LabelledPair[] {
  const lines = readFileSync(new URL(`fixtures/${file}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}
