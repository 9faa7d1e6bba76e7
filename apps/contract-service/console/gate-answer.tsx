import { Badge } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { AppView } from '../src/console/views.js';

/** What a pipeline would be told. Asking reserves nothing. */
export function GateAnswer({ gate, environment }: Pick<AppView, 'gate'> & { environment: string }): JSX.Element {
  const [tone, answer] = !gate?.compatible
    ? (['bad', 'No'] as const)
    : gate.warnings.length + gate.waived.length > 0
      ? (['doubt', gate.waived.length > 0 ? 'Yes, by a waiver' : 'Yes, with warnings'] as const)
      : (['good', 'Yes'] as const);
  const remarks = gate ? [...gate.warnings, ...gate.waived, ...gate.notices] : [];
  return (
    <section class="card" aria-label="The gate">
      <h2>Can it be deployed in {environment}?</h2>
      <form class="controls fields">
        <input type="hidden" name="environment" value={environment} />
        <label>
          App version <input name="version" defaultValue={gate?.version} required />
        </label>
        <button>Ask the gate</button>
      </form>
      {gate && (
        <div class="answer">
          <Badge tone={tone}>{answer}</Badge> <Sentences text={gate.message} />
        </div>
      )}
      {remarks.map(({ code, message }) => (
        <div class="notice doubt">
          <code>{code}</code> <Sentences text={message} />
        </div>
      ))}
    </section>
  );
}

/** On a busy topic the gate says a sentence about each counterpart. */
function Sentences({ text }: { text: string }): JSX.Element {
  const sentences = text.split(/(?<=\.) /);
  if (sentences.length <= 3) return <>{text}</>;
  return (
    <>
      {sentences[0]}
      <details>
        <summary>More</summary>
        {sentences.slice(1).join(' ')}
      </details>
    </>
  );
}
