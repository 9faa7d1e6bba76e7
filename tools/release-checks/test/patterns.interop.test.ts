import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { has, scratchFolder } from '@waypost/testing';
import { matchesOf, publishedPatterns, SAMPLES } from './published-patterns.js';

// Each program reads a line of patterns and a line of texts, in Base64, and prints a row of 0 and 1 for each pattern.
const JAVA = `
import java.nio.charset.StandardCharsets;
import java.util.*;

class Match {
  static List<String> read(Scanner in) {
    return Arrays.stream(in.nextLine().split(",", -1))
        .map(word -> new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8)).toList();
  }

  public static void main(String[] args) {
    var in = new Scanner(System.in);
    List<String> patterns = read(in), texts = read(in);
    for (var pattern : patterns) {
      for (var text : texts) System.out.print(text.matches(pattern) ? 1 : 0);
      System.out.println();
    }
  }
}`;
const PYTHON = `
import base64, re
patterns, texts = ([base64.b64decode(word).decode() for word in input().split(",")] for _ in range(2))
for pattern in patterns:
    print("".join("1" if re.fullmatch(pattern, text) else "0" for text in texts))`;

const patterns = publishedPatterns();
const input = [patterns, SAMPLES].map((texts) => `${texts.map((text) => Buffer.from(text).toString('base64'))}\n`);

(has('the patterns in other languages', 'java', 'python3') ? test : test.skip).each([
  ['java', 'Match.java', JAVA],
  ['python3', 'match.py', PYTHON],
])('in %s, every published pattern matches the texts that it matches here', (program, name, source) => {
  const file = join(scratchFolder(), name);
  writeFileSync(file, source);
  const rows = execFileSync(program, [file], { input: input.join(''), encoding: 'utf8' }).split('\n');
  expect(patterns.map((pattern, row) => [pattern, SAMPLES.filter((_, at) => rows[row][at] === '1')])).toEqual(
    patterns.map((pattern) => [pattern, matchesOf(pattern, 'u')]),
  );
});
