import { Badge } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { AppView } from '../../src/console/views.js';
import { Remarks, Sentences } from '../remarks.js';

/** What a pipeline would be told. Asking reserves nothing. */
export function GateAnswer({ gate, environment }: Pick<AppView, 'gate'> & { environment: string }): JSX.Element {
  const [tone, answer] = !gate?.compatible
    ? (['bad', 'No'] as const)
    : gate.warnings.length + gate.waived.length > 0
      ? (['doubt', gate.waived.length > 0 ? 'Yes, by a waiver' : 'Yes, with warnings'] as const)
      : (['good', 'Yes'] as const);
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
      <Remarks kind="Warning" remarks={gate?.warnings ?? []} />
      <Remarks kind="Waived" remarks={gate?.waived ?? []} />
      <Remarks kind="Notice" remarks={gate?.notices ?? []} />
      {gate?.compatible === false && (
        <p class="quiet">
          To deploy it in spite of the check's findings, a write user can run <code>waypost waive</code>.
        </p>
      )}
    </section>
  );
}
