import { Badge, type Tone } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Remark } from '../src/console/views.js';

const TONES = { Warning: 'doubt', Waived: 'doubt', Notice: 'neutral' } satisfies Record<string, Tone>;

export function Remarks({ kind, remarks }: { kind: keyof typeof TONES; remarks: Remark[] }): JSX.Element {
  return (
    <>
      {remarks.map(({ code, message }) => (
        <div class={`notice remark ${TONES[kind]}`}>
          <Badge tone={TONES[kind]}>{kind}</Badge> <code>{code}</code> <Sentences text={message} />
        </div>
      ))}
    </>
  );
}

const sentencesOf = (text: string): string[] => text.split(/(?<=\.) /);

/** Each sentence on a line of its own. */
export function Lines({ text }: { text: string }): JSX.Element {
  return (
    <>
      {sentencesOf(text).map((sentence) => (
        <div>{sentence}</div>
      ))}
    </>
  );
}

/** On a busy topic the gate says a sentence about each counterpart. */
export function Sentences({ text }: { text: string }): JSX.Element {
  const sentences = sentencesOf(text);
  if (sentences.length <= 3) return <>{text}</>;
  return (
    <>
      {sentences[0]}
      <details>
        <summary>More</summary>
        <Lines text={sentences.slice(1).join(' ')} />
      </details>
    </>
  );
}
